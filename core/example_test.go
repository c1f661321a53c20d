package core_test

import (
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/kgen-project/kgen/core"
)

func ExampleGenerate() {
	result, err := core.Generate(core.Choices{"kubernetes": {"1.34"}, "swap": {"limited"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Command)
	fmt.Println(result.Files[0].Name, "is for", result.Files[0].Path)
	// Output:
	// kgen generate --kubernetes 1.34 --runtime containerd --init systemd --swap limited
	// kubelet-config.yaml is for /var/lib/kubelet/config.yaml
}

func ExampleChoiceError() {
	_, err := core.Generate(core.Choices{"swap": {"limited"}, "cgroup": {"v1"}})
	if refusal, ok := errors.AsType[*core.ChoiceError](err); ok {
		fmt.Println(refusal.Choices)
	}
	// Output: [swap cgroup]
}

func ExampleCheck() {
	result, err := core.Check(core.Request{
		Choices: core.Choices{"kubernetes": {"1.34"}},
		Inputs:  []core.Input{{Name: "config.yaml", Content: []byte(exampleHeader + "MaxPods: 50\n")}},
	})
	if err != nil {
		log.Fatal(err)
	}
	worst := result.Findings[0]
	fmt.Println(worst.File, worst.Line, worst.Severity, worst.Rule)
	// Output: config.yaml 3 error unknown-field
}

const exampleHeader = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

// exampleNode stands for a node's file system, such as os.DirFS("/").
var exampleNode = fstest.MapFS{
	"var/lib/kubelet/config.yaml": {Data: []byte(exampleHeader + "cgroupDriver: systemd\n")},
	"etc/default/kubelet":         {Data: []byte("KUBELET_EXTRA_ARGS=--max-pods=50\n")},
}

func ExampleExplain() {
	result, err := core.Explain(core.Request{Root: exampleNode, Choices: core.Choices{"kubernetes": {"1.34"}}})
	if err != nil {
		log.Fatal(err)
	}
	origin := result.Origins["maxPods"]
	fmt.Println(origin.Value, "from a", origin.Kind, "in", origin.File)
	// Output: 50 from a flag in etc/default/kubelet
}

func ExampleMigrate() {
	result, err := core.Migrate(core.Request{Root: exampleNode, Choices: core.Choices{"from": {"1.33"}, "kubernetes": {"1.34"}}})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range result.Changes {
		fmt.Println(change.Summary)
	}
	// Output: Move --max-pods=50 to maxPods
}
