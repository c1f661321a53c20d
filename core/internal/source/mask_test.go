package source

import (
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"
)

// In each text, the secrets are between « and ».
var textsWithSecrets = []string{
	"HTTPS_PROXY=http://bob:«p@ss»@proxy:3128\nhttp_proxy=bob:«pw»@proxy:3128\nA=http://bob:«a/b»@proxy\n",
	"a: http://«short»@proxy\n",
	"staticPodURL: https://«ghp0123456789abcdefgh»@example.com/pods\nb: https://example.com/?token=«abc»\n",
	`ARGS="--manifest-url=https://bob:«S6»@example.com/pods --manifest-url-header=X-Any:«S7» --max-pods=50"`,
	`ARGS="--manifest-url-header=A:«one»,B:«two» --v=2"`,
	`kubelet --manifest-url-header 'X-Any: «two words»' --manifest-url-header=Authorization:«Bearer abc» --v=2`,
	`Environment="ARGS=--manifest-url-header=\"X-Any:«two words»\" --v=2"`,
	`Environment="DB_PASSWORD=«two words»" "A=b"`,
	"kubeadm join --token \\\n  «abc» --v=2\n",
	"AWS_SECRET_ACCESS_KEY=«/a8Z/x»\nexport MY_SECRET_THING='«a b»'\nSIGNING_KEY=«a b»\nB=c\n",
	"API_TOKEN=«a\\»\n«b»\nB=c\nMY_KEY=\"«one»\n«two»\"\nC=d\n",
	"staticPodURLHeader:\n  X-One:\n  - «a b»\n  # why\n\n  - \"«c»\"\n  X-Two: [«d», '«e»']\nmaxPods: 5\n",
	"staticPodURLHeader:\r\n  X-One:\r\n    - >-\r\n      «abc»\r\nmaxPods: 5\r\n",
	"staticPodURLHeader: {X-One: [«a»,\n    «b»],\n  X-Two: [«c»]}\nmaxPods: 5\n",
	"x: &h\n  X-One: [«a»]\nstaticPodURLHeader: *h\n",
	`{"staticPodURLHeader":{"X-One":["«a»","«b]»"]},"maxPods":5}`,
	`kubelet: "staticPodURLHeader:\n  X-One:\n  - «a»\nmaxPods: 5\npassword: \"«b»\"\n"`,
	`staticPodURLHeader.X-One: ["«a»"] (from --manifest-url-header)`,
	"kubeletExtraArgs:\n- name: manifest-url-header\n  value: X-One:«a»\n- name: v\n  value: \"2\"\n- value: «b»\n  name: MY_TOKEN\n",
	"kubeletExtraArgs: [{name: v, value: '2'}, {name: storage-driver-password, value: «a»}]\n",
	"certificateKey: |\n  «one»\n  «two: 2»\nkind: A\npassword:\n  «three»\ntoken: «four»\n  «five»\nb: c\n",
	"- token: «abc» # why\n  ttl: 0s\n- token: '«it''s»'\n",
	"[a.auth]\n  username = \"«bob»\"\n  password = \"\"\"\n«one»\n«two»\"\"\"\n  identitytoken = \"«a\\\"b»\"\n  auth = '«c»'\n",
	"[host.\"https://r\".header]\n  x-one = \"«a»\"\n  x-two = [\n    \"«b»\",\n  ]\n[host.b]\n  ca = \"/ca\"\n",
	"key: |\n  -----BEGIN RSA PRIVATE KEY-----\n  «abc»\n  «def=»\n  -----END RSA PRIVATE KEY-----\n",
	"[a.\"r\".auth] # why\n  pasword = \"«a»\"\n# [b]\n  # old = '«b»'\n  \"pass\"=\"«c»\"\n[a.tls]\n  ca_file = \"/ca\"\n",
	"[a.registry.auths.\"https://r\"]\n  pasword = \"«a»\"\n```\nb = c\n",
	"configs.\"r\".auth.pasword = \"«a»\"\nauth = { user = \"«b»\", pasword = \"«c»\" }\nd = \"e\"\n",
	"VSPHERE_PW=«a»\ndb_pwd=«b»\nPWD=/root\n",
	"HTTPS_PROXY=http://bob:«p@s/s»@proxy:3128\nhttp_proxy=bob:«a/b@c»@proxy\nA=http://a:«b»@c,http://d:«e»@f\n",
	"tracing:\n  endpoint: u:«pw»@host:4317\nb: \"u:«p@/w»@host\"\n",
	"    client-key-data: «LS0tLS1CRUdJTg==»\n",
}

