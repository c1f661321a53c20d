package node

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// The limits on what the files of one node amount to.
const (
	MaxKubelets = 200
	MaxValues   = 300_000
)

// ErrNothingFound is returned by Load when the sources hold no file of a node.
var ErrNothingFound = errors.New("found no kubelet, kubeadm or container runtime configuration")

// Load reads a node. Its error is for a file that cannot be opened, or ErrNothingFound:
// all that is wrong inside a file is left in the node for the rules.
func Load(sources *Sources, facts Facts) (*Node, error) {
	l := &loader{
		Node:     &Node{Given: facts, Facts: facts, IsRoot: sources.IsRoot(), Kinds: map[*source.File]Kind{}, Service: &service.Service{}, sources: sources},
		admitted: map[*source.File]bool{}, broken: map[Kind]bool{}, runtimeArgs: map[choice.Runtime][]source.Word{},
	}
	l.Release = cmp.Or(facts.Kubernetes, catalog.NewestVerified)
	if l.IsRoot {
		l.discover()
	} else {
		l.recognise()
	}
	if l.err != nil {
		return nil, l.err
	}
	if len(l.Kinds) == 0 && !l.hasFault(PastLimit) {
		return nil, l.nothingFound()
	}
	l.chooseRelease()
	l.buildKubelets()
	l.buildRuntimes()
	if l.IsRoot {
		l.readHost()
	}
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

	// flags are those of parsedFor, by name.
	flags     map[string]*kubelet.Arg
	parsedFor *service.Service

	// running are the inputs of the kubelets that the node's own files describe.
	running []kubelet.Inputs
	// patches are those that no kubeadm file names.
	patches     []*tree.Doc
	crictlInfo  *tree.Doc
	runtimeArgs map[choice.Runtime][]source.Word
	// versions are places that name a release, the most reliable first.
	versions []*tree.Node
}

func (l *loader) fault(fault Fault) { l.Faults = append(l.Faults, fault) }

func (l *loader) hasFault(kind FaultKind) bool {
	return slices.ContainsFunc(l.Faults, func(fault Fault) bool { return fault.Kind == kind })
}

func (l *loader) nothingFound() error {
	if l.IsRoot {
		return fmt.Errorf("%w: there is none in /var/lib/kubelet, /etc/kubernetes, /etc/containerd or the other usual places", ErrNothingFound)
	}
	if len(l.Faults) == 0 {
		return ErrNothingFound
	}
	if first := l.Faults[0]; first.Cause != "" {
		return fmt.Errorf("%w: %s, line %d: %s", ErrNothingFound, first.At.Name(), first.At.Line(), first.Cause)
	}
	return fmt.Errorf("%w in %s", ErrNothingFound, l.Faults[0].At.Name())
}

// admit counts a file against the limits, and reports whether it may be read.
func (l *loader) admit(file *source.File) bool {
	if allowed, seen := l.admitted[file]; seen || l.full {
		return allowed
	}
	l.bytes += len(file.Text)
	switch {
	case len(file.Text) > MaxFileSize:
		l.fault(Fault{Kind: PastLimit, At: file.Span(0, 0), Cause: fmt.Sprintf("the file is larger than %d MiB", MaxFileSize>>20)})
		l.admitted[file] = false
	case len(l.admitted) >= MaxFiles:
		l.stop(file.Span(0, 0), fmt.Sprintf("the node has more than %d files", MaxFiles))
	case l.bytes > MaxTotalSize:
		l.stop(file.Span(0, 0), fmt.Sprintf("the node's files are larger than %d MiB together", MaxTotalSize>>20))
	default:
		l.admitted[file] = true
	}
	return l.admitted[file]
}

// stop ends the reading of files at a limit on the whole node.
func (l *loader) stop(at source.Span, cause string) {
	if !l.full {
		l.full = true
		l.fault(Fault{Kind: PastLimit, At: at, Cause: cause})
	}
}

// use records that a file, or a part of one, configures the node.
func (l *loader) use(file *source.File, kind Kind) {
	l.Kinds[file] = kind
	if outer := file.Outer(); !slices.Contains(l.Files, outer) {
		l.Files = append(l.Files, outer)
	}
}

