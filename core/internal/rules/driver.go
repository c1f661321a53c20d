package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

// nearestDriver returns the cgroup driver that a text misspells, or "".
func nearestDriver(text string) string {
	return suggest.Nearest(text, []string{string(choice.DriverSystemd), string(choice.DriverCgroupfs)})
}

// A driverSide is the kubelet's own choice of cgroup driver.
type driverSide struct {
	*node.Kubelet
	// driver is empty if it is unknown or misspelt.
	driver  choice.Driver
	written bool
	at      source.Span
	// says is a clause such as "cgroupDriver is systemd".
	says string
}

func (p *Pass) driverSides() []driverSide {
	var sides []driverSide
	for _, k := range p.Active() {
		own := k.OwnDriver()
		side := driverSide{Kubelet: k, driver: cri.ParseDriver(own.Text()), written: own.Written(), at: k.Anchor("")}
		switch {
		case own == nil || !side.written && !k.Complete():
			side.driver = ""
		case side.written && own.Arg != nil:
			side.at, side.says = own.Span, "--cgroup-driver (cgroupDriver) is "+own.Text()
		case side.written:
			side.at, side.says = own.Span, "cgroupDriver is "+own.Text()
		case k.Plan != nil && p.Facts.Runtime == choice.Docker && p.Release.KubeadmDetectsDockerDriver():
			side.driver = ""
		case own.Kind == kubelet.FromDistribution:
			side.says = k.Inputs.Distribution.Name + " sets cgroupDriver to " + own.Text()
		case own.Kind == kubelet.FromKubeadm:
			side.says = "kubeadm defaults cgroupDriver to " + own.Text()
		default:
			side.says = "cgroupDriver defaults to " + own.Text()
		}
		sides = append(sides, side)
	}
	return sides
}

// set returns the edits that give the kubelet itself a driver.
func (s driverSide) set(driver choice.Driver) []edit.Op {
	if s.driver == driver {
		return nil
	}
	return setField(s.Kubelet, "cgroupDriver", string(driver))
}

// follows reports whether a kubelet takes its driver from the runtime. Where that depends on a version
// that is unknown, a runtime with the wrong driver is wrong either way, and counts as a plain mismatch.
func (p *Pass) follows(side driverSide, r *cri.Runtime) bool {
	return r.ReportsDriver && side.AsksForDriver() && (p.Runtimes[0].ReportsDriver || side.driver != p.Facts.Driver())
}

// runtimeSays describes a handler's driver, in a clause.
func runtimeSays(r *cri.Runtime, h cri.Handler) string {
	who := r.Name.Title()
	if h.Name != "" {
		who += "'s handler " + h.Name
	}
	if h.Setting.Written() {
		return fmt.Sprintf("%s uses %s (%s is %v)", who, h.Driver, h.Setting.Name, h.Setting.Node.Scalar)
	}
	return fmt.Sprintf("%s uses %s (%s is not set)", who, h.Driver, h.Setting.Name)
}

// switchHandler fills in the fix that gives a handler a driver.
func switchHandler(finding *Finding, r *cri.Runtime, h cri.Handler, driver choice.Driver) {
	finding.Fix = fmt.Sprintf("Set %s, then drain the node and restart %s.", h.Spell(driver), r.Name.Title())
	switch {
	case r.Containerd != nil && losesDriver(r.Containerd):
		finding.Fix = "Put SystemdCgroup where containerd reads it, as the other finding about this file says."
	case h.Switch != nil && (len(r.Docs) > 0 || finding.Severity != Warning):
		finding.Edits = h.Switch(driver)
	}
}

// unseen lowers a finding to a warning if it rests on the defaults of a runtime whose files were not there.
func (p *Pass) unseen(finding *Finding, r *cri.Runtime, h cri.Handler) {
	if len(r.Docs) == 0 && !h.Setting.Written() && !p.Facts.Live {
		finding.Severity = Warning
		finding.Message += fmt.Sprintf(" That is if the node has no file for %s: none was found.", r.Name.Title())
	}
}

