package migrate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// noRuntimeFile ends the reason of an edit that is left to a person.
const noRuntimeFile = " The runtime's file was not among those read."

// reconcileRuntime gives the runtime the driver, the pause image and the CNI folder.
func (m *migrator) reconcileRuntime() {
	d := m.desired
	if m.isBlank || m.onlyChoices && (m.counts("runtime-version") || m.counts("runtime") && slices.ContainsFunc(m.findings(), isAboutServing)) {
		repeat(m.convertContainerd)
	}
	if m.cause = "cgroup-driver"; m.counts(m.cause) || m.counts("gpu") && d.Runtime == choice.Containerd {
		m.setHandlers(ruleChoice, d.CgroupDriver, "The runtime must use the same cgroup driver as the kubelet.")
	}
	if m.cause = "image-repository"; m.counts(m.cause) {
		m.setInRuntime("pod-infra-container-image", d.PauseImage, func(image string) bool {
			return image == d.PauseImage || !m.isBlank && strings.HasPrefix(image, d.ImageRepository+"/")
		})
	}
	if m.cause = "cni-bin-dir"; m.counts(m.cause) {
		m.setInRuntime("cni-bin-dir", d.CNIBinDir, func(folder string) bool { return path.Clean(cmp.Or(folder, choice.DefaultCNIBinDir)) == d.CNIBinDir })
	}
	for _, value := range d.RuntimeValues {
		if m.cause = value.Cause; m.counts(m.cause) {
			m.assignInRuntime(value)
		}
	}
	m.cause = ""
}

// assignInRuntime gives the runtime a value, in the file that decides it.
func (m *migrator) assignInRuntime(value desired.Assignment) {
	change := Change{Rule: ruleChoice, Summary: "Set " + strings.Join(value.Keys, ".") + " = " + edit.InlineTOML(value.Value), Reason: value.Reason}
	if value.Keys[len(value.Keys)-1] == "monitor_path" && !m.isBlank {
		if value.Value = m.monitorPath(); value.Value == "" {
			return
		}
		change.Summary, change.Reason = "Give the handler the node's monitor_path", "CRI-O looks for conmon once for each handler."
	}
	doc, keys := m.placeInRuntime(value)
	if doc == nil && m.Root != nil {
		m.createRuntimeFile(ruleChoice, render.CRIOPath)
		doc, keys = m.placeInRuntime(value)
	}
	if doc == nil {
		change.Reason += noRuntimeFile
		m.note(change)
		return
	}
	switch present := doc.Root.Get(keys...).Text(); {
	case keys[len(keys)-1] != "config_path" || present == "":
		m.apply(m.describe(ruleChoice, doc.Span.Slice(0, 0), change.Summary, change.Reason), edit.Ensure(doc, value.Value, keys...)...)
	case path.Clean(strings.Split(present, ":")[0]) != value.Value:
		m.undeliverable(change, "The node keeps its hosts.toml files in "+present+".")
	}
}

// monitorPath returns where CRI-O's handlers have conmon, or "" if they leave that to PATH.
func (m *migrator) monitorPath() (found string) {
	for _, runtime := range m.node.Runtimes {
		for _, doc := range runtime.Docs {
			for _, handler := range doc.Root.EntriesAt("crio", "runtime", "runtimes") {
				found = cmp.Or(handler.Value.Get("monitor_path").Text(), found)
			}
		}
	}
	return found
}

func (m *migrator) placeInRuntime(value desired.Assignment) (place *tree.Doc, keys []string) {
	if len(m.node.Runtimes) == 0 || m.node.Runtimes[0].Name != m.desired.Runtime {
		return nil, nil
	}
	runtime := m.node.Runtimes[0]
	if value.Kind == desired.CRIPlugin && runtime.Containerd != nil {
		setting := runtime.Containerd.Get(value.Keys...)
		return setting.Doc, setting.Keys
	}
	for i, doc := range runtime.Docs {
		if doc.Root.Get(value.Keys...) != nil || i == 0 && runtime.CRIO == nil || doc.Span.File.Path == render.CRIOPath {
			place = doc
		}
	}
	return place, value.Keys
}

