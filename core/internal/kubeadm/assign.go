package kubeadm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Proxy is the kind of kube-proxy's document, and ProxyPhase the phase of init that installs it.
const (
	Proxy      = "KubeProxyConfiguration"
	ProxyPhase = "addon/kube-proxy"
)

// Assign returns the edits that give a path in a document of some kind a value, and false if the file has no such document.
// A []string adds to a list. An extra argument is named by the last key, in either form of the list.
func (f *File) Assign(kind string, keys []string, value any) ([]edit.Op, bool) {
	d := f.Doc(kind)
	if d == nil {
		at := slices.IndexFunc(f.Others, func(doc *tree.Doc) bool { return doc.Root.Get("kind").Text() == kind })
		if at < 0 {
			return nil, false
		}
		return edit.Ensure(f.Others[at], value, keys...), true
	}
	list, name := keys[:len(keys)-1], keys[len(keys)-1]
	if len(list) == 0 || !strings.HasSuffix(list[len(list)-1], "xtraArgs") || !d.API.ExtraArgsAreList() {
		return edit.Ensure(d.Doc, value, d.Path(keys...)...), true
	}
	if args := d.Body.Get(list...); args != nil {
		for i, arg := range slices.Backward(args.Items) {
			if arg.Get("name").Text() == name {
				return edit.Ensure(d.Doc, value, d.Path(slices.Concat(list, []string{strconv.Itoa(i), "value"})...)...), true
			}
		}
	}
	return []edit.Op{edit.Append(d.Doc, edit.Pairs{{Key: "name", Value: name}, {Key: "value", Value: value}}, d.Path(list...)...)}, true
}
