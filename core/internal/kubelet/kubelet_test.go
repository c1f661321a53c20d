package kubelet

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

func words(line string) []source.Word {
	file := &source.File{Name: "flags", Text: line}
	var list []source.Word
	at := 0
	for text := range strings.FieldsSeq(line) {
		at += strings.Index(line[at:], text)
		list = append(list, source.Word{Text: text, Span: file.Span(at, at+len(text))})
		at += len(text)
	}
	return list
}

// document parses YAML, and gives nil for none or for text that does not parse.
func document(name, text string) *tree.Doc {
	docs, _ := parse.YAML((&source.File{Name: name, Text: text}).All())
	if len(docs) == 0 {
		return nil
	}
	return docs[0]
}

func documents(name, text string) []*tree.Doc {
	if doc := document(name, text); doc != nil {
		return []*tree.Doc{doc}
	}
	return nil
}

func TestParseArgs(t *testing.T) {
	type arg struct {
		Name, Value, Text string
		Fault             ArgFault
	}
	for line, want := range map[string][]arg{
		"--max-pods 50 --max_pods=60": {{"max-pods", "50", "--max-pods", ArgOK}, {"max-pods", "60", "--max_pods=60", ArgOK}},
		"-v 2 -v=3 -v4":               {{"v", "2", "-v", ArgOK}, {"v", "3", "-v=3", ArgOK}, {"v", "4", "-v4", ArgOK}},
		"--fail-swap-on false":        {{"fail-swap-on", "true", "--fail-swap-on", ArgOK}, {"", "false", "false", NotAFlag}},
		"--node-ip --v=2":             {{"node-ip", "--v=2", "--node-ip", ArgOK}},
		"--network-plugin cni --v=2":  {{"network-plugin", "cni", "--network-plugin", UnknownFlag}, {"v", "2", "--v=2", ArgOK}},
		"-max-pods=5":                 {{"max-pods", "5", "-max-pods=5", SingleDash}},
		"--max-pods=many --port":      {{"max-pods", "many", "--max-pods=many", BadValue}, {"port", "", "--port", MissingValue}},
		"-- --v=2":                    {{"", "--v=2", "--v=2", NotAFlag}},
	} {
		var got []arg
		for _, a := range ParseArgs(34, words(line)) {
			got = append(got, arg{a.Name, a.Value, a.Span.Text(), a.Fault})
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", line, diff)
		}
	}
}

func TestFieldValue(t *testing.T) {
	for line, want := range map[string]string{
		"--max-pods=0x10":      `16`,
		"--sync-frequency=90s": `"1m30s"`,
		"--address=":           `null`,
		"--cluster-dns=":       `[]`,
		"--cluster-dns=10.0.0.1,10.0.0.2 --cluster-dns=10.0.0.3":                   `["10.0.0.1","10.0.0.2","10.0.0.3"]`,
		"--eviction-hard=memory.available<1Gi --eviction-hard=nodefs.available<5%": `{"memory.available":"1Gi","nodefs.available":"5%"}`,
		"--feature-gates=A=1,B=false,":                                             `{"A":true,"B":false}`,
		"--manifest-url-header=a:1,b:2 --manifest-url-header=a:3":                  `{"a":["1","3"],"b":["2"]}`,
		"--register-with-taints=a:NoExecute --register-with-taints=b=c:NoSchedule": `[{"effect":"NoSchedule","key":"b","value":"c"}]`,
		"--reserved-memory=0:memory=1024Mi;1:memory=0.5G":                          `[{"limits":{"memory":"1Gi"},"numaNode":0},{"limits":{"memory":"500M"},"numaNode":1}]`,
	} {
		value, err := FieldValue(34, ParseArgs(34, words(line)))
		if got := Format(value); err != nil || got != want {
			t.Errorf("%s gives %s, %v; want %s", line, got, err, want)
		}
	}
}

// history writes a setting's sources, the winner first.
func history(setting *Setting) string {
	var parts []string
	for _, origin := range append([]Origin{setting.Origin}, setting.Beat...) {
		parts = append(parts, string(origin.Kind)+" "+Format(origin.Value))
	}
	return strings.Join(parts, " > ")
}

