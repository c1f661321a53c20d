package source

import (
	"strings"
	"testing"
)

func TestEncodingsComeBackByteForByte(t *testing.T) {
	for content, encoding := range map[string]Encoding{
		"é\r\n": UTF8, "\xef\xbb\xbfé\r\n": UTF8BOM, "\xff\xfe\xe9\x00\r\x00\n\x00": UTF16LE, "\xfe\xff\x00\xe9\x00\r\x00\n": UTF16BE,
	} {
		file := Decode("a", "", []byte(content))
		if file.Text != "é\r\n" || file.Encoding != encoding || string(file.Encode(file.Text)) != content {
			t.Errorf("%q decodes to %q in %s", content, file.Text, file.Encoding)
		}
	}
}

func TestBytesThatAreNoUTF8StayAsTheyAre(t *testing.T) {
	const windows1252, unmarkedUTF16 = "# caf\xe9\n", "a\x00\n\x00"
	for _, content := range []string{windows1252, "\xef\xbb\xbf" + windows1252, unmarkedUTF16, "", "\xff", "\xff\xfe", "\xef\xbb\xbf"} {
		if file := Decode("a", "", []byte(content)); string(file.Encode(file.Text)) != content {
			t.Errorf("%q comes back as %q", content, file.Encode(file.Text))
		}
	}
}

func TestAPartKeepsItsPlaceInTheOuterFile(t *testing.T) {
	outer := &File{Name: "a", Text: "data:\n  one: |\n    a: 1\n\n    b: 2\n  two: \"c: 3\\n\"\n"}
	block := Part(outer.Span(strings.Index(outer.Text, "    a"), strings.Index(outer.Text, "  two")), "")
	quoted := QuotedPart(outer.Span(strings.Index(outer.Text, `"c`), len(outer.Text)-1), "", "c: 3\n")
	if block.Text != "a: 1\n\nb: 2\n" {
		t.Fatalf("the part is %q", block.Text)
	}
	at := block.Span(9, 10)
	if line, _ := at.Excerpt(); at.Line() != 5 || at.Column() != 8 || line != "    b: 2" || quoted.All().Line() != 6 {
		t.Errorf("the value is at %d:%d, in %q", at.Line(), at.Column(), line)
	}
	got := Rewrap(map[*File]string{block: "a: 1\n\nb: 2\nd: 4\n", quoted: "c: \"5\"\n"})[outer]
	if want := "data:\n  one: |\n    a: 1\n\n    b: 2\n    d: 4\n  two: \"c: \\\"5\\\"\\n\"\n"; got != want {
		t.Errorf("rewrapped as %q", got)
	}
}

func TestMask(t *testing.T) {
	for line, want := range map[string]string{
		"  token: abcdef.0123456789abcdef":                   "  token: ****",
		`- {token: "abcdef.0123456789abcdef", ttl: 0s}`:      `- {token: "****", ttl: 0s}`,
		"  certificateKey: 0a1b2c":                           "  certificateKey: ****",
		`  password = "hunter two"`:                          `  password = "****"`,
		`  auth = 'dXNlcjpwYXNz'`:                            `  auth = '****'`,
		`{"identitytoken":"s3cret","username":"me"}`:         `{"identitytoken":"****","username":"me"}`,
		`  Authorization = ["Basic dXNlcjpwYXNz"]`:           `  Authorization = ["****"]`,
		"kubeadm join --token abcdef.0123456789abcdef --v=2": "kubeadm join --token **** --v=2",
		"--storage-driver-password=root --v=2":               "--storage-driver-password=**** --v=2",
		"HTTPS_PROXY=http://me:p4ss@proxy.example.net:3128":  "HTTPS_PROXY=http://me:****@proxy.example.net:3128",
		"value: abcdef.0123456789abcdef":                     "value: abcdef.****",
		"authorization:":                                     "",
		`"authorization": {"mode": "Webhook"}`:               "",
		"--authentication-token-webhook=true":                "",
		"--anonymous-auth=false":                             "",
		"--feature-gates=CSIServiceAccountToken=true,A=true": "",
		"tlsPrivateKeyFile: /var/lib/kubelet/pki/node.key":   "",
	} {
		if want == "" {
			want = line
		}
		if got := Mask(line); got != want {
			t.Errorf("Mask(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestExcerptOfALongLineShowsThePlace(t *testing.T) {
	file := &File{Text: strings.Repeat("é", 5000) + `"token":"s3cret","maxPods":-1` + strings.Repeat("x", 5000)}
	at := strings.Index(file.Text, `"maxPods`)
	line, fromStart := file.Span(at, at).Excerpt()
	if fromStart || len(line) > 2*excerptReach || !strings.Contains(line, `"maxPods":-1`) || strings.Contains(line, "s3cret") {
		t.Errorf("the excerpt is %q", line)
	}
}

func FuzzSource(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00"), 1)
	f.Add([]byte("  token: a\n   \n  b: “c”\n"), 16)
	f.Fuzz(func(t *testing.T, content []byte, at int) {
		file := Decode("a", "", content)
		part := Part(file.All(), "")
		if got := Rewrap(map[*File]string{part: part.Text})[file]; got != file.Text && !strings.ContainsAny(file.Text, ">") {
			t.Errorf("%q comes back as %q", file.Text, got)
		}
		at = max(0, min(at, len(part.Text)))
		if span := part.Span(at, at); span.Line() < 1 || span.Column() < 1 {
			t.Errorf("the place is %d:%d", span.Line(), span.Column())
		}
		part.Span(at, at).Excerpt()
	})
}
