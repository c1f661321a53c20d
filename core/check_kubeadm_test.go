package core

import (
	"slices"
	"strings"
	"testing"
)

func TestARepairedKubeadmCaseEarnsNoFinding(t *testing.T) {
	repaired := []string{"advertise-address-placeholder", "apiserver-file-not-mounted", "pod-subnet-overlaps-services"}
	cases := slices.DeleteFunc(readNodeCases(t), func(c nodeCase) bool { return !slices.Contains(repaired, c.Name) || len(c.Fixed) == 0 })
	if len(cases) != len(repaired) {
		t.Fatalf("found %d of the cases", len(cases))
	}
	for _, c := range cases {
		findings := mustCheck(t, Request{Choices: c.choices(), Root: c.Fixed}).Findings
		if slices.ContainsFunc(findings, func(f Finding) bool { return isErrorFinding(f) || strings.Contains(f.Message, c.Mentions[0]) }) {
			t.Errorf("%s:%s", c.Name, listFindings(findings))
		}
	}
}

// The recorded verdicts say whether there is an error. These cases say where, how bad and in what words, and cover what kubeadm's start does not show.
func TestFindingsInKubeadmValues(t *testing.T) {
	const (
		initial = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"
		cluster = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
		join    = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\n"
		policy  = "apiServer:\n  extraArgs:\n  - {name: audit-policy-file, value: /etc/audit/policy.yaml}\n"
		pods    = "networking:\n  podSubnet: 10.244.0.0/24\n"
		capi    = "apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\nkind: KubeadmConfig\nspec:\n  joinConfiguration:\n    nodeRegistration:\n"
	)
	for _, c := range []struct {
		text     string
		severity Severity
		line     int
		words    string
	}{
		{cluster + "apiServer:\n  certSANs:\n  - LB.example.test\n  - lb:6443\n", Error, 6, `has "lb:6443"`},
		{cluster + "apiServer:\n  certSANs:\n  -\n", Error, 5, `has ""`},
		{cluster + "kubernetesVersion: v1.34\n", Error, 3, "v1.34.0"},
		{cluster + "kubernetesVersion: stable-1.34\n", "", 0, ""},
		{cluster + "kubernetesVersion: ci/latest\n", "", 0, ""},
		{initial + "skipPhases: [kube-proxy]\n", Error, 3, "Write addon/kube-proxy."},
		{initial + "bootstrapTokens:\n- token: abcde.0123456789abcdef\n", Error, 4, "has the wrong form"},
		{initial + "localAPIEndpoint:\n  advertiseAddress: 127.0.0.1\n", Warning, 4, "loopback"},
		{initial + "nodeRegistration:\n  taints:\n  - {key: a, effect: noSchedule}\n", Warning, 5, "NoExecute"},
		{join, Error, 2, "neither bootstrapToken nor file"},
		{join + "discovery:\n  bootstrapToken:\n    token: $TOKEN\n    apiServerEndpoint: ${API}\n    caCertHashes: [abc]\n", Error, 7, "sha256:"},
		{cluster + pods, Warning, 4, "room for one node"},
		{cluster + pods + "controllerManager:\n  extraArgs:\n  - {name: node-cidr-mask-size, value: \"28\"}\n", "", 0, ""},
		{cluster + pods + "controllerManager:\n  extraArgs:\n  - {name: allocate-node-cidrs, value: \"false\"}\n", "", 0, ""},
		{cluster + policy, Error, 5, "Add /etc/audit to apiServer.extraVolumes"},
		{cluster + policy + "  extraVolumes:\n  - {name: a, hostPath: /etc/audit, mountPath: /etc/aud}\n", Error, 5, "no volume"},
		{cluster + policy + "  extraVolumes:\n  - {name: a, hostPath: /srv, mountPath: /etc/audit/}\n", "", 0, ""},
		{cluster + policy + "  extraVolumes:\n  - {name: a, hostPath: /srv, mountPath: /etc/audit, pathType: Dir}\n", Warning, 7, "DirectoryOrCreate"},
		{cluster + policy + "certificatesDir: /etc/audit\n", "", 0, ""},
		{cluster + policy + "---\n" + initial + "patches:\n  directory: /etc/patches\n", Warning, 5, "unless a patch"},
		{cluster + "apiServer:\n  extraArgs:\n  - {name: audit-log-path, value: /var/log/audit.log}\n", Warning, 5, "lost"},
		{cluster + "etcd:\n  local:\n    extraArgs:\n    - {name: cert-file, value: /etc/kubernetes/pki/a.crt}\n", Error, 6, "etcd folder"},
		{capi + "      name: NODE_NAME\n", Warning, 6, "NODE_NAME"},

		// What a script or a template fills in is not judged.
		{capi + "      name: '{{ ds.meta_data.local_hostname }}'\n", "", 0, ""},
		{cluster + "controlPlaneEndpoint: ${LB}:6443\nimageRepository: '{{ registry }}'\nnetworking:\n  podSubnet: $PODS\n", "", 0, ""},
		{cluster + policy + "  extraVolumes:\n  - {name: a, hostPath: $DIR, mountPath: $DIR}\n", "", 0, ""},
		{join + "discovery: $DISCOVERY\n", "", 0, ""},
		{join + "discovery:\n  bootstrapToken:\n    token: $TOKEN\n    apiServerEndpoint: $API\n    unsafeSkipCAVerification: $SKIP\n", "", 0, ""},
		{"cat <<EOF >kubeadm.yaml\n" + initial + "localAPIEndpoint:\n  advertiseAddress: $(hostname -i)\n  bindPort: $PORT\nEOF\n", "", 0, ""},
	} {
		findings := mustCheck(t, Request{Choices: choicesOf("kubernetes=1.34"), Inputs: []Input{{Name: "kubeadm.yaml", Content: []byte(c.text)}}}).Findings
		findings = slices.DeleteFunc(findings, func(f Finding) bool { return !strings.HasPrefix(f.Rule, "kubeadm-") && !isErrorFinding(f) })
		switch {
		case c.severity == "" && len(findings) == 0:
		case len(findings) != 1 || findings[0].Severity != c.severity || findings[0].Line != c.line,
			!strings.Contains(findings[0].Message+" "+findings[0].Fix, c.words), strings.Contains(findings[0].Message, "0123456789"):
			t.Errorf("%s\nwant %s at line %d with %q, got:%s", c.text, c.severity, c.line, c.words, listFindings(findings))
		}
	}
}