var harmlessTexts = []string{
	"# Basic configuration, with Bearer authentication.\nauthorization: {mode: Webhook}\nauthorization:\n  mode: Webhook\n",
	"featureGates:\n  TokenRequest: true\n  CSIServiceAccountToken: false\n  CSINodeExpandSecret: true\n",
	"--feature-gates=CSINodeExpandSecret=true,TokenRequest=true --skip-headers=true --token-auth-file=/etc/tokens.csv",
	"tlsPrivateKeyFile: /a/b.key\nTLS_KEY=/etc/ssl/a.key\nVAULT_TOKEN_FILE=token\nconfigMapAndSecretChangeDetectionStrategy: Watch\n",
	"image: registry.auth.io:5000/pause:3.9@sha256:abc\nb: git@example.com:a/b\nc: unix:@socket\n",
	"registerWithTaints:\n- key: gpu\n  value: big\n",
	"discovery:\n  bootstrapToken:\n    apiServerEndpoint: a:6443\n    token: ${TOKEN}\n",
	"contentFrom:\n  secret:\n    name: a\n    key: b\npassword: {{ vault_password }}\nstaticPodURLHeader: {}\n",
	"[a.registry.headers]\n\n[a.auth]\n  password = \"\"\n[a.b]\n  key_model = \"node\"\n",
	"image: https://registry:5000/pause@sha256:abc\nb: ssh://git@example.com/a\nc: http://[::1]:80/a@b\nd: master.internalcluster1.example\n",
	"ARGS=\"--storage-driver-password=\"\nB=\"c\"\nMY_TOKEN=\n  D=e\n",
	"--manifest-url-header is deprecated, and --storage-driver-password was removed. Run kubeadm join --token <token>",
}

func TestMaskHidesSecretsAndNothingElse(t *testing.T) {
	for _, marked := range slices.Concat(textsWithSecrets, harmlessTexts) {
		text, want := strings.NewReplacer("«", "", "»", "").Replace(marked), ""
		for part := range strings.SplitSeq(marked, "»") {
			plain, _, isSecret := strings.Cut(part, "«")
			if want += plain; isSecret {
				want += masked
			}
		}
		if got := Mask(text); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		if secrets := Secrets(text); (len(secrets) == 0) != (text == want) {
			t.Errorf("the secrets of %q are %q", text, secrets)
		}
		file, at := &File{Text: text}, 0
		for i, line := range strings.Split(text, "\n") {
			if got, _ := file.Span(at, at).Excerpt(); got != strings.TrimRight(strings.Split(want, "\n")[i], "\r") {
				t.Errorf("line %d of %q is shown as %q", i+1, text, got)
			}
			at += len(line) + 1
		}
	}
}

func TestMaskDiffSeesANameOutsideTheHunk(t *testing.T) {
	const headers = "staticPodURLHeader:\n  X-One:\n  - s1\n  - s2\n  - s3\n  - s4\n"
	before, after := headers+"  - s5\nmaxPods: 5\n", headers+"  - s6\nmaxPods: 6\n"
	const want = "--- a\n+++ b\n@@ -4,5 +4,5 @@\n   - ****\n   - ****\n   - ****\n-  - ****\n-maxPods: 5\n+  - ****\n+maxPods: 6\n"
	if got := MaskDiff(udiff.Unified("a", "b", before, after), after); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := MaskDiff(udiff.Unified("a", "b", "", after), ""); strings.Contains(got, "- s") || !strings.Contains(got, "+maxPods: 6") {
		t.Errorf("got\n%s", got)
	}
}

func TestMaskValue(t *testing.T) {
	settings := func(secret string) map[string]any {
		return map[string]any{
			"staticPodURLHeader": map[string]any{"X-One": []any{secret}},
			"staticPodURL":       "https://bob:" + secret + "@example.com",
			"registry":           map[string]any{"auth": map[string]any{"pasword": secret, "password": secret}},
			"tracing":            map[string]any{"endpoint": "u:" + secret + "@host:4317"},
			"featureGates":       map[string]any{"CSIServiceAccountToken": true},
			"authorization":      map[string]any{"mode": "Webhook"},
			"maxPods":            int64(5),
		}
	}
	given := settings("abc")
	if diff := cmp.Diff(settings(masked), MaskValue("", given)) + cmp.Diff(settings("abc"), given); diff != "" {
		t.Error(diff)
	}
}

func FuzzMask(f *testing.F) {
	for _, text := range slices.Concat(textsWithSecrets, harmlessTexts) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Mask(text); strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q becomes %q", text, got)
		}
		MaskDiff("@@ -1 +2 @@\n"+text, text)
	})
}
