package core_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kgen-project/kgen/core"
)

func TestSpellingsGiveTheSameBundle(t *testing.T) {
	for standard, others := range map[string][]string{
		"kubernetes=1.34&runtime=cri-o": {"Kubernetes=v1.34.3&runtime=CRIO", "kubernetes=1.34.x&runtime=Cri_O&cgroup=2&cgroup-driver=auto&harden=off"},
		"cpus=4&memory=8Gi&max-pods=50": {"cpus=4000m&memory=8+GiB&maxPods=50", "cpus=4&memory=8388608kB&max_pods=50"},
		"swap=limited&harden=true":      {"swap=LimitedSwap&harden", "<https://example.org/kgen/#swap=LIMITED&amp;harden=yes>\r\n", `"#swap=limited&harden=1"`},
	} {
		for _, other := range others {
			if diff := cmp.Diff(generate(t, standard), generate(t, other)); diff != "" {
				t.Errorf("%s differs from %s:\n%s", other, standard, diff)
			}
		}
	}
}

func TestChoicesInJSON(t *testing.T) {
	var choices core.Choices
	if err := json.Unmarshal([]byte(`{"kubernetes": 1.30, "harden": true, "cpus": 4, "from": null, "set": "a=<b>"}`), &choices); err != nil {
		t.Fatal(err)
	}
	got, _ := (&core.Result{Choices: choices}).JSON()
	if want := `"choices":{"cpus":"4","harden":"true","kubernetes":"1.30","set":["a=<b>"]}`; !strings.Contains(strings.Join(strings.Fields(string(got)), ""), want) {
		t.Errorf("got %s", got)
	}
	if err := json.Unmarshal([]byte(`{"swap": {}}`), &choices); err == nil || !strings.Contains(err.Error(), "swap") {
		t.Errorf("an object as a value gives %v", err)
	}
}

func TestLinkGivesBackItsBundle(t *testing.T) {
	result, err := core.Generate(core.Choices{"set": {`providerID=a&b=c+d %20 #é'`, "maxPods=7"}, "pod-cidr": {"10.244.0.0/16,fd00::/56"}, "harden": {"on"}})
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(result.Link, "kubernetes=1.") {
		t.Errorf("%s does not pin the release", result.Link)
	}
	if diff := cmp.Diff(result, generate(t, result.Link)); diff != "" {
		t.Error(diff)
	}
}

// Links leave these out, so changing one would change what old links mean.
func TestDefaultsAreFrozen(t *testing.T) {
	for release, cgroup := range map[string]string{"1.17": "v1", "1.24": "v1", "1.25": "v2", "1.38": "v2"} {
		want := core.Choices{
			"kubernetes": {release}, "runtime": {"containerd"}, "init": {"systemd"}, "swap": {"off"}, "cgroup": {cgroup},
			"installer": {"kubeadm"}, "role": {"control-plane"}, "cni-bin-dir": {"/opt/cni/bin"}, "max-pods": {"110"},
			"reserve": {"baseline"}, "service-cidr": {"10.96.0.0/12"}, "cluster-domain": {"cluster.local"},
		}
		if diff := cmp.Diff(want, generate(t, "kubernetes="+release).Choices); diff != "" {
			t.Error(diff)
		}
	}
}

func TestDamagedLinkKeepsTheRest(t *testing.T) {
	choices, unread := core.ParseLink("#kubernetes=1.30&runtme=docker&swap=limted&init=openrc&init=systemd&&set=a%3&memory")
	if diff := cmp.Diff(core.Choices{"kubernetes": {"1.30"}, "init": {"openrc"}}, choices); diff != "" {
		t.Error(diff)
	}
	want := []string{`Did you mean "runtime"?`, `Did you mean "limited"?`, "given twice", "set=a%3", "memory"}
	if len(unread) != len(want) {
		t.Fatalf("got %v", unread)
	}
	for i, problem := range unread {
		mustContain(t, problem.Error(), want[i])
	}
}

func TestOptionsAreUnavailableOnlyWhereGenerateRefuses(t *testing.T) {
	disabled := 0
	for _, link := range []string{"kubernetes=1.17", "kubernetes=1.23&init=openrc", "kubernetes=1.30&cgroup=v1&reserve=none", "kubernetes=1.38"} {
		for _, info := range core.DescribeChoices(parse(t, link)) {
			if !slices.Contains([]string{"swap", "cgroup", "cgroup-driver", "resolver", "runtime"}, info.Name) {
				continue
			}
			for _, option := range info.Options {
				choices := parse(t, link)
				choices[info.Name] = []string{option.Value}
				if _, err := core.Generate(choices); (err != nil) != (option.Unavailable != "") {
					t.Errorf("%s with %s=%s: unavailable is %q, and Generate says %v", link, info.Name, option.Value, option.Unavailable, err)
				} else if err != nil {
					disabled++
				}
			}
		}
	}
	if disabled == 0 {
		t.Error("no option is unavailable")
	}
}

func TestEveryReleaseStaysAvailable(t *testing.T) {
	for _, option := range core.DescribeChoices(parse(t, "kubernetes=1.29&swap=unlimited&from=1.28"))[0].Options {
		if option.Unavailable != "" {
			t.Errorf("%s: %s", option.Value, option.Unavailable)
		}
	}
}
