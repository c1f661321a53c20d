package core

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

const (
	apiServerManifest = "etc/kubernetes/manifests/kube-apiserver.yaml"
	clusterHeader     = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
)

// apiServerPod has its first argument on line 11.
func apiServerPod(version string, args ...string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata:\n  name: kube-apiserver\n  labels: {tier: control-plane}\nspec:\n  containers:\n" +
		"  - image: registry.k8s.io/kube-apiserver:v" + version + "\n    command:\n    - " +
		strings.Join(append([]string{"kube-apiserver"}, args...), "\n    - ") + "\n"
}

func apiServerArgs(pairs ...string) string {
	text := clusterHeader + "apiServer:\n  extraArgs:\n"
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		text += fmt.Sprintf("  - name: %s\n    value: %q\n", name, value)
	}
	return text
}

func argumentFindings(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		return !strings.HasPrefix(f.Rule, "control-plane-") && f.Rule != "admission-plugin"
	})
}

func TestCheckReadsArgumentsWhereverTheyAre(t *testing.T) {
	const container = "kind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - "
	for _, c := range []struct{ name, release, text, want string }{
		{"v1alpha2", "1.11", "apiVersion: kubeadm.k8s.io/v1alpha2\nkind: MasterConfiguration\n" +
			"schedulerExtraArgs: {profilng: \"false\"}\n", "Did you mean --profiling?"},
		{"Cluster API's map", "1.34", "kind: KubeadmControlPlane\nspec:\n  kubeadmConfigSpec:\n    clusterConfiguration:\n      apiServer:\n" +
			"        extraArgs: {cloud-provider: external, event-ttl: \"${TTL}\"}\n", "removed in 1.33"},
		{"Cluster API's list", "1.34", "kind: KubeadmControlPlane\nspec:\n  kubeadmConfigSpec:\n    clusterConfiguration:\n      scheduler:\n" +
			"        extraArgs: [{name: port, value: \"0\"}]\n", "removed in 1.24"},
		{"the ConfigMap", "1.34", "kind: ConfigMap\ndata:\n  ClusterConfiguration: |\n    " +
			strings.ReplaceAll(apiServerArgs("insecure-port=0"), "\n", "\n    "), "removed in 1.24"},
		{"dashes in a name", "1.34", apiServerArgs("--event-ttl=1h"), "kubeadm adds the dashes"},
		{"another program's flag", "1.34", apiServerArgs("cluster-cidr=10.0.0.0/16"), "Give it to kube-controller-manager"},
		{"a flag that is too new", "1.31", apiServerArgs("requestheader-uid-headers=x"), "until the control plane runs 1.32"},
		{"a slip, without a binary", "1.37", apiServerArgs("audit-log-maxag=3"), "error control-plane-flag"},
		{"a stranger, without a binary", "1.37", apiServerArgs("some-new-thing=3"), "warning control-plane-flag"},
		{"a flag of the next binary", "1.28", apiServerPod("1.28.0", "--peer-ca-file=/a"), "warning control-plane-flag"},
		{"a wrapper", "1.34", container + "image: r/kube-scheduler:v1.34.0\n    command: [/go-runner]\n" +
			"    args: [--log-file=/l, /usr/local/bin/kube-scheduler, --v, \"2\", --port, \"0\"]\n", "--port"},
		{"an image ahead of the kubelet", "1.32", apiServerPod("1.33.0", "--cloud-provider=external"), "removed in 1.33"},
		{"the image's release", "", apiServerPod("1.32.0", "--cloud-provider=external"), ""},
		{"kubeadm's own flag", "1.24", apiServerPod("1.20.0", "--insecure-port=0"), ""},
		{"a variable", "1.34", apiServerPod("1.34.0", "--bind-address=$(POD_IP)"), ""},
		{"a gate set twice", "1.34", apiServerPod("1.34.0", "--feature-gates=NodeSwap=false", "--feature-gates=NodeSwap=true"), ""},
		{"a gate with its component", "1.34", apiServerPod("1.34.0", "--feature-gates=kube:ImageVolume=true"), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			request := Request{Inputs: []Input{{"input.yaml", []byte(c.text)}}}
			if c.release != "" {
				request.Choices = choicesOf("kubernetes=" + c.release)
			}
			found := argumentFindings(mustCheck(t, request).Findings)
			if len(found) != min(len(c.want), 1) || !strings.Contains(listFindings(found), c.want) {
				t.Errorf("want %q, got:%s", c.want, listFindings(found))
			}
		})
	}
}