// setInRuntime changes one of the settings that dockershim took as a flag, by that flag's name, unless its value will do.
func (m *migrator) setInRuntime(flag, value string, willDo func(string) bool) {
	change := Change{Rule: ruleChoice, Summary: "Give the runtime " + value, Reason: "It follows from the choice " + m.cause + "."}
	switch {
	case m.desired.UsesDockershim():
		return
	case m.node.Docker != nil && m.desired.Runtime == choice.Docker:
		values, words := cri.FlagValues(m.node.Docker.Docker.ShimArgs, "--"+flag)
		if last := len(values) - 1; last >= 0 && !willDo(values[last]) {
			m.apply(change, edit.ReplaceFlag("--"+flag+"="+value, words[last]...))
		} else if last < 0 && !willDo("") && !m.isBlank {
			m.undeliverable(change, "Add --"+flag+"="+value+" to cri-dockerd's command line.")
		}
		return
	}
	setting, ok := m.runtimeSetting(flag)
	if !ok && m.Root != nil && len(m.node.Runtimes) > 0 && !willDo("") {
		m.createRuntimeFile(ruleChoice, render.CRIOPath)
		setting, ok = m.runtimeSetting(flag)
	}
	if !ok {
		if change.Reason += noRuntimeFile; !willDo("") {
			m.note(change)
		}
		return
	}
	change = m.describe(ruleChoice, setting.At, "Set "+describeRuntimeSetting(setting, value), change.Reason)
	switch isList := strings.HasSuffix(setting.Keys[len(setting.Keys)-1], "dirs"); {
	case !isList && !willDo(setting.Text()):
		m.apply(change, setting.Set(value)...)
	case isList && !setting.Written() && !willDo(""):
		m.apply(change, setting.Set([]string{value})...)
	case isList && setting.Written() && !slices.ContainsFunc(setting.Node.Items, func(item *tree.Node) bool { return willDo(item.Text()) }):
		m.apply(change, edit.Append(setting.Doc, value, setting.Keys...))
	}
}

func describeRuntimeSetting(setting cri.Setting, value string) string {
	last := len(setting.Keys) - 1
	return cri.TableName(setting.Keys[:last]...) + " " + setting.Keys[last] + " = " + quote.Double(value)
}

// createRuntimeFile gives containerd or Docker its main file, or CRI-O a drop-in.
func (m *migrator) createRuntimeFile(rule, crioPath string) {
	file, text := catalog.ContainerdPath, "version = 2\n"
	switch m.node.Facts.Runtime {
	case choice.Docker:
		file, text = catalog.DockerPath, "{}\n"
	case choice.CRIO:
		file, text = crioPath, "[crio.runtime]\n"+guide.If(rule == ruleDockershim, "conmon_cgroup = \"pod\"\n")
	}
	m.apply(Change{Rule: rule, Summary: "Create " + file, Reason: "The node's runtime needs settings of its own."}, edit.CreateFile(file, text))
}

// runtimeSetting returns the setting of containerd or CRI-O that does the job of one of dockershim's flags.
func (m *migrator) runtimeSetting(flag string) (setting cri.Setting, ok bool) {
	if len(m.node.Runtimes) == 0 || len(m.node.Runtimes[0].Docs) == 0 {
		return setting, false
	}
	runtime, paths := m.node.Runtimes[0], map[string][2]string{
		"pod-infra-container-image": {"sandbox_image", "crio.image.pause_image"},
		"cni-bin-dir":               {"cni.bin_dir", "crio.network.plugin_dirs"},
		"cni-conf-dir":              {"cni.conf_dir", "crio.network.network_dir"},
	}[flag]
	if c := runtime.Containerd; c != nil {
		if list := c.Get("cni", "bin_dirs"); flag == "cni-bin-dir" && list.Written() {
			return list, true
		} else if flag == "pod-infra-container-image" {
			return runtime.SandboxImage, runtime.SandboxImage.Doc != nil
		}
		return c.Get(strings.Split(paths[0], ".")...), true
	}
	setting.Keys = strings.Split(paths[1], ".")
	for _, doc := range runtime.Docs {
		if written := doc.Root.Get(setting.Keys...); written != nil || doc.Span.File.Path == crioDropIn || doc.Span.File.Path == render.CRIOPath {
			setting.Doc, setting.Node = doc, cmp.Or(written, setting.Node)
		}
	}
	return setting, setting.Doc != nil
}

// setHandlers gives every runc handler of the runtime a cgroup driver.
func (m *migrator) setHandlers(rule string, driver choice.Driver, reason string) {
	repeat(func() bool { return driver != "" && m.setHandler(rule, driver, reason) })
}

func (m *migrator) setHandler(rule string, driver choice.Driver, reason string) bool {
	for _, runtime := range m.node.Runtimes {
		for _, handler := range runtime.Handlers {
			if handler.Driver == driver && (handler.Setting.Written() || len(runtime.Docs) == 0) || handler.Switch == nil {
				continue
			}
			change := m.describe(rule, handler.Setting.At, "Set "+handler.Spell(driver), reason)
			if len(runtime.Docs) == 0 && m.Root == nil && rule == ruleChoice {
				change.Reason += noRuntimeFile
				m.note(change)
			} else if m.apply(change, handler.Switch(driver)...) {
				return true
			}
		}
	}
	return false
}
