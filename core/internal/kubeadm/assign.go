package kubeadm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// The kind and the version of kube-proxy's document, and the phase of init that installs it.
const (
	Proxy           = "KubeProxyConfiguration"
	ProxyAPIVersion = "kubeproxy.config.k8s.io/v1alpha1"
	ProxyPhase      = "addon/kube-proxy"
)

// Assign returns the edits that give a path in a document of some kind a value, and false if the file has no such document.
// A []string adds to a list. An extra argument is named by the last key, in either form of the list.
func (f *File) Assign(kind string, keys []string, value any) ([]edit.Op, bool) {
	switch doc, path, isNewArg := f.locate(kind, keys); {
	case doc == nil:
		return nil, false
	case isNewArg:
		return []edit.Op{edit.Append(doc, edit.Pairs{{Key: "name", Value: keys[len(keys)-1]}, {Key: "value", Value: value}}, path...)}, true
	default:
		return edit.Ensure(doc, value, path...), true
	}
}

// Get returns the value that [File.Assign] would replace, or nil.
func (f *File) Get(kind string, keys []string) *tree.Node {
	if doc, path, isNewArg := f.locate(kind, keys); doc != nil && !isNewArg {
		return doc.Root.Get(path...)
	}
	return nil
}

// locate returns where a value stands, or for an extra argument that a list lacks, that list.
func (f *File) locate(kind string, keys []string) (doc *tree.Doc, path []string, isNewArg bool) {
	d := f.Doc(kind)
	if d == nil {
		if at := slices.IndexFunc(f.Others, func(doc *tree.Doc) bool { return doc.Root.Get("kind").Text() == kind }); at >= 0 {
			doc = f.Others[at]
		}
		return doc, keys, false
	}
	list, name := keys[:len(keys)-1], keys[len(keys)-1]
	if len(list) == 0 || !strings.HasSuffix(list[len(list)-1], "xtraArgs") || !d.API.ExtraArgsAreList() {
		return d.Doc, d.Path(keys...), false
	}
	for i, arg := range slices.Backward(d.Body.ItemsAt(list...)) {
		if arg.Get("name").Text() == name {
			return d.Doc, d.Path(slices.Concat(list, []string{strconv.Itoa(i), "value"})...), false
		}
	}
	return d.Doc, d.Path(list...), true
}