func TestOrigins(t *testing.T) {
	for _, test := range []struct {
		release                    catalog.Release
		config, patch, drop, flags string
		path, want                 string
	}{
		{34, "maxPods: 20", "", "maxPods: 30", "--max-pods=40", "maxPods", "flag 40 > drop-in 30 > file 20 > default 110"},
		{34, "maxPods: 0", "", "", "", "maxPods", "default 110 > file 0"},
		{34, "maxPods: 20", "", "maxPods: null", "", "maxPods", "default 110 > drop-in null > file 20"},
		{30, "maxPods: 20", "", "maxPods: null", "", "maxPods", "file 20 > default 110"},
		{34, "kubeReserved: {pid: '1'}", "", "", "--kube-reserved=cpu=1", "kubeReserved.pid", `flag null > file "1"`},
		{34, "featureGates: {A: true}", "", "", "--feature-gates=B=true", "featureGates.A", "file true"},
		{34, "evictionHard: {memory.available: 1Gi}", "", "", "", "evictionHard.memory.available", `file "1Gi" > default "100Mi"`},
		{34, "evictionHard: {memory.available: 1Gi}", "", "", "", "evictionHard.nodefs.available", `file null > default "10%"`},
		{34, "reservedSystemCPUs: 0-1\nsystemReserved: {cpu: 1m}", "", "", "", "systemReserved.cpu", `file "2" > file "1m"`},
		{34, "enforceNodeAllocatable: []", "", "maxPods: 5", "", "enforceNodeAllocatable", `default ["pods"] > file []`},
		{34, "", "", "", "--v=2", "readOnlyPort", "default 10255"},
		{34, "maxPods: 20", "maxPods: 30", "", "", "maxPods", "patch 30 > file 20 > default 110"},
		{34, "maxPods: 20", "[{op: replace, path: /maxPods, value: 30}]", "", "", "maxPods", "patch 30 > file 20 > default 110"},
		{34, "clusterDNS: [a]", "[{op: add, path: /clusterDNS/-, value: b}]", "", "", "clusterDNS", `patch ["a","b"] > file ["a"]`},
		{34, "kubeReserved: {pid: '1'}", "[{op: remove, path: /kubeReserved/pid}]", "", "", "kubeReserved.pid", `patch null > file "1"`},
	} {
		settings := Resolve(test.release, Inputs{
			Config: document("config", test.config), Patches: documents("patch", test.patch), DropIns: documents("drop-in", test.drop),
			Args: words(test.flags), WholeCommand: true,
		})
		got := "nothing"
		for _, setting := range settings.Explained() {
			if setting.Path() == test.path {
				got = history(setting)
			}
		}
		if got != test.want {
			t.Errorf("%+v gives %s", test, got)
		}
	}
}

func TestGates(t *testing.T) {
	settings := Resolve(34, Inputs{Config: document("config", "featureGates: {AllAlpha: true, QOSReserved: false, NodeSwap: false}")})
	for gate, want := range map[string]bool{"MemoryQoS": true, "QOSReserved": false, "NodeSwap": true, "TTLAfterFinished": false} {
		if got := settings.Gate(gate); got != want {
			t.Errorf("%s is %t, want %t", gate, got, want)
		}
	}
}

func TestListsParseAsCSV(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a", ]{1,8}`).Draw(t, "text")
		want, wantErr := csv.NewReader(strings.NewReader(text)).Read()
		got, err := parseList(text)
		if (err != nil) != (wantErr != nil) || err == nil && Format(got) != Format(want) {
			t.Errorf("got %v, %v; want %q, %v", got, err, want, wantErr)
		}
	})
}

func TestParseCPUSet(t *testing.T) {
	for text, want := range map[string]CPUSet{"": {}, "3": {1, 3}, "0-3,2-5,8": {7, 8}, "8,0-8191": {8192, 8191}} {
		if got, err := ParseCPUSet(text); err != nil || got != want {
			t.Errorf("%q gives %v, %v; want %v", text, got, err, want)
		}
	}
}

// FuzzResolve checks that no input breaks the merge, that every word belongs to one argument,
// and that /configz, read as a config file, has no fault.
func FuzzResolve(f *testing.F) {
	f.Add(uint8(23), "maxPods: 5\nevictionHard: {memory.available: 1Gi}", "kubeReserved: {cpu: null}", "--max-pods 7 -v2 --feature-gates=A=true")
	f.Add(uint8(12), "registerWithTaints: [{key: a}]\nlogging: {flushFrequency: 1}", "[{op: add, path: /clusterDNS/0, value: a}]", "--reserved-memory=0:memory=1Gi --seccomp-default")
	f.Add(uint8(19), "reservedMemory: [{limits: {memory: 1.5e3}}]\nclusterDNS: a,b", "MaxPods: 7\ntracing: {}", "--register-with-taints=a=b:NoSchedule -- x")
	f.Fuzz(func(t *testing.T, index uint8, config, layer, line string) {
		release := catalog.Releases()[int(index)%len(catalog.Releases())]
		in := Inputs{Config: document("config", config), Args: words(line), WholeCommand: true, ViaKubeadm: index >= 128}
		if in.DropIns = documents("layer", layer); in.ViaKubeadm {
			in.Patches, in.DropIns = in.DropIns, nil
		}
		settings := Resolve(release, in)
		taken := 0
		for _, arg := range settings.Args {
			taken += len(arg.Words)
		}
		if lost := len(in.Args) - taken; lost != 0 && (lost != 1 || !strings.Contains(line, "--")) {
			t.Errorf("%d words became %d", len(in.Args), taken)
		}
		settings.Explained()
		configz, err := json.Marshal(settings.Effective())
		if err != nil {
			t.Fatal(err)
		}
		if again := Resolve(release, Inputs{Config: document("configz", string(configz))}); len(again.Faults) > 0 {
			t.Errorf("%v is at fault in %s", again.Faults[0].Keys, configz)
		}
	})
}
