package migrate

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
)

// Actions returns what a person must do under a hop's release.
func (m *Migration) Actions(hop *Hop) []Change {
	actions, owner := slices.Concat(hop.notes, m.argumentActions(hop)), m.owner()
	if first := slices.IndexFunc(m.Hops, func(h *Hop) bool { return len(h.patch) > 0 }); first >= 0 && m.Hops[first] == hop {
		how := "The guide has the commands that keep them."
		if m.isPatched {
			how = "Give every upgrade of this node --patches " + m.host(m.To).PatchFolder() + "."
		} else if m.onlyChoices {
			how = "Put them in that ConfigMap or in a patch, or apply them again after each upgrade."
		}
		actions = append(actions, Change{
			Rule: ruleKeep, File: runningOn(hop.before.node).Inputs.Config.Span.Name(), Summary: "Keep the edits across upgrades",
			Reason: "kubeadm upgrade writes this file again from the cluster's ConfigMap. " + how,
		})
	}
	if m.onlyChoices {
		actions = append(actions, m.besideEdits(hop)...)
	}
	if owner == nil || hop.Release != m.To {
		return actions
	}
	if m.Node.Setup != nil {
		return append(actions, m.actionsForSetup(owner)...)
	}
	if len(m.Changes()) > 0 {
		actions = append(actions, Change{
			Rule: ruleKeep, Summary: "Make the same changes in " + owner.Source,
			Reason: owner.Name + " " + owner.Undoes + ", so an edit on the node will be overwritten.",
		})
	}
	if m.From < m.To && owner.ReplacesNodes {
		actions = append(actions, Change{
			Rule: ruleKeep, Summary: "Replace the node's image with one for " + m.To.String(),
			Reason: owner.Name + " does not upgrade a node in place.",
		})
	}
	return actions
}

// noteUnreadFiles names each file that no edit could reach.
func (m *migrator) noteUnreadFiles() {
	for _, fault := range m.node.Faults {
		if fault.IsUnparsed() {
			m.note(m.describe(ruleUnread, fault.At, "This file could not be migrated",
				"kgen cannot parse it, so it may hold settings that "+m.To.String()+" refuses. Correct it, and run kgen migrate again."))
		} else if fault.Kind == node.NotOpened && fault.HidesSettings {
			m.note(m.describe(ruleUnread, fault.At, fault.Path+" could not be migrated", "It was not read: "+fault.Cause+"."))
		}
	}
}

func (h *Hop) changes(field string) bool { return slices.Contains(h.changed, field) }

func (m *Migration) isKubeadms(file File) bool {
	return kubeadm.IsPatchName(path.Base(file.Name)) || slices.ContainsFunc(m.Node.Kubeadm, func(f *kubeadm.File) bool { return f.Source.Name == file.Name })
}

// sumUp records what the guide needs to know about a finished hop.
func (m *migrator) sumUp() {
	hop, before := m.hop, m.hop.before.node
	hop.files = slices.DeleteFunc(m.compare(hop.before), func(file File) bool { return !file.Changed() })
	services := map[node.Kind]string{node.ContainerdFile: "containerd", node.CRIOFile: "crio", node.DockerFile: "docker"}
	for file, kind := range m.node.Kinds {
		if services[kind] != "" && slices.ContainsFunc(hop.files, func(f File) bool { return f.Name == file.Name }) {
			hop.restarts = append(hop.restarts, services[kind])
		}
	}
	for _, file := range hop.files {
		folder, name := path.Split(file.Path)
		service, isDropIn := strings.CutSuffix(path.Base(folder), ".service.d")
		if folder == "/etc/conf.d/" || folder == "/etc/init.d/" {
			service, isDropIn = name, true
		} else if name == "cri-docker.service" {
			service, isDropIn = "cri-docker", true
		}
		if isDropIn && service != "kubelet" && m.node.Setup == nil {
			hop.restarts = append(hop.restarts, service)
		}
	}
	slices.Sort(hop.restarts)
	// cri-dockerd needs Docker, so it comes last.
	slices.Reverse(hop.restarts)
	hop.restarts = slices.Compact(hop.restarts)
	was, is := runningOn(before), m.running()
	hop.newDriver = hop.runtimeSwitch == nil && (was != nil && is != nil && was.Text("cgroupDriver") != is.Text("cgroupDriver") ||
		len(before.Runtimes) > 0 && len(m.node.Runtimes) > 0 && defaultDriver(before) != defaultDriver(m.node))
	if was != nil && is != nil {
		hop.changed = differences(was, is)
	}
	if was == nil || is == nil || was.Inputs.Config == nil || is.Inputs.Config == nil {
		return
	}
	if file := is.Inputs.Config.Span.File; m.node.Facts.Installer == choice.Kubeadm && (file.Path == catalog.KubeletConfigPath || file.Path == "") {
		old, _ := was.Inputs.Config.Root.Value().(map[string]any)
		updated, _ := is.Inputs.Config.Root.Value().(map[string]any)
		forgetMovedFlags(old, was, is)
		hop.patch = mergePatch(old, updated)
	}
}

// forgetMovedFlags takes out of a file's old values those whose flag has moved into the file. The cluster's copy
// may differ from the file there, so the patch must have them even where the file already agreed with the flag.
func forgetMovedFlags(old map[string]any, was, is *node.Kubelet) {
	for _, setting := range was.All() {
		for _, value := range append(setting.Entries(), setting) {
			now := is.Setting(setting.Field.Path)
			if value != setting {
				now = is.Entry(setting.Field.Path, value.Key)
			} else if setting.Field.Type == catalog.Map {
				continue
			}
			if value.Kind != kubelet.FromFlag || now == nil || now.Doc != is.Inputs.Config || now.Value == nil {
				continue
			}
			parent := old
			for _, key := range now.Keys[:len(now.Keys)-1] {
				parent, _ = parent[key].(map[string]any)
			}
			delete(parent, now.Keys[len(now.Keys)-1])
		}
	}
}

func defaultDriver(n *node.Node) choice.Driver {
	if handlers := n.Runtimes[0].Handlers; len(handlers) > 0 {
		return handlers[0].Driver
	}
	return ""
}

// mergePatch returns what turns one map into another, with null for a key that goes.
func mergePatch(old, updated map[string]any) map[string]any {
	patch := map[string]any{}
	for key, value := range old {
		if _, kept := updated[key]; kept {
			continue
		}
		// Gates go by name, since the cluster may have others that this node's file lacks.
		if gates, isMap := value.(map[string]any); isMap && key == "featureGates" {
			patch[key] = mergePatch(gates, nil)
		} else {
			patch[key] = nil
		}
	}
	for key, value := range updated {
		inner, isMap := value.(map[string]any)
		was, wasMap := old[key].(map[string]any)
		switch {
		case reflect.DeepEqual(old[key], value):
		case isMap && wasMap:
			patch[key] = mergePatch(was, inner)
		default:
			patch[key] = value
		}
	}
	return patch
}
