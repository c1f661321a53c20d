package core_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core"
)

// installerFile decodes one file of a bundle, and returns the bundle too.
func installerFile(t *testing.T, link, name string, into any) []core.File {
	t.Helper()
	result := generate(t, link)
	for _, file := range result.Files {
		if file.Name == name {
			if err := yaml.UnmarshalStrict([]byte(file.Content), into); err != nil {
				t.Fatalf("%s: %v\n%s", link, err, file.Content)
			}
			return result.Files
		}
	}
	t.Fatalf("%s gives no %s", link, name)
	return nil
}

func TestKubesprayVariables(t *testing.T) {
	// A nil is a variable that must be left out.
	for link, want := range map[string]map[string]any{
		"": {
			"container_manager": "containerd", "containerd_use_systemd_cgroup": true, "kubelet_cgroup_driver": "systemd",
			"kubelet_fail_swap_on": true, "kube_memory_reserved": "256Mi", "system_memory_reserved": "0",
			"kube_reserved": false, "system_reserved": false, "kubelet_config_extra_args": nil, "kube_service_addresses": nil,
		},
		"runtime=cri-o&cgroup-driver=cgroupfs": {"container_manager": "crio", "crio_cgroup_manager": "cgroupfs", "kubelet_cgroup_driver": "cgroupfs"},
		"runtime=docker&max-pods=50":           {"container_manager": "docker", "docker_cgroup_driver": "systemd", "kubelet_max_pods": 50.0},
		"swap=node-only":                       {"kubelet_fail_swap_on": false, "kubelet_swap_behavior": "NoSwap"},
		"swap=node-only&kubernetes=1.29":       {"kubelet_swap_behavior": `""`},
		"swap=limited&kubernetes=1.29":         {"kubelet_swap_behavior": "LimitedSwap", "kubelet_feature_gates": []any{"NodeSwap=true"}},
		"cgroup=v1":                            {"kubelet_fail_cgroup_v1": false},
		"enforce-reserved=true": {
			"kube_reserved": true, "system_reserved": false, "kubelet_enforce_node_allocatable": "pods,kube-reserved", "kube_pid_reserved": "10000",
		},
		"reserve=none": {"kube_cpu_reserved": "0", "kube_memory_reserved": "0"},
		"set=kubeReservedCgroup=/a.slice&set=registryPullQPS=0": {
			"kube_reserved": false, "kubelet_config_extra_args": map[string]any{"kubeReservedCgroup": "/a.slice", "registryPullQPS": 0.0},
		},
		"set=shutdownGracePeriod=10s": {"kubelet_shutdown_grace_period": "10s", "kubelet_shutdown_grace_period_critical_pods": "0s"},
		"service-cidr=10.9.0.0/16,fd00::/112": {
			"ipv4_stack": true, "ipv6_stack": true, "kube_service_addresses": "10.9.0.0/16", "kube_service_addresses_ipv6": "fd00::/112",
		},
	} {
		var got map[string]any
		installerFile(t, "installer=kubespray&"+link, "kubespray-vars.yaml", &got)
		for name, value := range want {
			if diff := cmp.Diff(value, got[name]); diff != "" {
				t.Errorf("%s: %s\n%s", link, name, diff)
			}
		}
	}
}

func TestInstallersRefuseWhatTheyCannotExpress(t *testing.T) {
	for link, want := range map[string]string{
		"installer=kubespray&init=openrc":                               "OpenRC",
		"installer=kubespray&kubernetes=1.28":                           "Kubespray 2.27",
		"installer=kubespray&cni-bin-dir=/usr/lib/cni":                  "/opt/cni/bin",
		"installer=kubespray&runtime-version=2.1":                       "containerd_version",
		"installer=kubespray&service-cidr=fd00::/112,10.9.0.0/16":       "IPv4 first",
		"installer=kubespray&set=clusterDNS=10.0.0.1":                   "dns_mode",
		"installer=kubespray&set=authentication.anonymous.enabled=true": "webhook",
		"installer=kubespray&cgroup-driver=cgroupfs&set=cgroupRoot=/a":  "overwrites cgroupRoot",
		"installer=kubespray&set=providerID={{lookup('pipe','id')}}":    "template",
		"installer=kubespray&set=resolvConf=/a\"b":                      "cannot carry",
		"installer=cluster-api&init=openrc":                             "OpenRC",
		"installer=cluster-api&kubernetes=1.24":                         "before 1.25",
		"installer=cluster-api&cloud-init=true":                         "cloud-init",
		"installer=cluster-api&set=providerID={{ds}}":                   "template",
	} {
		_, err := core.Generate(parse(t, link))
		if refusal, ok := errors.AsType[*core.ChoiceError](err); !ok || refusal.WayOut == "" || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal with %q", link, err, want)
		}
	}
}

func TestInstallersEarnNoWarning(t *testing.T) {
	for _, installer := range []string{"kubespray", "cluster-api"} {
		for _, runtime := range []string{"containerd", "cri-o", "docker"} {
			for _, finding := range generate(t, "installer="+installer+"&runtime="+runtime).Findings {
				if finding.Severity != core.Info {
					t.Errorf("%s with %s: %+v", installer, runtime, finding)
				}
			}
		}
	}
}

func TestWorkerTemplateIsNamedAfterItsContent(t *testing.T) {
	name := func(link string) any {
		var manifest map[string]any
		installerFile(t, "installer=cluster-api&role=worker&"+link, "cluster-api.yaml", &manifest)
		return manifest["metadata"].(map[string]any)["name"]
	}
	if name("") == name("max-pods=50") || name("") != name("from=1.35") {
		t.Error("the name must change with the settings, and only with them")
	}
}

func TestCloudConfigHoldsTheBundle(t *testing.T) {
	for _, link := range []string{
		"", "installer=manual&enforce-reserved=true", "init=openrc&installer=manual&runtime=docker", "runtime=cri-o&role=worker&kubernetes=1.20",
		`set=providerID="a\nb: 'c' %23 $(d) é"`,
	} {
		var config struct {
			Bootcmd, Runcmd []any
			Files           []struct{ Path, Owner, Permissions, Content string } `json:"write_files"`
		}
		want, got := map[string]string{}, map[string]string{}
		for _, file := range installerFile(t, "cloud-init=true&"+link, "cloud-config.yaml", &config) {
			content := map[bool]string{false: "0644", true: "0755"}[file.Executable] + file.Content
			switch {
			case file.Apply == "merge":
				want["/var/lib/kgen/"+file.Name] = content
			case file.Apply == "create" && file.Path != "":
				want[file.Path] = content
			}
		}
		for _, file := range config.Files {
			got[file.Path] = file.Permissions + file.Content
		}
		if diff := cmp.Diff(want, got); diff != "" || len(got) < 4 {
			t.Errorf("%s: %s", link, diff)
		}
	}
}
