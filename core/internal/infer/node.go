// Package infer finds the choices that describe nodes which already run.
package infer

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/drift"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// An Item is one value of a choice.
type Item struct{ Choice, Text string }

// A Portrait is the choices that give one node its settings, without any that only repeats a default.
type Portrait struct {
	Name  string
	items []Item
	// beyond are compared settings that no choice can give the node, and unheld those that drift does not compare either.
	beyond, unheld []string
	// own are the settings that differ by nature, and isAssumed is true if nothing showed the release.
	own       []string
	isAssumed bool
}

// A painter adds choices to a portrait while they bring it closer to the node.
type painter struct {
	drift.Subject
	Portrait
	kubelet *node.Kubelet
	values  choice.Values
	report  *drift.Report
}

// Node returns a node's portrait. The role may be unknown.
func Node(name string, s drift.Subject, role choice.Role) (Portrait, error) {
	p := &painter{Subject: s, Portrait: Portrait{Name: name, isAssumed: s.Given.Kubernetes == 0 && s.ReleaseShown.File == nil}}
	var err error
	if p.report, err = drift.Compare(s, choice.Values{}, true); err != nil {
		return Portrait{}, err
	}
	if len(s.Active()) == 0 || !s.Active()[0].Complete() {
		return Portrait{}, errors.New("the files do not hold the whole of a kubelet's configuration")
	}
	p.kubelet = s.Active()[0]
	p.add("kubernetes", s.Release.String())
	p.addFacts(role)
	p.addKubelet()
	p.addFlags()
	p.addRuntime()
	if pages := s.Sysctls.Get("vm.nr_hugepages").Value; pages != "0" {
		p.add("hugepages", "2Mi="+pages)
	}
	p.addFields()
	for _, d := range p.report.Differences {
		p.beyond = append(p.beyond, d.Setting)
	}
	p.noteTheRest()
	return p.Portrait, nil
}

// add takes a choice unless it repeats the default, or cannot be read or built. An empty text is none.
func (p *painter) add(name, text string) {
	p.addIf(name, text, func(*drift.Report) bool { return true })
}

// addIfCloser takes a choice only if fewer settings differ with it.
func (p *painter) addIfCloser(name, text string) {
	p.addIf(name, text, func(with *drift.Report) bool { return len(with.Differences) < len(p.report.Differences) })
}

func (p *painter) addIf(name, text string, isWorthIt func(*drift.Report) bool) {
	c, values := plan.Table().Find(name), p.values
	standard, wayOut := c.Standard(text)
	if text == "" || wayOut != "" || standard == c.Assumed(values) && name != "kubernetes" && name != "role" {
		return
	}
	values = c.With(values, standard)
	if report, err := drift.Compare(p.Subject, values, true); err == nil && isWorthIt(report) {
		p.values, p.report, p.items = values, report, append(p.items, Item{name, standard})
	}
}

func (p *painter) addFacts(role choice.Role) {
	p.add("runtime", string(p.Facts.Runtime))
	p.add("init", string(p.Facts.Init))
	if p.add("installer", string(p.Facts.Installer)); p.Facts.Installer == "" && p.IsRoot && len(p.kubelet.Args) > 0 {
		p.add("installer", string(choice.Manual))
	}
	if role != "" && role != choice.Worker {
		p.add("role", string(choice.ControlPlane))
	}
}

func (p *painter) addKubelet() {
	k := p.kubelet
	p.addIfCloser("cgroup-driver", k.Text("cgroupDriver"))
	p.addIfCloser("max-pods", fmt.Sprint(k.Int("maxPods")))
	p.addIfCloser("cluster-domain", k.Text("clusterDomain"))
	if !k.Bool("failSwapOn") {
		swap := choice.SwapNodeOnly
		for _, other := range []choice.Swap{choice.SwapLimited, choice.SwapUnlimited, choice.SwapWorkload} {
			if other.Behavior() == k.Text("memorySwap.swapBehavior") {
				swap = other
			}
		}
		p.addIfCloser("swap", string(swap))
	}
	if len(k.Entries("kubeReserved")) == 0 {
		p.add("reserve", string(choice.ReserveNone))
	}
	if k.Text("cpuManagerPolicy") == "static" {
		p.addIfCloser("reserved-cpus", k.Text("reservedSystemCPUs"))
	}
	if k.Bool("protectKernelDefaults") {
		p.addIfCloser("harden", "true")
	}
	for _, taint := range drift.Taints(k) {
		p.addTaint(taint)
	}
}

// addTaint leaves out one that the Node has lost since it registered.
func (p *painter) addTaint(text string) {
	if p.Object == nil || slices.Contains(p.Object.Taints, text) {
		p.add("node-taint", text)
	}
}

func (p *painter) addFlags() {
	k := p.CommandLine()
	if k == nil {
		return
	}
	for _, arg := range k.Args {
		switch entries := strings.Split(arg.Value, ","); {
		case arg.Fault != kubelet.ArgOK:
		case arg.Name == "node-labels":
			for _, label := range entries {
				if key, _, _ := strings.Cut(label, "="); !kubelet.IsReservedLabel(key) && key != "kubernetes.io/hostname" {
					p.add("node-label", label)
				}
			}
		case arg.Name == "register-with-taints" && arg.Flag.Field == "":
			for _, taint := range entries {
				p.addTaint(taint)
			}
		case drift.IsOwnFlag(arg) && arg == k.Flag(arg.Name):
			p.addIfCloser("kubelet-flag", arg.Name+"="+arg.Value)
		case drift.DiffersByNature("--" + arg.Name):
			p.own = append(p.own, "--"+arg.Name)
		}
	}
}

