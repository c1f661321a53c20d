// Package kubeadm holds kgen's check of kubeadm's documents to the verdicts of real kubeadms.
package kubeadm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// A Case is a valid file with some changes. Each is "Kind.path=YAML", and all are for one command.
type Case struct {
	API     catalog.KubeadmAPI
	Changes []string
}

func (c Case) String() string { return string(c.API) + " " + strings.Join(c.Changes, " & ") }

// command returns the kind of document that decides which command reads a change or a path.
func command(change string) string {
	kind, _, _ := strings.Cut(change, ".")
	return strings.Replace(kind, "Cluster", "Init", 1)
}

// File returns the text that kubeadm and kgen are given.
func (c Case) File(release catalog.Release) string {
	valid := map[string][]string{
		"Init": {"Init.nodeRegistration.criSocket=unix:///run/containerd/containerd.sock", "Cluster.kubernetesVersion=v" + release.String() + ".0"},
		"Join": {
			"Join.nodeRegistration.criSocket=unix:///run/containerd/containerd.sock", "Join.discovery.bootstrapToken.token=abcdef.0123456789abcdef",
			"Join.discovery.bootstrapToken.apiServerEndpoint=192.0.2.10:6443",
			"Join.discovery.bootstrapToken.caCertHashes=[sha256:" + strings.Repeat("a", 64) + "]",
		},
	}
	var file branch
	for _, change := range slices.Concat(valid[command(c.Changes[0])], c.Changes) {
		path, value, _ := strings.Cut(change, "=")
		file.set(strings.Split(path, "."), value)
	}
	var documents []string
	for _, document := range file.below {
		documents = append(documents, "apiVersion: "+c.API.APIVersion()+"\nkind: "+document.key+"Configuration\n"+document.block(""))
	}
	return strings.Join(documents, "---\n")
}

// A branch is a key with a value in YAML, or with keys below it. The key "0" is a list's only item.
type branch struct {
	key, value string
	below      []*branch
}

func (b *branch) set(keys []string, value string) {
	if len(keys) == 0 {
		b.value, b.below = value, nil
		return
	}
	at := slices.IndexFunc(b.below, func(other *branch) bool { return other.key == keys[0] })
	if at < 0 {
		at, b.below = len(b.below), append(b.below, &branch{key: keys[0]})
	}
	b.below[at].set(keys[1:], value)
}

func (b *branch) block(indent string) string {
	var text strings.Builder
	for _, child := range b.below {
		text.WriteString(indent + cmp.Or(map[string]string{"0": "-"}[child.key], child.key+":"))
		if child.below == nil {
			text.WriteString(" " + child.value)
		}
		text.WriteString("\n" + child.block(indent+"  "))
	}
	return text.String()
}
