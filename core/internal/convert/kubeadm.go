package convert

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Kubeadm takes a file's documents of one version, which must not be the newest, to the next.
// Every other document stays as it is.
func Kubeadm(file *source.File, from catalog.KubeadmAPI) (*Result, error) {
	e, apis := newEditor(file, tree.YAML), catalog.KubeadmAPIs()
	to := apis[slices.Index(apis, from)+1]
	e.reason = "kubeadm's " + string(to) + " format has it there."
	// New documents go to the end, so that these keep their places.
	var documents []document
	for index, doc := range e.docs {
		if doc.Root.Get("apiVersion").Text() == from.APIVersion() {
			documents = append(documents, e.document(index))
		}
	}
	if len(documents) > maxKeys {
		return nil, errTooLarge
	}
	for _, d := range documents {
		first, _, _ := to.Span()
		_, _, last := from.Span()
		d.note("apiVersion", "Change "+d.kind()+" from "+string(from)+" to "+string(to),
			"kubeadm takes "+string(to)+" from "+first.String()+", and "+string(from)+" only up to "+last.String()+".")
		d.set("apiVersion", to.APIVersion())
	}
	for _, d := range documents {
		switch to {
		case catalog.V1Alpha2:
			d.toV1Alpha2()
		case catalog.V1Alpha3:
			d.toV1Alpha3()
		case catalog.V1Beta1:
			d.toV1Beta1()
		case catalog.V1Beta3:
			d.toV1Beta3()
		case catalog.V1Beta4:
			d.toV1Beta4()
		}
	}
	return e.result()
}

func (d document) kind() string { return d.get("kind").Text() }

// sibling returns the file's document of a kind, which it adds if there is none.
func (d document) sibling(apiVersion, kind string) document {
	index := slices.IndexFunc(d.docs, func(doc *tree.Doc) bool { return doc.Root.Get("kind").Text() == kind })
	if index < 0 {
		d.apply(edit.AddDocument(d.docs[len(d.docs)-1], edit.Pairs{{Key: "apiVersion", Value: apiVersion}, {Key: "kind", Value: kind}}))
		index = len(d.docs) - 1
	}
	return d.document(index)
}

// moveToInit moves a setting into the InitConfiguration document.
func (d document) moveToInit(from, to string) {
	if d.get(from) != nil {
		d.carry(from, d.sibling(d.get("apiVersion").Text(), kubeadm.Init), to)
		d.note(from, "Move "+shown(from)+" to InitConfiguration's "+shown(to), "")
	}
}

// The differences from here on were read in k/k cmd/kubeadm/app/apis/kubeadm, and compared with
// "kubeadm config migrate".

func (d document) toV1Beta3() {
	if d.kind() != kubeadm.Cluster {
		return
	}
	d.drop("useHyperKubeImage", "The hyperkube image is no longer built; each component runs from an image of its own.")
	if d.get("dns/type").Text() == "CoreDNS" {
		d.note("dns/type", "Remove dns.type", "CoreDNS is the only choice now.")
		d.delete("dns/type")
	}
	d.drop("dns/type", "kubeadm installs only CoreDNS now. Move the cluster to it first.")
}

func (d document) toV1Beta4() {
	for _, path := range []string{
		"nodeRegistration/kubeletExtraArgs", "apiServer/extraArgs", "controllerManager/extraArgs", "scheduler/extraArgs", "etcd/local/extraArgs",
	} {
		if args := d.get(path); args != nil && args.Kind == tree.Map {
			d.note(path, "Write "+shown(path)+" as a list of name and value", "kubeadm's v1beta4 format refuses a map there.")
			d.apply(ArgsAsList(d.doc(), keys(path)...)...)
		}
	}
	switch d.kind() {
	case kubeadm.Cluster:
		const timeout = "apiServer/timeoutForControlPlane"
		if d.get(timeout).Text() == "4m0s" {
			d.note(timeout, "Remove "+shown(timeout), "v1beta4 has no such key, and four minutes is still the default.")
			d.delete(timeout)
		}
		d.moveToInit(timeout, "timeouts/controlPlaneComponentHealthCheck")
	case kubeadm.Join:
		d.move("discovery/timeout", "timeouts/discovery")
	}
}

// ArgsAsList returns the edits that turn a map of extra arguments into a list of name and value.
// In block YAML each comment stays with its argument.
func ArgsAsList(doc *tree.Doc, path ...string) []edit.Op {
	args := doc.Root.Get(path...)
	list, inPlace := []any{}, doc.Format == tree.YAML && !args.Inline && !args.Alias
	var edits []source.Edit
	last, eol := map[string]*tree.Node{}, "\n"
	for _, entry := range args.Entries {
		last[entry.Key] = entry.Value
	}
	if strings.Contains(doc.Span.Text(), "\r\n") {
		eol = "\r\n"
	}
	for _, entry := range args.Entries {
		// In a map the last of two equal keys wins, while a list would pass both on.
		if last[entry.Key] != entry.Value || entry.Merged || strings.Contains(entry.Value.Span.Text(), "\n") || entry.Value.Kind != tree.String {
			inPlace = false
		}
		if last[entry.Key] == entry.Value {
			list = append(list, edit.Pairs{{Key: "name", Value: entry.Key}, {Key: "value", Value: argText(entry.Value)}})
		}
		key, text := entry.KeySpan, entry.KeySpan.File.Text
		indent := strings.Repeat(" ", key.Start-strings.LastIndexByte(text[:key.Start], '\n')+1)
		edits = append(edits, source.Edit{Span: key, Text: "- name: " + key.Text() + eol + indent + "value"})
	}
	if inPlace {
		return []edit.Op{edit.Splice(edits...)}
	}
	return []edit.Op{edit.Set(doc, list, path...)}
}

func argText(value *tree.Node) string {
	switch scalar := value.Scalar.(type) {
	case bool:
		return strconv.FormatBool(scalar)
	case int64, float64:
		return value.Span.Text()
	}
	return value.Text()
}
