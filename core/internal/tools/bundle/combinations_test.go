package bundle

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/kubelet/config/v1beta1"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
)

// product returns a link for every combination of the choices' values.
func product(choices ...string) []string {
	links := []string{""}
	for _, choice := range choices {
		name, values, _ := strings.Cut(choice, "=")
		var longer []string
		for _, link := range links {
			for value := range strings.SplitSeq(values, ",") {
				longer = append(longer, link+"&"+name+"="+value)
			}
		}
		links = longer
	}
	return links
}

func TestEveryCombinationGeneratesOrIsRefused(t *testing.T) {
	others := product("installer=kubeadm,manual", "role=control-plane,worker", "harden=on,off", "enforce-reserved=on,off",
		"reserve=baseline,gke,eks,aks,openshift", "cpus=8", "memory=32Gi", "resolver=auto,plain", "cgroup-driver=auto,cgroupfs", "image-repository=,example.com/k8s")
	random := rand.New(rand.NewPCG(1, 1))
	generated, refused := 0, 0
	for _, r := range catalog.Between(catalog.OldestTarget, catalog.Newest) {
		for _, link := range product("kubernetes="+r.String(), "runtime=containerd,cri-o,docker", "init=systemd,openrc",
			"swap=off,node-only,limited,unlimited,workload", "cgroup=v1,v2") {
			choices, _ := core.ParseLink(link)
			result, err := core.Generate(choices)
			if refusal, ok := errors.AsType[*core.ChoiceError](err); ok && refusal.WayOut != "" && (refusal.Choices[0] == "swap" || refusal.Choices[0] == "cgroup") {
				refused++
				continue
			} else if err != nil {
				t.Fatalf("%s: %v", link, err)
			}
			generated++
			decodeAll(t, r, result)
			varied := fixture.Generate(t, link+others[random.IntN(len(others))])
			decodeAll(t, r, varied)
			checkAsTree(t, varied)
		}
	}
	t.Logf("%d generated, %d refused", generated, refused)
	if generated < refused*3/4 {
		t.Errorf("only %d generated, and %d refused", generated, refused)
	}
}

func decodeAll(t *testing.T, r catalog.Release, result *core.Result) {
	t.Helper()
	for _, file := range result.Files {
		for document := range strings.SplitSeq(file.Content, "\n---\n") {
			if file.Path != "" && strings.Contains(document, "\nkind: KubeletConfiguration\n") {
				if err := decodeStrictly(r, document); err != nil {
					t.Fatalf("%s, %s: %v", result.Link, file.Name, err)
				}
			}
		}
	}
}

func checkAsTree(t *testing.T, result *core.Result) {
	t.Helper()
	files := map[string]string{}
	for _, file := range result.Files {
		if file.Path != "" {
			files[file.Path] = file.Content
		}
	}
	checked, err := core.Check(core.Request{Choices: result.Choices, Root: fixture.Root(files)})
	if err != nil {
		t.Fatal(err)
	}
	if found := fixture.Errors(checked); found != nil {
		t.Fatalf("%s: %q", result.Link, found)
	}
}

func decodeStrictly(r catalog.Release, document string) error {
	data, err := yaml.YAMLToJSONStrict([]byte(document))
	if err != nil {
		return err
	}
	faults, err := strictjson.UnmarshalStrict(data, &v1beta1.KubeletConfiguration{})
	var settings map[string]any
	if err := errors.Join(err, errors.Join(faults...), yaml.Unmarshal(data, &settings)); err != nil {
		return err
	}
	delete(settings, "apiVersion")
	delete(settings, "kind")
	gates, _ := settings["featureGates"].(map[string]any)
	for name, on := range gates {
		if gate := r.Gate(name); gate == nil || gate.Locked || gate.Default == on {
			return fmt.Errorf("the gate %s is unknown to %s, or needless", name, r)
		}
	}
	return fits(r.Root(), settings)
}

func fits(field *catalog.Field, value any) error {
	entries, _ := value.(map[string]any)
	for key, inner := range entries {
		if field.Type != catalog.Object {
			break
		}
		if field.Field(key) == nil {
			return fmt.Errorf("the release has no field %s in %q", key, field.Path)
		}
		if err := fits(field.Field(key), inner); err != nil {
			return err
		}
	}
	return nil
}
