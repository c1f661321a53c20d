//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
)

const (
	fleetSize   = 5000
	healthyNode = "testdata/cases/clean-kubeadm-1-34/root"
)

// clusterFile is one that every node has drifted from, since each difference is kept until the end.
const clusterFile = `kubernetes: 1.34
exact: true
pools:
  even: {max-pods: 50, nodes: ["node-*[02468]"]}
  odd: {swap: limited, nodes: ["node-*[13579]"]}
`

// samples are the paths of what is measured, all made from one healthy kubeadm node.
type samples struct {
	kubeadmFile, usualFile, largeFile string
	fewRepairs, manyRepairs           string
	clusterFile                       string
	journal, fixedStrings             string
	folders, dumps                    []string
}

func writeSamples(folder string) (samples, error) {
	s := samples{
		kubeadmFile:  filepath.Join(healthyNode, "etc/kubernetes/kubeadm.yaml"),
		usualFile:    filepath.Join(healthyNode, "var/lib/kubelet/config.yaml"),
		largeFile:    filepath.Join(folder, "large.yaml"),
		clusterFile:  filepath.Join(folder, "cluster.yaml"),
		journal:      filepath.Join(folder, "journal.log"),
		fixedStrings: filepath.Join(folder, "strings.txt"),
		fewRepairs:   filepath.Join(folder, "few-repairs"),
		manyRepairs:  filepath.Join(folder, "many-repairs"),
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
	return s, errors.Join(os.WriteFile(s.clusterFile, []byte(clusterFile), 0o644), writeTenTimes(s.usualFile, s.largeFile),
		writeJournal(s.journal), writeFixedStrings(s.fixedStrings), writeFaults(s.fewRepairs, 30), writeFaults(s.manyRepairs, 300))
}

// writeFaults writes a node with so many faults of each of three kinds: a key in the wrong case, a repeated key, and a removed flag.
func writeFaults(root string, each int) error {
	const header = fixture.KubeletHeader
	flags := "--config-dir=/etc/kubernetes/kubelet.conf.d" + strings.Repeat(" --network-plugin=cni", each)
	faults := fstest.MapFS{
		"etc/default/kubelet":                     {Data: []byte("KUBELET_EXTRA_ARGS=\"" + flags + "\"\n")},
		"etc/kubernetes/kubelet.conf.d/pods.conf": {Data: []byte(header + strings.Repeat("maxPods: 150\n", each+1))},
	}
	for i := range each {
		faults[fmt.Sprintf("etc/kubernetes/kubelet.conf.d/%03d.conf", i)] = &fstest.MapFile{Data: []byte(header + "containerLogMaxsize: 50Mi\n")}
	}
	if err := os.CopyFS(root, os.DirFS(healthyNode)); err != nil {
		return err
	}
	return errors.Join(os.Remove(filepath.Join(root, "etc/default/kubelet")), os.CopyFS(root, faults))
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
