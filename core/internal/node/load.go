package node

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// ErrNothingFound is returned by Load when the sources hold no file of a node.
var ErrNothingFound = errors.New("found no kubelet, kubeadm or container runtime configuration")

// Load reads a node. Its error is for a file that cannot be opened, or ErrNothingFound:
// all that is wrong inside a file is left in the node for the rules.
func Load(sources *Sources, facts Facts) (*Node, error) {
	l := &loader{
		Node:     &Node{Given: facts, Facts: facts, IsRoot: sources.IsRoot(), Kinds: map[*source.File]Kind{}, Service: &service.Service{}, Logs: slices.Clone(sources.logs), sources: sources},
		admitted: map[*source.File]bool{}, reported: map[string]bool{},
		broken: map[Kind]bool{}, runtimeArgs: map[choice.Runtime][]source.Word{},
	}
	l.Release = cmp.Or(facts.Kubernetes, catalog.NewestVerified)
	for _, skipped := range sources.skipped {
		hides := IsConfigName(skipped.Name) || IsConfigName(skipped.Name+"/")
		l.fault(Fault{Kind: NotOpened, At: placeOf(skipped.Name), Path: path.Base(skipped.Name), Cause: skipped.Reason, HidesSettings: hides})
	}
	if l.IsRoot {
		l.discover()
	} else {
		l.recognise()
	}
	if l.err != nil {
		return nil, l.err
	}
	if len(l.Kinds)+len(l.Logs)+len(l.looseHostFiles) == 0 && !slices.ContainsFunc(l.Faults, func(fault Fault) bool { return fault.Kind == PastLimit }) {
		return nil, l.nothingFound()
	}
	l.chooseRelease()
	l.settleSetups()
	l.buildKubelets()
	l.readExtraArgs()
	l.buildRuntimes()
	l.readHost()
	l.inferInstaller()
	return l.Node, nil
}

// A loader gathers the files, and then builds the node from them.
type loader struct {
	*Node
	err error

	admitted map[*source.File]bool
	// bytes, values and listed count what was read against the limits, and full is true past one.
	bytes, values, listed int
	full                  bool
	// broken has the kinds of which a file did not parse.
	broken map[Kind]bool
	// reported has the names that notOpened has recorded.
	reported map[string]bool
	// seeksKubelet is true while the files that are looked for are the kubelet's.
	seeksKubelet bool
	// uses counts the calls of use.
	uses int

	// flags caches the last use of each flag of the service parsedFor.
	flags     map[string]*kubelet.Arg
	parsedFor *service.Service

	// running are the inputs of the kubelets that the node's own files describe.
	running []kubelet.Inputs
	// superseded are those that a pasted command line shows not to be running.
	superseded []kubelet.Inputs
	// looseRegistries are the parts of CRI-O's registries.conf that were given by name or pasted.
	looseRegistries []*tree.Doc
	// looseUnits are the runtimes' units with their drop-ins, by the unit's name.
	looseUnits map[string][]*source.File
	// patches are those that no kubeadm file names.
	patches     []*tree.Doc
	crictlInfo  *tree.Doc
	runtimeArgs map[choice.Runtime][]source.Word
	// versions are places that name a release, the most reliable first.
	versions []*tree.Node
}

func (l *loader) fault(fault Fault) { l.Faults = append(l.Faults, fault) }

func (l *loader) nothingFound() error {
	// A file that was opened says more than one that was not.
	at := max(0, slices.IndexFunc(l.Faults, func(fault Fault) bool { return fault.Kind != NotOpened }))
	switch {
	case len(l.Faults) == 0 && l.IsRoot:
		return fmt.Errorf("%w: there is none in /var/lib/kubelet, /etc/kubernetes, /etc/containerd or the other usual places", ErrNothingFound)
	case len(l.Faults) == 0:
		return ErrNothingFound
	}
	switch first := l.Faults[at]; {
	case first.Kind == NotOpened:
		return fmt.Errorf("%w: %s was not read: %s", ErrNothingFound, first.Path, first.Cause)
	case first.Cause != "":
		return fmt.Errorf("%w: %s, line %d: %s", ErrNothingFound, first.At.Name(), first.At.Line(), first.Cause)
	default:
		return fmt.Errorf("%w in %s", ErrNothingFound, first.At.Name())
	}
}