var driverMismatch = Rule{
	ID: "cgroup-driver-mismatch", Title: "The kubelet and the runtime use different cgroup drivers", Severity: Error,
	Fix: "Use one driver on both sides: systemd under systemd, and cgroupfs under OpenRC.",
	Messages: Messages{
		Refusals: []string{"is different from docker cgroup driver"},
		Failures: []string{
			"expected cgroupsPath to be of format", "but did not receive slice as parent", "but received systemd slice as parent",
			"cgroup-parent for systemd cgroup should be a valid slice",
		},
		// Under containerd 1.x nothing complains, but each program prints its settings at its start.
		Remarks: []string{"Container Manager object based on Node Config ... CgroupDriver: {name}"},
		Signs:   []string{"Start cri plugin with config", "Start cri plugin with config ... SystemdCgroup:true", "Container runtime initialized", `Container runtime initialized" containerRuntime="containerd`},
		Holds: func(driver string, lastSeen []int) bool {
			started, withSystemd, connected, toContainerd := lastSeen[0], lastSeen[1], lastSeen[2], lastSeen[3]
			return started > 0 && connected > 0 && toContainerd == connected && (driver == "systemd") != (withSystemd == started)
		},
		Means: func(_ catalog.Release, driver string) (string, bool) {
			if driver == "" {
				return "", true
			}
			return "The kubelet uses the " + brief(driver) + " cgroup driver, and containerd was started with the other, so pods are killed again and again.", true
		},
		Symptoms: []string{"Pod sandbox changed, it will be killed and re-created"},
		CausedBy: []*Rule{&containerdDriverKey, &containerdTableIgnored, &containerdImport},
		Files:    runtimeFiles,
	},
	Check: both(eachContainerdPiece(checkPieceDriver), eachRuntime(func(p *Pass, r *cri.Runtime) {
		if len(r.Handlers) == 0 || len(r.Docs) == 0 && !p.IsRoot {
			return
		}
		known := false
		for _, side := range p.driverSides() {
			if side.driver != "" && !p.follows(side, r) {
				p.compareDrivers(side, r)
			}
			known = known || side.driver != "" || r.ReportsDriver && side.AsksForDriver() || side.Plan != nil && side.Inputs.ViaKubeadm
		}
		p.compareHandlers(r)
		if h := r.Handlers[0]; !known && len(r.Docs) > 0 && h.Driver == choice.DriverCgroupfs && p.Facts.Driver() != h.Driver && p.Release.KubeadmDefaultsToSystemd() {
			finding := Finding{At: h.Setting.At, Severity: Warning, ChangesBehaviour: true}
			finding.Message = runtimeSays(r, h) + ". The kubelet's cgroupDriver is unknown here, but kubeadm makes it systemd."
			switchHandler(&finding, r, h, choice.DriverSystemd)
			p.Report(finding)
		}
	})),
}

// compareDrivers compares the kubelet with the runtime's default handler.
func (p *Pass) compareDrivers(side driverSide, r *cri.Runtime) {
	h := r.Handlers[0]
	finding := Finding{At: cmp.Or(h.Setting.At, side.at), Related: []Related{{side.at, "the kubelet's driver"}}}
	switch {
	case h.Driver == "" && r.Docker != nil && !h.Setting.Written():
		finding.Severity = Warning
		finding.Message = fmt.Sprintf("The kubelet uses %s (%s), and Docker has no %s. It then takes systemd on cgroup v2 and cgroupfs on v1, and the host's version is unknown.",
			side.driver, side.says, cri.DockerDriverOption)
		finding.Fix = fmt.Sprintf("Set %s, or say what the host has with --cgroup.", h.Spell(side.driver))
		p.Report(finding)
		return
	case h.Driver == "" || h.Driver == side.driver:
		return
	}
	finding.Message = fmt.Sprintf("The kubelet uses the %s cgroup driver (%s), but %s.", side.driver, side.says, runtimeSays(r, h))
	p.unseen(&finding, r, h)
	// A newer cri-dockerd overrides the kubelet, which is harmless only if Docker has the right driver.
	if r.Docker != nil && side.AsksForDriver() && !p.Facts.RuntimeVersion.Known() && h.Driver == p.Facts.Driver() {
		finding.Severity = Warning
		finding.Message += " That matters with cri-dockerd before 0.3.17, and its version is unknown."
	}
	if finding.ChangesBehaviour = finding.Severity == Warning; p.Facts.Driver() == side.driver {
		switchHandler(&finding, r, h, side.driver)
	} else {
		finding.At, finding.Related = side.at, []Related{{h.Setting.At, "the runtime's driver"}}
		finding.Fix, finding.Edits = fmt.Sprintf("Set cgroupDriver: %s, then drain the node and restart the kubelet.", h.Driver), side.set(h.Driver)
	}
	p.Report(finding)
}

// compareHandlers compares the other handlers with the driver that the default one will end up with.
func (p *Pass) compareHandlers(r *cri.Runtime) {
	first := r.Handlers[0]
	wanted := first.Driver
	for _, side := range p.driverSides() {
		if side.driver != "" && side.driver != wanted && side.driver == p.Facts.Driver() {
			wanted = side.driver
		}
	}
	for _, h := range r.Handlers[1:] {
		if h.Driver == "" || wanted == "" || h.Driver == wanted {
			continue
		}
		finding := Finding{At: cmp.Or(h.Setting.At, first.Setting.At), Related: []Related{{first.Setting.At, "the default handler"}}}
		finding.Message = fmt.Sprintf("The node's cgroup driver is %s, but %s. No handler inherits another's options, so pods that use this one break.", wanted, runtimeSays(r, h))
		// AKS ships this handler so, and nothing uses it unless a pod asks to.
		if h.Name == "untrusted" {
			finding.Severity = Warning
		}
		switchHandler(&finding, r, h, wanted)
		p.Report(finding)
	}
}