func TestCheckFindsCopiesAmongTheStaticPods(t *testing.T) {
	pod, etcd := apiServerPod("1.34.0"), "kind: Pod\nmetadata: {name: etcd}\n"
	result := mustCheck(t, Request{Root: rootOfTexts(map[string]string{
		"var/lib/kubelet/config.yaml":       kubeletHeader + "staticPodPath: /srv/pods\n",
		"srv/pods/kube-apiserver.yaml":      pod,
		"srv/pods/kube-apiserver.yaml.bak":  apiServerPod("1.23.0", "--insecure-port=0"),
		"srv/pods/kube-apiserver.yaml~":     pod,
		"srv/pods/.kube-apiserver.yaml.swp": apiServerPod("1.33.0"),
		"srv/pods/old/kube-apiserver.yaml":  apiServerPod("1.33.0"),
		"srv/pods/etcd.yaml":                etcd,
		"srv/pods/etcd-2.yaml":              etcd + "spec: {}\n",
		"srv/pods/proxy.yaml.off":           "kind: Pod\nmetadata: {name: proxy}\n",
		apiServerManifest:                   apiServerPod("1.34.0", "--not-read"),
	})})
	want := []string{
		"static-pod-copy@srv/pods/etcd-2.yaml:1", "static-pod-copy@srv/pods/kube-apiserver.yaml.bak:1",
		"static-pod-copy@srv/pods/kube-apiserver.yaml~:1", "static-pod-copy@srv/pods/proxy.yaml.off:1",
	}
	found := slices.DeleteFunc(result.Findings, func(f Finding) bool { return f.Severity != Error && f.Rule != "static-pod-copy" })
	if !slices.Equal(placesOf(found, Error), want[:2]) || !slices.Equal(placesOf(found, Warning), want[2:]) {
		t.Errorf("want the errors %v and the warnings %v, got:%s", want[:2], want[2:], listFindings(found))
	}
}

func TestTheManifestsServiceRangeOutweighsAKubeadmFile(t *testing.T) {
	result := mustCheck(t, Request{Root: rootOfTexts(map[string]string{
		"var/lib/kubelet/config.yaml": kubeletHeader + "clusterDNS: [10.96.0.10]\n",
		"etc/kubernetes/kubeadm.yaml": clusterHeader + "networking: {serviceSubnet: 172.20.0.0/16}\n",
		apiServerManifest:             apiServerPod("1.34.0", "--service-cluster-ip-range=10.96.0.0/12"),
	})})
	if errors := placesOf(result.Findings, Error); errors != nil {
		t.Errorf("got:%s", listFindings(result.Findings))
	}
}

func TestGenerateRefusesAnArgumentThatStopsTheControlPlane(t *testing.T) {
	const key = "set-kubeadm=ClusterConfiguration.apiServer.extraArgs."
	generate := func(arg string) error {
		_, err := Generate(choicesOf("kubernetes=1.34", "role=control-plane", key+arg))
		return err
	}
	if err := generate("audit-log-maxage=30"); err != nil {
		t.Error(err)
	}
	if err := generate("cloud-provider=external"); err == nil || !strings.Contains(err.Error(), "removed in 1.33") {
		t.Errorf("got %v", err)
	}
}

