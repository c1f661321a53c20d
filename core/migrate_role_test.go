package core

import (
	"maps"
	"strings"
	"testing"
)

func TestTheRoleAndTheInstallerComeFromTheFiles(t *testing.T) {
	const (
		apply, joinUpgrade = "kubeadm upgrade apply", "kubeadm upgrade node"
		download, etcd     = "dl.k8s.io", "Back up etcd"
		assumed, image     = "Nothing in the files marks a control plane", "replace the node's image"
		kubeadmFile        = "etc/kubernetes/kubeadm.yaml"
		initDoc            = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"
		clusterDoc         = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
		joinDoc            = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\ndiscovery:\n  file:\n    kubeConfigPath: /a\n"
	)
	kubeadm := func(more map[string]string) map[string]string {
		files := map[string]string{
			unitPath + ".d/10-kubeadm.conf":     "[Service]\nEnvironmentFile=/var/lib/kubelet/kubeadm-flags.env\n",
			"var/lib/kubelet/kubeadm-flags.env": "KUBELET_KUBEADM_ARGS=\"\"\n",
		}
		maps.Copy(files, more)
		return files
	}
	flags := func(flags string) map[string]string {
		return map[string]string{envPath: "KUBELET_EXTRA_ARGS=\"" + flags + "\"\n"}
	}
	for name, c := range map[string]struct {
		files      map[string]string
		choice     string
		has, lacks []string
	}{
		"no sign":                 {files: kubeadm(nil), has: []string{joinUpgrade, assumed}, lacks: []string{apply, etcd}},
		"named role":              {files: kubeadm(nil), choice: "role=control-plane", has: []string{apply, etcd}, lacks: []string{assumed}},
		"manifest":                {files: kubeadm(map[string]string{"etc/kubernetes/manifests/kube-apiserver.yaml": ""}), has: []string{apply, etcd}},
		"init":                    {files: kubeadm(map[string]string{kubeadmFile: initDoc}), has: []string{apply}},
		"join":                    {files: kubeadm(map[string]string{kubeadmFile: joinDoc}), has: []string{joinUpgrade}, lacks: []string{apply, assumed}},
		"join as a control plane": {files: kubeadm(map[string]string{kubeadmFile: joinDoc + "controlPlane: {}\n"}), has: []string{apply}},
		"cluster":                 {files: kubeadm(map[string]string{kubeadmFile: clusterDoc}), has: []string{apply}},
		"join and cluster":        {files: kubeadm(map[string]string{kubeadmFile: joinDoc + "---\n" + clusterDoc}), lacks: []string{apply, assumed}},
		"join and cluster, apart": {
			files: kubeadm(map[string]string{kubeadmFile: joinDoc, "etc/kubernetes/cluster.yaml": clusterDoc}), lacks: []string{apply, assumed},
		},
		"a worker with a copy of the cluster's file": {
			files: kubeadm(map[string]string{kubeadmFile: initDoc, "etc/kubernetes/manifests/.kubelet-keep": ""}), lacks: []string{apply, assumed},
		},
		"by hand": {has: []string{download}, lacks: []string{"kubeadm upgrade"}},
		"by hand, in another folder": {
			files: map[string]string{unitPath: "[Service]\nExecStart=/usr/local/bin/kubelet --config=/" + configPath + "\n"},
			has:   []string{"install kubelet /usr/local/bin/"},
		},
		"EKS":         {files: flags("--node-labels=eks.amazonaws.com/nodegroup=a --max-pods=58"), has: []string{image}, lacks: []string{download, etcd, assumed}},
		"GKE":         {files: flags("--node-labels=cloud.google.com/gke-nodepool=a"), has: []string{image}, lacks: []string{download, etcd}},
		"AKS":         {files: flags("--node-labels=kubernetes.azure.com/agentpool=a"), has: []string{image}, lacks: []string{download, etcd}},
		"Kubespray":   {choice: "installer=kubespray", has: []string{"upgrade-cluster.yml", etcd}, lacks: []string{"kubeadm upgrade", "pkgs.k8s.io"}},
		"Cluster API": {choice: "installer=cluster-api", has: []string{"machine template"}, lacks: []string{"kubeadm upgrade", "pkgs.k8s.io"}},
	} {
		request := workingNodeWith(c.files)
		request.Choices = choicesOf(strings.Fields("from=1.32 kubernetes=1.33 " + c.choice)...)
		guide := guideOf(mustMigrate(t, request))
		for _, text := range c.has {
			if !strings.Contains(guide, text) {
				t.Errorf("%s: the guide lacks %q", name, text)
			}
		}
		for _, text := range c.lacks {
			if strings.Contains(guide, text) {
				t.Errorf("%s: the guide has %q", name, text)
			}
		}
	}
}

// Until kubeadm can patch one node's file, a flag is the only place where that node's own setting outlasts an upgrade.
func TestAFlagMovesOnlyWhenKubeadmCanKeepItsField(t *testing.T) {
	request := workingNodeWith(map[string]string{envPath: "KUBELET_EXTRA_ARGS=\"--max-pods=50 --container-runtime=remote " +
		"--container-runtime-endpoint=unix:///run/containerd/containerd.sock\"\n"})
	request.Choices = choicesOf("from=1.22", "kubernetes=1.26", "installer=kubeadm")
	result := mustMigrate(t, request)
	if len(result.Changes) != 1 || result.Changes[0].Release != "1.25" {
		t.Errorf("the changes are %v", result.Changes)
	}
	if guide := guideOf(result); strings.Contains(guide, "patch configmap") || !strings.Contains(guide, "+strategic.yaml\"\ncat >\"$patch\" <<'EOF'\nmaxPods: 50\n") {
		t.Error(guide)
	}
}

// The file may have been edited by hand to agree with the flag, and then only the flag outlasted an upgrade.
func TestThePatchHasAMovedFlagThatTheFileAgreedWith(t *testing.T) {
	request := repairing("maxPods: 50\nkubeReserved:\n  cpu: 100m\n", "--max-pods=50 --kube-reserved=cpu=100m")
	request.Choices["installer"] = []string{"kubeadm"}
	if guide := guideOf(mustMigrate(t, request)); !strings.Contains(guide, "<<'EOF'\nkubeReserved:\n  cpu: 100m\nmaxPods: 50\nEOF") {
		t.Error(guide)
	}
}
