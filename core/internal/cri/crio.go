package cri

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Conmon is what CRI-O's files say about the process that watches each container.
type Conmon struct {
	Version catalog.CRIO
	// Monitors are the settings that decide conmon's cgroup: conmon_cgroup, or else each monitor_cgroup.
	Monitors []Setting
}

// ReadCRIO merges crio.conf and its drop-ins, of which the later wins, under the daemon's flags.
func ReadCRIO(version catalog.CRIO, docs []*tree.Doc, args []source.Word) *Runtime {
	get := func(flag string, keys ...string) Setting {
		if setting := LastFlag(args, flag); setting.Written() {
			return setting
		}
		return lastSetting(docs, append([]string{"crio"}, keys...)...)
	}
	manager := get("--cgroup-manager", "runtime", "cgroup_manager")
	if manager.Default = string(choice.DriverCgroupfs); version.DefaultsToSystemd() {
		manager.Default = string(choice.DriverSystemd)
	}
	conmon := get("--conmon-cgroup", "runtime", "conmon_cgroup")
	if !conmon.Written() && manager.Doc != nil {
		conmon = settingAt(manager.Doc, conmon.Keys...)
		conmon.At = manager.At
	}
	c := &Conmon{Version: version, Monitors: monitors(version, docs, conmon)}
	h := Handler{Driver: ParseDriver(manager.Text()), Setting: manager}
	h.Spell = func(driver choice.Driver) string {
		if driver == choice.DriverCgroupfs {
			return `cgroup_manager = "cgroupfs" and conmon_cgroup = "pod" under [crio.runtime]`
		}
		return `cgroup_manager = "systemd" under [crio.runtime]`
	}
	h.Switch = func(driver choice.Driver) []edit.Op {
		if len(docs) == 0 && !manager.Written() {
			text := fmt.Sprintf("[crio.runtime]\ncgroup_manager = %q\nconmon_cgroup = \"pod\"\n", driver)
			return []edit.Op{edit.CreateFile(CRIODir+"/20-cgroup-manager.conf", text)}
		}
		edits := manager.Set(string(driver))
		if edits != nil && driver == choice.DriverCgroupfs && conmon.Text() != "pod" {
			edits = append(edits, conmon.Set("pod")...)
		}
		return edits
	}
	r := &Runtime{Name: choice.CRIO, Docs: docs, CRIO: c, Handlers: []Handler{h}, ReportsDriver: version.ReportsDriver()}
	r.SandboxImage = get("--pause-image", "image", "pause_image")
	r.Socket = get("--listen", "api", "listen")
	r.Socket.Default = catalog.CRIOEndpoint
	return r
}

func monitors(version catalog.CRIO, docs []*tree.Doc, conmon Setting) []Setting {
	if conmon.Text() != "" || conmon.Written() && !version.HasMonitorCgroup() {
		return []Setting{conmon}
	}
	var settings []Setting
	seen := map[string]bool{}
	for i := len(docs) - 1; i >= 0 && version.HasMonitorCgroup(); i-- {
		// A later file's handler replaces the whole of an earlier one.
		for _, handler := range docs[i].Root.EntriesAt("crio", "runtime", "runtimes") {
			if !seen[handler.Key] && len(seen) < MaxHandlers {
				seen[handler.Key] = true
				settings = append(settings, settingAt(docs[i], "crio", "runtime", "runtimes", handler.Key, "monitor_cgroup"))
			}
		}
	}
	if len(settings) == 0 && !version.ClearsConmonCgroup() {
		conmon.Node, conmon.Default = nil, "system.slice"
		return []Setting{conmon}
	}
	return settings
}

// Allows reports whether CRI-O starts with a driver and a cgroup for conmon.
func (c *Conmon) Allows(driver choice.Driver, cgroup string) bool {
	if cgroup == "" || cgroup == "pod" {
		return true
	}
	if driver == choice.DriverCgroupfs {
		return !c.Version.ChecksConmonCgroup() || cgroup == "system.slice" && c.Version.ClearsConmonCgroup()
	}
	return strings.HasSuffix(cgroup, ".slice")
}