func TestMigrateRepairsArguments(t *testing.T) {
	const shared = clusterHeader + "apiServer:\n  extraArgs: &both\n  - {name: cloud-provider, value: external}\n  - {name: v, value: \"2\"}\n" +
		"controllerManager:\n  extraArgs: *both\n"
	for _, c := range []struct {
		name, from, to, before, after string
		fix                           []string
	}{
		{name: "several of one list", from: "1.34", to: "1.34",
			before: apiServerArgs("port=0", "v=2", "target-ram-mb=1", "feature-gates=CSIMigration=true,ImageVolume=true,TTLAfterFinished=true", "log-dir=/l"),
			after:  apiServerArgs("v=2", "feature-gates=ImageVolume=true")},
		{name: "the successor is there", from: "1.34", to: "1.34",
			before: apiServerArgs("service-account-api-audiences=a", "api-audiences=b"), after: apiServerArgs("api-audiences=b")},
		{name: "a slip", from: "1.34", to: "1.34", before: apiServerArgs("event-tll=1h"), after: apiServerArgs("event-ttl=1h")},
		{name: "a slip that opens the server", from: "1.34", to: "1.34", before: apiServerArgs("anonymous-auht=true")},
		{name: "passwords", from: "1.34", to: "1.34", before: apiServerArgs("basic-auth-file=/p", "v=2")},
		{name: "passwords, when asked", from: "1.34", to: "1.34", fix: []string{"control-plane-flag"},
			before: apiServerArgs("basic-auth-file=/p", "v=2"), after: apiServerArgs("v=2")},
		{name: "a plugin that was off", from: "1.34", to: "1.34",
			before: apiServerArgs("disable-admission-plugins=PodSecurityPolicy,AlwaysDeny"), after: apiServerArgs("disable-admission-plugins=AlwaysDeny")},
		{name: "a list that an alias shares", from: "1.32", to: "1.33", before: shared},
		{name: "a manifest that is down", from: "1.34", to: "1.34",
			before: apiServerPod("1.34.0", "--cloud-provider", "external", "--v=2 # loud", "--experimental-encryption-provider-config=/e"),
			after:  apiServerPod("1.34.0", "--v=2 # loud", `"--encryption-provider-config=/e"`)},
		{name: "a manifest that runs", from: "1.19", to: "1.24", before: apiServerPod("1.19.0", "--target-ram-mb=1")},
		{name: "a manifest of no known release", from: "1.34", to: "1.34", before: apiServerPod("latest", "--cloud-provider=external")},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := mustMigrate(t, Request{Choices: choicesOf("from="+c.from, "kubernetes="+c.to), Fix: c.fix, Inputs: []Input{{"input.yaml", []byte(c.before)}}})
			want, isLeft := c.after, c.after == ""
			if isLeft {
				want = c.before
			}
			if diff := cmp.Diff(want, result.Files[0].Content); diff != "" {
				t.Error(diff)
			}
			if left := argumentFindings(result.Findings); len(left) > 0 != isLeft {
				t.Errorf("findings:%s", listFindings(left))
			}
		})
	}
}

func TestMigrateTakesAControlPlaneThroughEachRemoval(t *testing.T) {
	content, err := os.ReadFile("../testdata/control-plane/leaving-docker.txtar")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, file := range txtar.Parse(content).Files {
		texts[file.Name] = string(file.Data)
	}
	root := rootOfTexts(texts)
	result := mustMigrate(t, Request{Root: root, Choices: choicesOf("from=1.23", "kubernetes=1.34", "runtime=containerd")})
	var changes []string
	for _, change := range result.Changes {
		if strings.HasPrefix(change.Rule, "control-plane-") {
			changes = append(changes, fmt.Sprint(change.Release, " ", strings.Trim(strings.Fields(change.Summary)[1], ".,")))
		}
	}
	want := []string{
		"1.24 --insecure-port", "1.24 --port", "1.24 RemoveSelfLink", "1.25 --experimental-cluster-signing-duration", "1.25 TTLAfterFinished",
		"1.27 --pod-eviction-timeout",
	}
	if diff := cmp.Diff(want, slices.Sorted(slices.Values(changes))); diff != "" {
		t.Error(diff)
	}
	if textsOf(migratedRoot(root, result))[apiServerManifest] != texts[apiServerManifest] {
		t.Error("the manifest of a running API server was edited")
	}
	left := placesOf(argumentFindings(result.Findings), Error)
	if len(left) != 5 || left[0] != "admission-plugin@etc/kubernetes/kubeadm-config.yaml:13" {
		t.Errorf("want PodSecurityPolicy, and the manifest's four faults, got %v", left)
	}
	rest := guideOf(result)
	for _, next := range []string{
		"Decide these first", "PodSecurityPolicy", "arguments for 1.24", "configmap kubeadm-config", "--insecure-port", "Upgrade to 1.24",
		"APIs that 1.25 no longer serves", "batch/v1beta1", `removed_release="1.25"`, "arguments for 1.25", "PodSecurityPolicy", "Upgrade to 1.25",
	} {
		var isThere bool
		if _, rest, isThere = strings.Cut(rest, next); !isThere {
			t.Fatalf("the guide lacks %q at its place", next)
		}
	}
}

func TestOnlyAControlPlanesGuideNamesUnservedAPIs(t *testing.T) {
	for role, want := range map[string]bool{"control-plane": true, "worker": false} {
		result, err := Generate(choicesOf("from=1.31", "kubernetes=1.32", "role="+role))
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(guideOf(result), "flowcontrol.apiserver.k8s.io/v1beta3") != want {
			t.Errorf("%s: want %t", role, want)
		}
	}
}