func (p *painter) addRuntime() {
	runtime := p.Runtime()
	if runtime == nil {
		return
	}
	settings := runtime.Effective()
	text := func(name string) string {
		value, _ := settings[name].Value.(string)
		return value
	}
	if folders, _ := settings[cri.CNIFoldersName(runtime.Name)].Value.([]any); len(folders) > 0 {
		p.addIfCloser("cni-bin-dir", fmt.Sprint(folders[0]))
	}
	if image := text(cri.SandboxImageName); image != "" && path.Dir(image) != path.Dir(p.Release.PauseImage("")) && path.Dir(image) != catalog.LegacyImageRepository {
		p.add("image-repository", path.Dir(image))
	}
	p.addIfCloser("data-dir", path.Dir(text(cri.DataRootName)))
	if runtime.HasHandler("nvidia") {
		p.addIfCloser("gpu", "nvidia")
	}
	p.addRegistries(runtime.Registries())
	p.addProxy(text(cri.EnvironmentPrefix+"HTTPS_PROXY"), text(cri.EnvironmentPrefix+"NO_PROXY"))
}

func (p *painter) addRegistries(registries cri.Registries) {
	for _, registry := range registries.Sorted() {
		if p.Facts.Runtime == choice.CRIO {
			p.addForCRIO(registry)
			continue
		}
		for _, endpoint := range registry.Endpoints {
			_, server, _ := strings.Cut(endpoint.URL, "//")
			if server, _, _ = strings.Cut(server, "/"); !registry.IsOwnServer(server) {
				p.add("registry-mirror", registry.Host+"="+cri.ShortURL(endpoint.URL))
			}
			if len(endpoint.CAs) == 1 && p.Facts.Runtime == choice.Containerd {
				p.addIfCloser("registry-ca", server+"="+endpoint.CAs[0])
			}
			if endpoint.SkipVerify {
				p.addIfCloser("registry-insecure", server)
			}
		}
	}
}

func (p *painter) addForCRIO(registry cri.Registry) {
	own, mirrors := registry.ForCRIO()
	for _, mirror := range slices.Compact(mirrors) {
		p.add("registry-mirror", registry.Host+"="+map[bool]string{true: "http://", false: "https://"}[mirror.IsInsecure]+mirror.Address)
	}
	if own.IsInsecure {
		p.add("registry-insecure", registry.Host)
	}
}

func (p *painter) addProxy(proxy, direct string) {
	if scheme, server, hasLogin := strings.Cut(proxy, "@"); hasLogin {
		scheme, _, _ = strings.Cut(scheme, "//")
		proxy = scheme + "//" + server
	}
	if p.add("http-proxy", proxy); p.values.Has("http-proxy") {
		known := strings.Split(p.report.Desired.NoProxy, ",")
		if k := p.CommandLine(); k != nil {
			known = append(append(known, p.Name, k.Flag("hostname-override").Text()), strings.Split(k.Flag("node-ip").Text(), ",")...)
		}
		p.add("no-proxy", strings.Join(slices.DeleteFunc(strings.Split(direct, ","), func(item string) bool { return slices.Contains(known, item) }), ","))
	}
}

// addFields gives each kubelet field that still differs to "set", and a map whole.
func (p *painter) addFields() {
	for _, setting := range p.kubelet.All() {
		field := setting.Path()
		if drift.DiffersByNature(field) && setting.Written() && !strings.HasSuffix(field, "Endpoint") && !p.kubelet.Inputs.Dump || field == "providerID" && setting.Text() != "" {
			p.own = append(p.own, field)
		}
	}
	for _, d := range p.report.Differences {
		field := p.Release.Field(d.Setting)
		for name := d.Setting; field == nil && strings.Contains(name, "."); field = p.Release.Field(name) {
			name = name[:strings.LastIndex(name, ".")]
		}
		if field == nil || field.Type == catalog.Object {
			continue
		}
		value := p.kubelet.Value(field.Path)
		// A file of choices goes into git, and into the header of each generated file.
		if reflect.DeepEqual(source.MaskValue(field.Path, value), value) {
			p.addIfCloser("set", field.Path+"="+spell(field, value))
		}
	}
}

// spell writes a value as "set" reads it.
func spell(field *catalog.Field, value any) string {
	if text, isText := value.(string); isText && text != "" && text == strings.Trim(text, ` "'`) && !strings.ContainsAny(text, "\n\t") {
		return text
	} else if value != nil {
		return edit.Inline(value)
	}
	if empty, found := map[catalog.Type]string{catalog.List: "[]", catalog.Map: "{}", catalog.String: `""`, catalog.Bool: "false"}[field.Type]; found {
		return empty
	}
	return "0"
}

// noteTheRest names what drift does not compare: keys that the release lacks, and the runtime's settings that a generated file would not have.
func (p *painter) noteTheRest() {
	for _, fault := range p.kubelet.Faults {
		if fault.Kind == tree.UnknownKey {
			p.unheld = append(p.unheld, strings.Join(fault.Keys, "."))
		}
	}
	if p.Runtime() == nil {
		return
	}
	file := render.RuntimeFiles(p.report.Desired)[0]
	generated, err := node.Load(node.NewSources(nil, []node.Input{{Name: file.Path, Content: []byte(file.Content)}}), node.Facts{Values: p.report.Desired.Values})
	if err != nil || len(generated.Runtimes) == 0 {
		return
	}
	usual, own := generated.Runtimes[0].Effective(), p.Runtime().Effective()
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if _, isUsual := usual[name]; !isUsual && !strings.HasPrefix(name, "runtime.") && name != cri.CNIFoldersName(p.Runtime().Name) {
			p.unheld = append(p.unheld, name)
		}
	}
}
