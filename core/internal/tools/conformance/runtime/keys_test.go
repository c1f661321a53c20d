//go:build conformance

package runtime_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/tools/containerd"
	"github.com/kgen-project/kgen/core/internal/tools/dockerd"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// A setting is one value at its path.
type setting struct {
	path  []string
	value any
}

func leaves(table map[string]any, path []string) (all []setting) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		below := append(slices.Clip(path), name)
		if inner, isTable := table[name].(map[string]any); !isTable {
			all = append(all, setting{below, table[name]})
		} else if !containerd.IsFreeTable(name) {
			all = append(all, leaves(inner, below)...)
		}
	}
	// One of these says nothing alone: it leads to other files, or needs other settings.
	return slices.DeleteFunc(all, func(s setting) bool {
		return slices.Contains(strings.Fields("version imports disabled_plugins required_plugins unpack_config systemd_cgroup"), s.path[len(s.path)-1]) ||
			s.path[0] == "proxy_plugins"
	})
}

// changed returns a value of the same type that is no default, so that a dump shows whether it was taken.
func changed(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case int64:
		return value + 7
	case float64:
		return value + 0.25
	case string:
		if _, err := time.ParseDuration(value); err == nil && value != "0" {
			return "77s"
		}
		return "other"
	}
	return []any{"other"}
}

// spoilt returns a setting as it is, or with one of the slips that people make.
func spoilt(random *rand.Rand, s setting) setting {
	s.path, s.value = slices.Clone(s.path), changed(s.value)
	last := len(s.path) - 1
	name := s.path[last]
	switch at := random.IntN(len(name)); random.IntN(10) {
	case 0:
		s.path[last] = name[:at] + name[at+1:] + strings.Repeat("x", max(0, 2-len(name)))
	case 1:
		s.path[last] = strings.NewReplacer("_", "-", "-", "_").Replace(name)
	case 2:
		s.path[last] = name + "s"
	case 3:
		if last > 0 && s.path[last-1] != containerd.AnyKey && (s.path[0] != "plugins" || last > 2) {
			s.path = slices.Delete(s.path, last-1, last)
		}
	case 4:
		s.value = []any{"text", true, int64(3), []any{"a"}}[random.IntN(4)]
	}
	return s
}

func wantAgreement(t *testing.T, tried int, disagreements []string) {
	t.Logf("%d of %d agree", tried-len(disagreements), tried)
	if report := strings.Join(disagreements, "\n"); len(disagreements) > max(1, tried/100) {
		t.Error(report)
	} else if report != "" {
		t.Log(report)
	}
}

func objections(t *testing.T, runtime, version, name, text string, rules ...string) (messages []string) {
	result, err := core.Check(core.Request{
		Choices: core.Choices{"kubernetes": {"1.32"}, "runtime": {runtime}, "runtime-version": {version}}, Inputs: []core.Input{{Name: name, Content: []byte(text)}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range result.Findings {
		if slices.Contains(rules, finding.Rule) {
			messages = append(messages, finding.Message)
		}
	}
	return messages
}

func TestContainerdTakesTheKeysThatKgenPasses(t *testing.T) {
	versions, count := containerd.Versions(), 60
	if harness.Full() {
		versions, count = containerd.Measured, 340
	}
	for i, version := range versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(i), 18))
			// The keys of this version, and of the one before it.
			var settings []setting
			var schemas []int64
			for _, from := range []string{version, versions[max(0, i-1)], version} {
				all, err := containerd.EveryKey(from)
				if err != nil {
					t.Fatal(err)
				}
				for _, s := range leaves(all, nil) {
					settings, schemas = append(settings, s), append(schemas, all["version"].(int64))
				}
			}
			var disagreements []string
			for range count {
				at := random.IntN(len(settings))
				if wrong := compareWithContainerd(t, version, schemas[at], spoilt(random, settings[at])); wrong != "" {
					disagreements = append(disagreements, wrong)
				}
			}
			wantAgreement(t, count, disagreements)
		})
	}
}

