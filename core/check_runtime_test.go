package core

import (
	"slices"
	"testing"
)

func TestCRIODropsAWrittenSystemSliceFrom133(t *testing.T) {
	const file = "[crio.runtime]\ncgroup_manager = \"cgroupfs\"\n[crio.runtime.runtimes.crun]\nmonitor_cgroup = \"system.slice\"\n"
	for release, isRefused := range map[string]bool{"1.32": true, "1.33": false} {
		findings := mustCheck(t, Request{Choices: choicesOf("kubernetes=" + release), Inputs: []Input{{Name: "crio.conf", Content: []byte(file)}}}).Findings
		if slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == "crio-conmon-cgroup" }) != isRefused {
			t.Errorf("%s:%s", release, listFindings(findings))
		}
	}
}

// Each answer is that of "containerd config dump".
func TestKeysThatContainerd2MigratesOnlySometimes(t *testing.T) {
	const (
		table     = "[plugins.\"io.containerd.grpc.v1.cri\".containerd"
		native    = "version = 2\n" + table + "]\nsnapshotter = \"native\"\n"
		schedCore = "version = 2\n[plugins.\"io.containerd.runtime.v2.task\"]\nsched_core = true\n"
	)
	for _, c := range []struct {
		version, text string
		isIgnored     bool
	}{
		{"1.7", native, false}, {"2.0", native, true}, {"2.4", native, true}, {"2.4", native + table + ".runtimes]\n", false},
		{"2.2", schedCore, false}, {"2.3", schedCore, true},
	} {
		choices := choicesOf("kubernetes=1.34", "runtime=containerd", "runtime-version="+c.version)
		findings := mustCheck(t, Request{Choices: choices, Inputs: []Input{{Name: "config.toml", Content: []byte(c.text)}}}).Findings
		if slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == "containerd-key-ignored" }) != c.isIgnored {
			t.Errorf("containerd %s, %q:%s", c.version, c.text, listFindings(findings))
		}
	}
}

func TestRegistryFilesAreCheckedAloneAndPasted(t *testing.T) {
	const (
		hosts      = "server = \"https://a.test\"\n[host.\"https://b.test\"]\ncapabilites = [\"pull\"]\n"
		registries = "[[registry]]\nprefix = \"a.test\"\nlocation = \"https://b.test\"\n"
	)
	for _, c := range []struct{ name, text, want string }{
		{"hosts.toml", hosts, "containerd-hosts-file@hosts.toml:3"}, {"paste", hosts, "containerd-hosts-file@paste:3"},
		{"etc/containerd/certs.d/a.test/hosts.toml", hosts, "containerd-hosts-file@etc/containerd/certs.d/a.test/hosts.toml:3"},
		{"registries.conf", registries, "crio-registries@registries.conf:3"}, {"paste", registries, "crio-registries@paste:3"},
	} {
		findings := mustCheck(t, Request{Choices: choicesOf("kubernetes=1.34"), Inputs: []Input{{Name: c.name, Content: []byte(c.text)}}}).Findings
		if !slices.Equal(placesOf(findings, Error, Warning), []string{c.want}) {
			t.Errorf("want only %s, got:%s", c.want, listFindings(findings))
		}
	}
}

func TestAKeyOfContainerd2IsNoSlipOn1(t *testing.T) {
	const file = "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\"]\nenable_criu = true\n"
	choices := choicesOf("kubernetes=1.34", "runtime=containerd", "runtime-version=1.7")
	findings := mustCheck(t, Request{Choices: choices, Inputs: []Input{{Name: "config.toml", Content: []byte(file)}}}).Findings
	if !slices.Contains(placesOf(findings, Info), "containerd-key-ignored@config.toml:3") || len(placesOf(findings, Error)) > 0 {
		t.Error(listFindings(findings))
	}
}

func TestALooseRegistryFileHidesNothingBesideIt(t *testing.T) {
	const config = "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\".registry]\nconfig_path = \"/etc/containerd/certs.d\"\nconfig_pth = \"x\"\n"
	for _, c := range []struct{ name, text, want string }{
		{"registries.conf", "unqualified-search-registries = [\"a.test\"]\n", "input-skipped@registries.conf:1"},
		{"etc/containerd/certs.d/a.test/host.toml", "server = \"https://a.test\"\n", "containerd-hosts-file@config.toml:1"},
	} {
		inputs := []Input{{Name: "config.toml", Content: []byte(config)}, {Name: c.name, Content: []byte(c.text)}}
		findings := mustCheck(t, Request{Choices: choicesOf("kubernetes=1.34"), Inputs: inputs}).Findings
		if places := placesOf(findings, Error, Warning); !slices.Contains(places, c.want) || !slices.Contains(places, "containerd-key-ignored@config.toml:4") {
			t.Errorf("beside %s:%s", c.name, listFindings(findings))
		}
	}
}
