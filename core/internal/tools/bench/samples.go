//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kgen-project/kgen/core"
)

const (
	fleetSize   = 2000
	healthyNode = "testdata/cases/clean-kubeadm-1-34/root"
)

// samples are the paths of what is measured, all made from one healthy kubeadm node.
type samples struct {
	kubeadmFile, usualFile, largeFile string
	folders, dumps                    []string
}

func writeSamples(folder string) (samples, error) {
	s := samples{
		kubeadmFile: filepath.Join(healthyNode, "etc/kubernetes/kubeadm.yaml"),
		usualFile:   filepath.Join(healthyNode, "var/lib/kubelet/config.yaml"),
		largeFile:   filepath.Join(folder, "large.yaml"),
	}
	explained, err := core.Explain(core.Request{Root: os.DirFS(healthyNode), Choices: core.Choices{"kubernetes": {release.String()}}})
	if err != nil {
		return s, err
	}
	dump, err := json.Marshal(map[string]any{"kubeletconfig": explained.Effective})
	if err != nil {
		return s, err
	}
	for i := range fleetSize {
		node := filepath.Join(folder, fmt.Sprintf("node-%04d", i))
		s.folders, s.dumps = append(s.folders, node), append(s.dumps, node+".json")
		if err := errors.Join(os.CopyFS(node, os.DirFS(healthyNode)), os.WriteFile(node+".json", dump, 0o644)); err != nil {
			return s, err
		}
	}
	return s, writeTenTimes(s.usualFile, s.largeFile)
}

// writeTenTimes grows a kubelet file with real settings, not with comments.
func writeTenTimes(usual, large string) error {
	text, err := os.ReadFile(usual)
	if err != nil {
		return err
	}
	size := 10 * len(text)
	text = append(text, "registerWithTaints:\n"...)
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, "- key: example.com/taint-%d\n  effect: NoSchedule\n", i)
	}
	return os.WriteFile(large, text, 0o644)
}