func compareWithContainerd(t *testing.T, version string, schema int64, s setting) string {
	last := len(s.path) - 1
	file := func(value any) string {
		return fmt.Sprintf("version = %d\n%s\n%s = %s\n", schema, strings.TrimPrefix(cri.TableName(s.path[:last]...), "[]"), edit.TOMLKey(s.path[last]), edit.InlineTOML(value))
	}
	dump := func(value any) *containerd.Dump {
		dump, err := containerd.DumpFiles(version, map[string]string{catalog.ContainerdPath: file(value)})
		if err != nil {
			t.Fatal(err)
		}
		return dump
	}
	// A key is taken if another value gives another dump.
	other := map[bool]any{true: "88s", false: changed(s.value)}[s.value == "77s" || s.value == "other"]
	if _, isList := s.value.([]any); isList {
		other = []any{"another"}
	}
	one := dump(s.value)
	isTaken := !one.Refused && !reflect.DeepEqual(ownPlugins(t, version, one), ownPlugins(t, version, dump(other)))
	said := objections(t, "containerd", version, "config.toml", file(s.value), "containerd-key-ignored", "containerd-table-ignored")
	if said = slices.DeleteFunc(said, func(message string) bool { return strings.Contains(message, "1.x takes it") }); len(said) == 0 {
		said = nil
	}
	if isTaken == (said == nil) {
		return ""
	}
	return fmt.Sprintf("%q: taken %t, refused %t; kgen says %q", file(s.value), isTaken, one.Refused, said)
}

var defaultConfigs sync.Map

// ownPlugins returns a dump without the tables of plugins that the version does not have, which it only repeats.
func ownPlugins(t *testing.T, version string, dump *containerd.Dump) map[string]any {
	text, isKnown := defaultConfigs.Load(version)
	if !isKnown {
		var err error
		if text, err = containerd.DefaultConfig(version); err != nil {
			t.Fatal(err)
		}
		defaultConfigs.Store(version, text)
	}
	plugins, _ := dump.Config["plugins"].(map[string]any)
	maps.DeleteFunc(plugins, func(name string, _ any) bool { return !strings.Contains(text.(string), name) })
	return dump.Config
}

// daemonJSON has settings as Docker's manual and public reports have them.
const daemonJSON = `{"authorization-plugins": [], "bip": "", "bridge": "", "cgroup-parent": "", "containerd": "", "data-root": "", "debug": true,
	"default-cgroupns-mode": "", "dns-opts": [], "exec-root": "", "experimental": false, "fixed-cidr": "", "fixed-cidr-v6": "", "group": "", "icc": false,
	"init": false, "init-path": "", "insecure-registries": [], "ip-forward": false, "ip-masq": false, "iptables": false, "ip6tables": false, "ipv6": false,
	"live-restore": true, "log-driver": "", "max-concurrent-downloads": 3, "max-concurrent-uploads": 5, "max-download-attempts": 5, "metrics-addr": "", "mtu": 0,
	"no-new-privileges": false, "oom-score-adjust": 0, "pidfile": "", "raw-logs": false, "seccomp-profile": "", "selinux-enabled": false, "shutdown-timeout": 15,
	"storage-driver": "", "storage-opts": [], "userland-proxy": false, "userns-remap": "", "graph": "", "log-format": "", "cdi-spec-dirs": [], "bip6": "",
	"http-proxy": "", "firewall-backend": "", "cgroup-driver": "", "disable-legacy-registry": false, "registry": "", "max-size": "", "dns-servers": []}`

func TestDockerdTakesTheKeysThatKgenPasses(t *testing.T) {
	var all map[string]any
	if err := json.Unmarshal([]byte(daemonJSON), &all); err != nil {
		t.Fatal(err)
	}
	count := map[bool]int{true: 2000, false: 60}[harness.Full()]
	random, settings, verdicts := rand.New(rand.NewPCG(1, 16)), leaves(all, nil), map[string]string{}
	for range count {
		s := settings[random.IntN(len(settings))]
		if number, isNumber := s.value.(float64); isNumber {
			s.value = int64(number)
		}
		s = spoilt(random, s)
		text := edit.RenderJSON(map[string]any{s.path[0]: s.value})
		if _, isTried := verdicts[text]; isTried {
			continue
		}
		output, isAccepted, err := dockerd.Run(text)
		if err != nil {
			t.Fatal(err)
		}
		if !isAccepted && !strings.Contains(output, "daemon") && !strings.Contains(output, "Starting up") && !strings.Contains(output, "other") {
			t.Fatalf("dockerd did not run: %s", output)
		}
		// A refusal of the value itself, such as "other" for an address, is not about the key.
		isAccepted = isAccepted || !strings.Contains(output, "don't match any") && !strings.Contains(output, "cannot unmarshal")
		said := objections(t, "docker", dockerd.Version, "daemon.json", text, "docker-setting")
		// kgen also objects to a flag's own name, whose value Docker drops.
		if verdicts[text] = ""; isAccepted != (said == nil) && !strings.Contains(fmt.Sprint(said), `". Did you mean`) {
			verdicts[text] = fmt.Sprintf("%q: dockerd says %q; kgen says %q", text, output, said)
		}
	}
	wantAgreement(t, len(verdicts), slices.DeleteFunc(slices.Sorted(maps.Values(verdicts)), func(wrong string) bool { return wrong == "" }))
}
