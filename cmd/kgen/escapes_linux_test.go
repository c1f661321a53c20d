package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
)

func TestControlCharactersInNamesAreShownAsEscapes(t *testing.T) {
	const name = "a\x1b[2J\r\u009b\u202e\x07z"
	s := newSandbox(t)
	text := "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nregistryburst: 20\n" + `"b\e[2J": 1` + "\n"
	for _, file := range []string{name + ".yaml", name + "/var/lib/kubelet/config.yaml", "plain/config.yaml"} {
		s.must(os.MkdirAll(filepath.Join(s.dir, filepath.Dir(file)), 0o755))
		s.must(os.WriteFile(filepath.Join(s.dir, file), []byte(text), 0o644))
	}
	for _, command := range []string{
		"check NAME.yaml", "check NAME plain", "check --format github NAME.yaml", "check NAME.absent", "check --NAME",
		"explain NAME.yaml", "explain NAME plain", "generate -o NAME/out", "migrate --root NAME -o NAME/out",
		"migrate --root NAME --write", "undo --root NAME", "rules NAME",
	} {
		words := strings.Fields("kgen " + command)
		for i, word := range words {
			words[i] = strings.ReplaceAll(word, "NAME", name)
		}
		output, _ := s.runWords(words)
		isRaw := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
		if strings.ContainsFunc(output, isRaw) || !strings.Contains(output, `a\x1b[2J`) && command != "explain NAME plain" {
			t.Errorf("%s:\n%q", command, output)
		}
	}
}
