package differential

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

const agreementPage = "../../../../../docs/kubelet-agreement.md"

// unseenAtStart lists the rules whose errors a kubelet's start need not show. Only the first can also explain a refusal.
var unseenAtStart = []string{
	"kubelet-cannot-serve", "cluster-dns-address", "flag-overrides-file", "setting-ignored", "unknown-cgroup-driver", "wrong-unit",
}

// request lays an input out as a node whose service starts the kubelet as the harness did.
func request(release catalog.Release, in Input) core.Request {
	files := map[string]string{}
	args := slices.Clone(in.Flags)
	if in.Config != "" {
		files[catalog.KubeletConfigPath] = in.Config
		args = append(args, "--config="+catalog.KubeletConfigPath)
	}
	for name, text := range in.dropInFiles() {
		files[harness.DropInDir+"/"+name] = text
	}
	if len(in.DropIns) > 0 {
		args = append(args, "--config-dir="+harness.DropInDir)
	}
	namesEndpoint := func(flag string) bool {
		return strings.HasPrefix(strings.ReplaceAll(flag, "_", "-"), "--container-runtime-endpoint")
	}
	if !release.HasEndpointField() && !slices.ContainsFunc(args, namesEndpoint) {
		args = append(args, "--container-runtime-endpoint="+catalog.ContainerdEndpoint)
	}
	if release.HasDockershim() {
		args = append(args, "--container-runtime=remote")
	}
	command := "/usr/bin/kubelet --kubeconfig=/etc/kubernetes/kubelet.conf"
	for _, arg := range args {
		command += ` "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$").Replace(arg) + `"`
	}
	files["/etc/systemd/system/kubelet.service"] = "[Service]\nExecStart=" + command + "\n"
	return core.Request{Choices: core.Choices{"kubernetes": {release.String()}}, Root: fixture.Root(files)}
}

// A tally counts records, and those on which kgen and the kubelet agree.
type tally struct {
	files, refused, agreed int
	configz, sameConfigz   int
}

func (a *tally) add(b tally) {
	*a = tally{a.files + b.files, a.refused + b.refused, a.agreed + b.agreed, a.configz + b.configz, a.sameConfigz + b.sameConfigz}
}

func (a tally) row(name string) string {
	return fmt.Sprintf("| %s | %d | %d | %d (%.2f%%) | %d of %d |",
		name, a.files, a.refused, a.agreed, 100*float64(a.agreed)/float64(a.files), a.sameConfigz, a.configz)
}

func replay(t *testing.T, set Set, release catalog.Release) tally {
	records, err := set.Load(release)
	if err != nil {
		t.Fatal(err)
	}
	count := tally{files: len(records)}
	for i, record := range records {
		result, err := core.Explain(request(release, record.Input))
		if err != nil {
			t.Fatalf("%q: %v", record.Input, err)
		}
		where := fmt.Sprintf("%s/%s:%d %s", set.Name, release, i+1, strings.ReplaceAll(record.key(), escapedHeader(), ""))
		refused, ignored := record.Verdict != harness.Accepted, unseenAtStart
		if refused {
			count.refused++
			ignored = unseenAtStart[1:]
		}
		found := slices.IndexFunc(result.Findings, func(f core.Finding) bool {
			return f.Severity == core.Error && !slices.Contains(ignored, f.Rule)
		})
		switch {
		case refused == (found >= 0):
			count.agreed++
		case refused:
			t.Logf("missed: %s: %s", where, record.Reason)
		default:
			t.Logf("false alarm: %s: %s: %s", where, result.Findings[found].Rule, result.Findings[found].Message)
		}
		if record.Configz == nil {
			continue
		}
		count.configz++
		maskHeaders(record.Configz)
		if wrong := difference(record.Configz, asJSON(t, result.Effective)); len(wrong) == 0 {
			count.sameConfigz++
		} else {
			t.Errorf("explain: %s: has %v where /configz has %v", where, wrong, difference(asJSON(t, result.Effective), record.Configz))
		}
	}
	return count
}

// maskHeaders hides the values of the HTTP headers in a /configz, as explain does.
func maskHeaders(configz map[string]any) {
	if headers, has := configz["staticPodURLHeader"]; has {
		configz["staticPodURLHeader"] = source.MaskValue("staticPodURLHeader", headers)
	}
}

func asJSON(t *testing.T, value map[string]any) map[string]any {
	var decoded map[string]any
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &decoded)
	}
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

// TestKgenAgreesWithRecordedKubelets holds check to the verdicts and explain to /configz. Run it with -v
// to see each disagreement. The figures must be those in the docs, so a new disagreement fails it.
func TestKgenAgreesWithRecordedKubelets(t *testing.T) {
	page, _ := os.ReadFile(agreementPage) // Without it, each row is reported as missing.
	for _, set := range sets() {
		var total tally
		for _, release := range catalog.Releases() {
			if release.Verified() {
				total.add(replay(t, set, release))
			}
		}
		if total.agreed*100 < total.files*99 {
			t.Errorf("%s: agreement is below 99%%", set.Name)
		}
		if row := total.row(set.Name); !strings.Contains(string(page), row) {
			t.Errorf("%s lacks the row\n%s", agreementPage, row)
		}
	}
	for _, rule := range unseenAtStart {
		if !strings.Contains(string(page), "`"+rule+"`") {
			t.Errorf("%s does not list %s", agreementPage, rule)
		}
	}
}