// use records that a file, or a part of one, configures the node.
func (l *loader) use(file *source.File, kind Kind) {
	l.Kinds[file] = kind
	l.uses++
	if outer := file.Outer(); !slices.Contains(l.Files, outer) {
		l.Files = append(l.Files, outer)
	}
}

// parse returns a file's documents, and its first error.
func (l *loader) parse(file *source.File, format tree.Format) ([]*tree.Doc, error) {
	if l.full {
		return nil, nil
	}
	docs, err := parse.All(format, file.All())
	for _, doc := range docs {
		if l.sources.asKubelet && doc.Format == tree.YAML && err == nil {
			doc.Root, err = parse.AsKubelet(doc.Span)
		}
		l.count(doc.Root)
	}
	if l.values > maxValues {
		l.stop(file.Span(0, 0), fmt.Sprintf("the node's files hold more than %d values together", maxValues))
		return nil, nil
	}
	return docs, err
}

// refuse records that a file does not parse.
func (l *loader) refuse(file *source.File, kind Kind, format tree.Format, err error) {
	l.use(file, kind)
	l.broken[kind] = true
	fault := Fault{Kind: BadSyntax, At: errorSpan(file, err), Cause: err.Error(), Format: format}
	if parse.IsLimit(err) {
		fault.Kind = PastLimit
	}
	l.fault(fault)
}

// read parses a file of a known kind. It returns no document if there is an error.
func (l *loader) read(file *source.File, kind Kind, format tree.Format) []*tree.Doc {
	l.use(file, kind)
	docs, err := l.parse(file, format)
	if err != nil {
		l.refuse(file, kind, format, err)
		return nil
	}
	return docs
}

// readKubeletFile returns the one document that the kubelet reads from a file, or nil if it does not parse.
func (l *loader) readKubeletFile(file *source.File) *tree.Doc {
	faults := len(l.Faults)
	docs := l.read(file, KubeletFile, tree.YAML)
	switch {
	case len(l.Faults) > faults || l.full:
		return nil
	case len(docs) == 0:
		return emptyDoc(file)
	case len(docs) > 1:
		l.fault(Fault{Kind: ExtraDocument, At: docs[1].Root.Span, Other: docs[0].Root.Span})
	}
	return docs[0]
}

// emptyDoc stands for the document of a file that has none.
func emptyDoc(file *source.File) *tree.Doc {
	return &tree.Doc{Span: file.All(), Root: &tree.Node{Span: file.Span(0, 0)}}
}

func (l *loader) chooseRelease() {
	versions := append(l.loggedVersions(), l.versions...)
	for _, file := range l.Kubeadm {
		versions = append(versions, file.Version)
	}
	for _, version := range versions {
		if release, ok := ReleaseIn(version); ok && l.Facts.Kubernetes == 0 {
			l.Facts.Kubernetes, l.Release, l.ReleaseShown = release, release, version.Span
		}
	}
	l.Facts.Kubernetes = l.Release
}

// ReleaseIn returns the release that a value such as "v1.34.2" or "stable-1.34" names.
func ReleaseIn(version *tree.Node) (catalog.Release, bool) {
	text := version.Text()
	if version != nil && version.Kind == tree.Float {
		text = version.Span.Text()
	}
	release, err := catalog.ParseRelease(strings.TrimPrefix(strings.TrimPrefix(text, "stable-"), "latest-"))
	return release, err == nil
}

func (l *loader) inferInstaller() {
	switch config := l.Service.Lookup("KUBELET_ARGS"); {
	case l.Facts.Installer != "":
	case slices.ContainsFunc(l.Kubeadm, func(f *kubeadm.File) bool { return len(f.Docs) > 0 && len(f.Docs[0].Prefix) > 0 }):
		l.Facts.Installer = choice.ClusterAPI
	case config != nil && strings.Contains(config.Value.Text(), "/etc/kubernetes/kubelet-config.yaml") && l.Service.Lookup("KUBELET_HOSTNAME") != nil:
		l.Facts.Installer = choice.Kubespray
	case len(l.Kubeadm) > 0 || l.KubeadmFlags() != nil || l.InstanceConfig != nil:
		l.Facts.Installer = choice.Kubeadm
	}
}