// parse returns a file's documents, and its first error.
func (l *loader) parse(file *source.File, format tree.Format) (docs []*tree.Doc, err error) {
	switch {
	case l.full:
		return nil, nil
	case format == tree.YAML:
		docs, err = parse.YAML(file.All())
	default:
		var doc *tree.Doc
		if doc, err = parse.As(format, file.All()); err == nil {
			docs = []*tree.Doc{doc}
		}
	}
	for _, doc := range docs {
		l.count(doc.Root)
	}
	if l.values > MaxValues {
		l.stop(file.Span(0, 0), fmt.Sprintf("the node's files hold more than %d values together", MaxValues))
		return nil, nil
	}
	return docs, err
}

func (l *loader) count(node *tree.Node) {
	if l.values++; node == nil || l.values > MaxValues {
		return
	}
	for _, item := range node.Items {
		l.count(item)
	}
	for _, entry := range node.Entries {
		l.count(entry.Value)
	}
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
		return &tree.Doc{Span: file.All(), Root: &tree.Node{Span: file.Span(0, 0)}}
	case len(docs) > 1:
		l.fault(Fault{Kind: ExtraDocument, At: docs[1].Root.Span, Other: docs[0].Root.Span})
	}
	return docs[0]
}

func (l *loader) chooseRelease() {
	for _, file := range l.Kubeadm {
		l.versions = append(l.versions, file.Version)
	}
	for _, version := range l.versions {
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

func (l *loader) buildKubelets() {
	// The service alone says little: until kubeadm has run, its flags belong to the kubelet that kubeadm plans.
	configured := slices.ContainsFunc(l.running, func(in kubelet.Inputs) bool {
		return in.Config != nil || len(in.DropIns) > 0 || in.WholeCommand && len(in.Args) > 0 && !namesConfig(in.Args)
	}) || l.broken[KubeletFile]
	var serviceArgs []source.Word
	if !configured && len(l.running) == 1 && len(l.Kubeadm) > 0 && !l.hasKubeadmFlags() {
		serviceArgs, l.running = l.running[0].Args, nil
	}
	if len(l.Kubeadm) == 0 && len(l.patches) > 0 {
		l.running = append(l.running, kubelet.Inputs{Patches: l.patches})
	}
	for _, in := range l.running {
		l.addKubelet(in, &Kubelet{Superseded: configured && len(in.Patches) > 0})
	}
	for _, file := range l.Kubeadm {
		if len(file.Patches) == 0 && !file.Embedded {
			file.Patches = l.patches
		}
		for _, doc := range planDocs(file) {
			in := file.Inputs(doc)
			in.Args = append(in.Args, serviceArgs...)
			in.Kubeadm.SystemdResolved = l.Facts.Resolver == choice.Resolved
			if !l.Release.HasKubeletPatches() {
				in.Patches = nil
			}
			if configured && in.Config == nil {
				in.ViaKubeadm = false
			}
			l.addKubelet(in, &Kubelet{Plan: file, PlanDoc: doc, Superseded: configured})
		}
	}
}

func namesConfig(args []source.Word) bool {
	values, _ := cri.FlagValues(args, "--config")
	return len(values) > 0
}

func (l *loader) hasKubeadmFlags() bool { return l.Service.Lookup("KUBELET_KUBEADM_ARGS") != nil }

// planDocs returns the documents that each set a kubelet up.
func planDocs(file *kubeadm.File) []*kubeadm.Doc {
	var docs []*kubeadm.Doc
	if doc := cmp.Or(file.Doc(kubeadm.Init, kubeadm.Master), file.Doc(kubeadm.Cluster)); doc != nil {
		docs = append(docs, doc)
	}
	if doc := file.Doc(kubeadm.Join, kubeadm.Node); doc != nil {
		docs = append(docs, doc)
	}
	if len(docs) == 0 && len(file.Kubelets)+len(file.Patches) > 0 {
		return []*kubeadm.Doc{nil}
	}
	return docs
}

func (l *loader) addKubelet(in kubelet.Inputs, k *Kubelet) {
	// What kubelets share is merged for each of them, and so counts again.
	l.values += 10 * len(in.Args)
	for _, doc := range slices.Concat(in.Patches, in.DropIns) {
		if len(l.Kubelets) > 0 {
			l.count(doc.Root)
		}
	}
	if len(l.Kubelets) >= MaxKubelets || l.values > MaxValues {
		l.stop(l.Files[0].Span(0, 0), fmt.Sprintf("the files describe more than %d kubelets, or more than %d values", MaxKubelets, MaxValues))
		return
	}
	k.Settings = kubelet.Resolve(l.Release, in)
	l.Kubelets = append(l.Kubelets, k)
}

// chooseRuntime returns the runtime that was given, that the kubelet talks to, or whose files are there.
func (l *loader) chooseRuntime() choice.Runtime {
	if l.Facts.Runtime != "" {
		return l.Facts.Runtime
	}
	var present []choice.Runtime
	if len(l.ContainerdDocs) > 0 || l.broken[ContainerdFile] || l.crictlInfo != nil {
		present = append(present, choice.Containerd)
	}
	if len(l.CRIODocs) > 0 || l.broken[CRIOFile] {
		present = append(present, choice.CRIO)
	}
	if l.DockerDoc != nil || l.broken[DockerFile] {
		present = append(present, choice.Docker)
	}
	for _, k := range l.Active() {
		endpoint, _ := k.Endpoint()
		switch {
		case k.UsesDockershim():
			return choice.Docker
		case endpoint != "":
			return cri.Owner(endpoint)
		case k.Inputs.WholeCommand && k.Complete() && k.Plan == nil && l.Release.HasEndpointField() && len(present) != 1:
			return choice.Containerd
		}
	}
	// Docker's packages bring containerd along, with its CRI turned off.
	if len(present) == 1 || len(present) == 2 && present[1] == choice.Docker && !l.Release.HasDockershim() {
		return present[0]
	}
	return ""
}

func (l *loader) buildRuntimes() {
	l.Facts.Runtime = l.chooseRuntime()
	version := l.Facts.RuntimeVersion
	switch args := l.runtimeArgs[l.Facts.Runtime]; {
	case l.full:
	case l.Facts.Runtime == choice.Containerd && l.crictlInfo != nil && len(l.ContainerdDocs) == 0:
		l.Runtimes = append(l.Runtimes, cri.ReadCrictlInfo(l.crictlInfo))
	case l.Facts.Runtime == choice.Containerd && !l.broken[ContainerdFile]:
		versions := []catalog.Containerd{{Version: version}}
		isSnippet := !l.IsRoot && len(l.ContainerdDocs) == 1 && IsSnippet(l.ContainerdDocs[0])
		if !version.Known() {
			var schema catalog.Schema
			for _, doc := range l.ContainerdDocs {
				schema = max(schema, cri.SchemaOf(doc))
				if isSnippet {
					schema = cri.ImpliedSchema(doc)
				}
			}
			versions = l.Release.LikelyContainerds(schema)
		}
		for _, version := range versions {
			l.Runtimes = append(l.Runtimes, cri.ReadContainerd(version, l.ContainerdDocs, isSnippet))
		}
	case l.Facts.Runtime == choice.CRIO && !l.broken[CRIOFile]:
		l.Runtimes = append(l.Runtimes, cri.ReadCRIO(catalog.CRIO{Version: cmp.Or(version, l.Release.CRIO().Version)}, l.CRIODocs, args))
	case l.Facts.Runtime == choice.Docker && !l.broken[DockerFile]:
		l.Runtimes = append(l.Runtimes, cri.ReadDocker(l.DockerDoc, args, l.Facts.Values))
	}
	l.takeDriverFromRuntime()
}

// takeDriverFromRuntime lets the runtime's driver win, where every reading of its files reports the same one.
func (l *loader) takeDriverFromRuntime() {
	var reported cri.Handler
	for i, r := range l.Runtimes {
		if !r.ReportsDriver || len(r.Docs) == 0 || len(r.Handlers) == 0 || i > 0 && r.Handlers[0].Driver != reported.Driver {
			return
		}
		reported = r.Handlers[0]
	}
	for _, k := range l.Active() {
		if reported.Driver != "" && k.AsksForDriver() {
			k.Override("cgroupDriver", string(reported.Driver), kubelet.FromRuntime, reported.Setting.At)
		}
	}
}

func (l *loader) inferInstaller() {
	switch config := l.Service.Lookup("KUBELET_ARGS"); {
	case l.Facts.Installer != "":
	case slices.ContainsFunc(l.Kubeadm, func(f *kubeadm.File) bool { return len(f.Docs) > 0 && len(f.Docs[0].Prefix) > 0 }):
		l.Facts.Installer = choice.ClusterAPI
	case config != nil && strings.Contains(config.Value.Text(), "/etc/kubernetes/kubelet-config.yaml") && l.Service.Lookup("KUBELET_HOSTNAME") != nil:
		l.Facts.Installer = choice.Kubespray
	case len(l.Kubeadm) > 0 || l.hasKubeadmFlags() || l.InstanceConfig != nil:
		l.Facts.Installer = choice.Kubeadm
	}
}
