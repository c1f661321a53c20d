package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/tree"
)

var managerState = Rule{
	ID: "manager-state", Title: "The CPU or memory manager's state file is from other settings", Severity: Error,
	Fix: "Drain the node, stop the kubelet, delete cpu_manager_state or memory_manager_state in /var/lib/kubelet, and start it.",
	Messages: Messages{
		Refusals: []string{
			"could not restore state from checkpoint", "are present in defaultCpuSet", "doesn't match with CPUs in state", "the expected machine state is different from the real one",
		},
		Files: "the kubelet's config file, and those two",
	},
	Check: eachActive(func(p *Pass, k *node.Kubelet) {
		report := func(state *tree.Doc, key, field, problem string) {
			file := cmp.Or(state.Span.File.Path, state.Span.File.Name)
			p.Report(Finding{
				At: state.Root.Get(key).Span, Related: []Related{{k.Anchor(field), field + " is set here"}}, Fatal: true,
				Message: path.Base(file) + " " + problem + ", so the kubelet exits.",
				Fix:     "Drain the node, stop the kubelet, run rm " + quote.Shell(file) + ", and start it.",
			})
		}
		differs := func(state *tree.Doc, field string) bool {
			if state == nil || !knows(k, field) || k.Text(field) == "" {
				return false
			}
			policy := state.Root.Get("policyName").Text()
			if policy == "" || policy == k.Text(field) {
				return false
			}
			report(state, "policyName", field, fmt.Sprintf("was written under the policy %s, and %s is %s now", brief(policy), field, brief(k.Text(field))))
			return true
		}
		differs(k.MemoryState, "memoryManagerPolicy")
		if differs(k.CPUState, "cpuManagerPolicy") || k.CPUState == nil || k.Text("cpuManagerPolicy") != "static" {
			return
		}
		// The reserved CPUs must be among the shared ones, or with the strict option outside them.
		list := k.CPUState.Root.Get("defaultCpuSet").Text()
		shared, _ := kubelet.ParseCPUSet(list)
		reserved, _ := kubelet.ParseCPUSet(k.Text("reservedSystemCPUs"))
		together, err := kubelet.ParseCPUSet(list + "," + k.Text("reservedSystemCPUs"))
		if strict := k.Entry("cpuManagerPolicyOptions", "strict-cpu-reservation"); strict != nil && strict.Text() == "true" {
			shared.Count += reserved.Count
		}
		if err == nil && together.Count != shared.Count {
			report(k.CPUState, "defaultCpuSet", "reservedSystemCPUs", "was written for other reserved CPUs than "+brief(k.Text("reservedSystemCPUs")))
		}
	}),
}

var servingCertificate = Rule{
	ID: "serving-certificate", Title: "The kubelet's serving certificate was never issued", Severity: Warning,
	Fix:      "Approve the request with kubectl certificate approve, and install an approver for the renewals. Or set serverTLSBootstrap: false.",
	Messages: Messages{Failures: []string{"no serving certificate available for the kubelet"}},
	Check: eachActive(func(p *Pass, k *node.Kubelet) {
		if !k.Bool("serverTLSBootstrap") || k.Text("tlsCertFile") != "" {
			return
		}
		// Only the files' names are read. A client certificate shows that the kubelet has run, and that a copy has the folder.
		dir := cmp.Or(k.Flag("cert-dir").Text(), catalog.KubeletCertDir)
		if names := p.Names(dir); slices.Contains(names, "kubelet-client-current.pem") && !slices.Contains(names, "kubelet-server-current.pem") {
			p.Report(Finding{
				At:      k.Anchor("serverTLSBootstrap"),
				Message: "serverTLSBootstrap is on, and " + brief(dir) + " has no kubelet-server-current.pem. Until its request is approved, kubectl logs and exec fail.",
			})
		}
	}),
}

var kubeletFileMissing = Rule{
	ID: "kubelet-file-missing", Title: "A file that the kubelet's settings name does not exist", Severity: Error,
	Fix: "Put the file there, or correct the path.",
	Messages: Messages{
		Refusals: []string{"unable to load client CA file {name}", "invalid kubeconfig: stat {name}"},
		Failures: []string{`sandbox config for pod" err="open {name}`, "Failed to create pod sandbox: open {name}"},
	},
	Check: eachActive(func(p *Pass, k *node.Kubelet) {
		// A copy of a node is often made without its certificates.
		for _, field := range []string{"authentication.x509.clientCAFile", "tlsCertFile", "tlsPrivateKeyFile", "resolvConf"} {
			name := k.Text(field)
			if p.Facts.Live && !p.Facts.ChoicesAreMet && k.Plan == nil && k.Setting(field).Written() && path.IsAbs(name) && !strings.HasPrefix(name, "/run/systemd/resolve/") && !p.Exists(name) {
				p.Report(Finding{At: k.Anchor(field), Message: field + " is " + brief(name) + ", which does not exist.", Fatal: field != "resolvConf"})
			}
		}
	}),
}
