package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/tree"
)

var crioConmonCgroup = Rule{
	ID: "crio-conmon-cgroup", Title: "conmon's cgroup does not go with CRI-O's cgroup manager", Severity: Error,
	Fix:      "Set conmon_cgroup = \"pod\" under [crio.runtime].",
	Messages: Messages{Refusals: []string{"conmon cgroup should be 'pod' or"}, Files: crioFiles},
	Check: eachRuntime(func(p *Pass, r *cri.Runtime) {
		if r.CRIO == nil || len(r.Docs) == 0 || r.Handlers[0].Driver == "" {
			return
		}
		manager := r.Handlers[0]
		for _, monitor := range r.CRIO.Monitors {
			if r.CRIO.Allows(manager.Driver, monitor.Text()) {
				continue
			}
			verb := "is"
			if !monitor.Written() {
				verb = "defaults to"
			}
			p.Report(Finding{
				At: monitor.At, Fix: fmt.Sprintf("Set %s = \"pod\".", monitor.Name), Edits: monitor.Set("pod"),
				Message: fmt.Sprintf("cgroup_manager is %s, but %s %s %q, so CRI-O does not start.", manager.Driver, monitor.Name, verb, monitor.Text()),
				Related: []Related{{manager.Setting.At, "the cgroup manager"}},
			})
		}
	}),
}

var crioSetting = Rule{
	ID: "crio-setting", Title: "A CRI-O setting is misplaced or misspelt", Severity: Error,
	Fix:      "Write the key under its own table, with a value that CRI-O knows.",
	Messages: Messages{Refusals: []string{"unable to update cgroup manager"}, Files: crioFiles},
	Check: eachRuntime(func(p *Pass, r *cri.Runtime) {
		if r.CRIO == nil {
			return
		}
		manager := r.Handlers[0]
		if manager.Driver == "" {
			right := cmp.Or(nearestDriver(manager.Setting.Text()), string(p.Facts.Driver()))
			p.Report(Finding{
				At: manager.Setting.At, Message: fmt.Sprintf("cgroup_manager is %s, but must be \"systemd\" or \"cgroupfs\".", kubelet.Format(manager.Setting.Node.Value())),
				Fix: fmt.Sprintf("Set cgroup_manager = %q.", right), Edits: manager.Setting.Set(right),
			})
		}
		for _, doc := range r.Docs {
			p.checkCRIOKeys(doc)
			if name := doc.Span.File.Path; strings.HasPrefix(name, cri.CRIODir+"/") && !strings.HasSuffix(name, ".conf") && node.IsBackup(name) {
				finding := Finding{At: doc.Span.Slice(0, 0), Severity: Warning, Fix: "Move it out of " + cri.CRIODir + "."}
				finding.Message = fmt.Sprintf("CRI-O reads every file in crio.conf.d, whatever its suffix, so %s is in force.", fileName(doc.Span.File))
				if manager.Setting.Doc == doc && manager.Setting.Written() {
					finding.Message += " It decides cgroup_manager."
				}
				p.Report(finding)
			}
		}
	}),
}

func (p *Pass) checkCRIOKeys(doc *tree.Doc) {
	homes := [][]string{{"crio", "runtime", "cgroup_manager"}, {"crio", "runtime", "conmon_cgroup"}, {"crio", "image", "pause_image"}}
	cri.Walk(doc.Root, nil, func(keys []string, entry *tree.Entry) {
		for _, home := range homes {
			isHome := slices.EqualFunc(keys, home, strings.EqualFold)
			if isHome || suggest.Fold(entry.Key) != suggest.Fold(home[2]) || !p.IsRoot && len(keys) == 1 && !strings.Contains(doc.Span.Text(), "[") {
				continue
			}
			p.Report(Finding{
				At: entry.KeySpan, Message: fmt.Sprintf("CRI-O ignores %s here: it reads %s under %s.", entry.Key, home[2], cri.TableName(home[:2]...)),
				Fix:   fmt.Sprintf("Write %s under %s.", home[2], cri.TableName(home[:2]...)),
				Edits: []edit.Op{edit.Move(doc, slices.Clone(keys), home)},
			})
		}
	})
}