var driverOverridden = Rule{
	ID: "cgroup-driver-overridden", Title: "The runtime overrides the kubelet's cgroupDriver", Severity: Error,
	Fix: "Choose the driver in the runtime's file, and keep cgroupDriver the same.",
	Check: eachRuntime(func(p *Pass, r *cri.Runtime) {
		for _, side := range p.driverSides() {
			if !p.follows(side, r) || len(r.Handlers) == 0 || len(r.Docs) == 0 && !p.IsRoot {
				continue
			}
			h := r.Handlers[0]
			if h.Driver == "" || side.driver == "" || side.driver == h.Driver || !side.written && h.Driver == p.Facts.Driver() {
				continue
			}
			finding := Finding{At: cmp.Or(h.Setting.At, side.at), Related: []Related{{side.at, "this is ignored"}}}
			finding.Message = fmt.Sprintf("The kubelet's %s, but %s, and the kubelet takes the runtime's driver.", side.own(), runtimeSays(r, h))
			switch {
			case h.Driver == p.Facts.Driver():
				finding.Severity, finding.At, finding.Related = Warning, side.at, []Related{{h.Setting.At, "this decides"}}
				finding.Fix, finding.Edits = fmt.Sprintf("Set cgroupDriver: %s, which is what runs.", h.Driver), side.set(h.Driver)
			default:
				if p.unseen(&finding, r, h); !side.written {
					finding.Severity = Warning
				}
				finding.ChangesBehaviour = true
				switchHandler(&finding, r, h, side.driver)
			}
			p.Report(finding)
		}
	}),
}

// own returns a clause that can follow "The kubelet's". Unlike says, it does not name who supplies a default.
func (s driverSide) own() string {
	if s.written {
		return s.says
	}
	return "cgroupDriver defaults to " + string(s.driver)
}

var driverUnsuited = Rule{
	ID: "cgroup-driver-unsuited", Title: "The cgroup driver does not suit the init system", Severity: Error,
	Fix:      "Use systemd under systemd, and cgroupfs under OpenRC, for both the kubelet and the runtime.",
	Messages: Messages{Refusals: []string{"systemd not running on this host, cannot use systemd"}, Files: runtimeFiles},
	Check: func(p *Pass) {
		if p.Facts.Init == choice.OpenRC {
			p.checkOpenRCDriver()
		}
		if p.Facts.CgroupDriver == "" && p.Facts.Init != choice.Systemd {
			return
		}
		for _, side := range p.driverSides() {
			wanted := p.Facts.Driver()
			if side.driver == "" || side.driver == wanted || side.IsLocal() && !side.written || p.Facts.Init == choice.OpenRC || slices.ContainsFunc(p.Runtimes, func(r *cri.Runtime) bool {
				return len(r.Handlers) > 0 && r.Handlers[0].Driver == wanted
			}) {
				continue
			}
			finding := Finding{At: side.at, Severity: Warning, ChangesBehaviour: true, Edits: side.set(wanted)}
			finding.Message = fmt.Sprintf("The host runs systemd, but %s, so two managers share the cgroup tree.", side.says)
			if p.Facts.CgroupDriver != "" {
				finding.Severity, finding.Message = Error, fmt.Sprintf("The cgroup driver is meant to be %s, but %s.", wanted, side.says)
			}
			finding.Fix = fmt.Sprintf("Drain the node, and switch both cgroupDriver and the runtime to %s.", wanted)
			if len(p.Runtimes) == 0 || len(p.Runtimes[0].Docs) == 0 || len(p.Runtimes[0].Handlers) == 0 || p.Runtimes[0].Handlers[0].Switch == nil {
				finding.Edits = nil
			} else {
				finding.Edits = append(finding.Edits, p.Runtimes[0].Handlers[0].Switch(wanted)...)
			}
			p.Report(finding)
		}
	},
}

func (p *Pass) checkOpenRCDriver() {
	for _, side := range p.driverSides() {
		if side.driver == choice.DriverSystemd && side.Text("cgroupDriver") == string(side.driver) {
			p.Report(Finding{
				At: side.at, Message: fmt.Sprintf("The host runs OpenRC, but %s, which needs systemd.", side.says),
				Fix: "Set cgroupDriver: cgroupfs.", Edits: side.set(choice.DriverCgroupfs),
			})
		}
	}
	p.checkReadings(func(p *Pass, r *cri.Runtime) {
		for _, h := range r.Handlers {
			if h.Driver == choice.DriverSystemd && len(r.Docs) > 0 {
				finding := Finding{At: h.Setting.At, Message: fmt.Sprintf("The host runs OpenRC, but %s, which needs systemd.", runtimeSays(r, h))}
				switchHandler(&finding, r, h, choice.DriverCgroupfs)
				p.Report(finding)
			}
		}
	})
}
