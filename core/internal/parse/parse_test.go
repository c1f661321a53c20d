package parse

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

func TestSpansAndValues(t *testing.T) {
	for _, test := range []struct {
		format           tree.Format
		text, path, span string
		value            any
	}{
		{tree.YAML, "é: ü # c\r\nb: 'it''s' # c\r\n", "b", "'it''s'", "it's"},
		{tree.YAML, "a: [\n# b\n\t1]", "a.0", "1", int64(1)},
		{tree.YAML, "a: one\n  two\nb: 1", "a", "one\n  two", "one two"},
		{tree.YAML, "a: |-  # c\n  x\n  # y\n\nb: 1", "a", "|-  # c\n  x\n  # y", "x\n# y"},
		{tree.YAML, "a: [1, {b: 0644}, ] # c", "a.1.b", "0644", int64(420)},
		{tree.YAML, "a: [1, # c\n  2 ] # d", "a", "[1, # c\n  2 ]", nil},
		{tree.YAML, "a:\n  b: 1\n  c:\n# d\ne: 1", "a", "b: 1\n  c:", nil},
		{tree.YAML, "a:\n- 1\n-\nb: 1", "a", "- 1\n-", nil},
		{tree.YAML, "a: &x Off\nb: *x\n", "b", "*x", false},
		{tree.YAML, "a: &x {b: 1}\nc:\n  b: 2\n  <<: *x\n", "c.b", "1", int64(1)},
		{tree.YAML, "\ufeffa: 110.0", "a", "110.0", int64(110)},
		{tree.YAML, "    a: !!str 1\n    b: 2", "a", "!!str 1", "1"},
		{tree.JSON, `{"a": [1, {"b": 110.0}]}`, "a.1.b", "110.0", 110.0},
		{tree.TOML, "[a.'b']\nc.d = [ 1, # e\n [2] ] # f", "a.b.c.d", "[ 1, # e\n [2] ]", nil},
		{tree.TOML, "[[a]]\n[[ a ]]\nb = {c = true}", "a.1.b.c", "true", true},
		{tree.TOML, "[a.b]\n [ a ] # c", "a", "[ a ]", nil},
	} {
		doc, err := As(test.format, spanOf(test.text))
		if err != nil {
			t.Errorf("%q: %v", test.text, err)
			continue
		}
		node := doc.Root.Get(strings.Split(test.path, ".")...)
		if node == nil || node.Span.Text() != test.span || node.Scalar != test.value {
			t.Errorf("%q at %s: got %+v, want %q and %v", test.text, test.path, node, test.span, test.value)
		}
	}
}

func TestStreamKeepsWholeDocuments(t *testing.T) {
	docs, err := YAML(spanOf("# top\n---\na: 1\n---\n---\nb: [\n--- # last\nc: 3\n"))
	if err == nil || len(docs) != 2 || docs[0].Span.Text() != "# top\n---\na: 1\n" || docs[1].Root.Get("c").Span.Line() != 8 {
		t.Errorf("got %d documents and %v", len(docs), err)
	}
}

func TestBlockContentParsesInPlace(t *testing.T) {
	outer, _ := YAML(spanOf("data:\n  kubelet: |\n    a: 1\n    b: 2\nkind: ConfigMap\n"))
	inner, err := YAML(BlockContent(outer[0].Root.Get("data", "kubelet")))
	if err != nil || inner[0].Root.Get("b").Span.Line() != 4 {
		t.Errorf("got %v, %v", inner, err)
	}
}

func TestErrorsNameLineAndCause(t *testing.T) {
	for _, test := range []struct {
		format        tree.Format
		text          string
		line          int
		cause, mended string
	}{
		{tree.YAML, "a: 1\nb:\n\tc: 1\n", 3, "tab", "a: 1\nb:\n  c: 1\n"},
		{tree.YAML, "a: 1\n# b\n\t# c\n", 3, "tab", "a: 1\n# b\n  # c\n"},
		{tree.YAML, "a:\n  b:\n\tc: 1\n", 3, "tab", ""},
		{tree.YAML, "x: 1\na:\n  b:\n    c: 1\n   d: 2\ne: 1\n", 5, "line up", ""},
		{tree.YAML, "a: 1\nb: 2\n  c: 3\n", 3, "indentation", ""},
		{tree.YAML, "a: 1\nb:2\nc: 3\n", 2, "colon and a space", ""},
		{tree.YAML, "a: 1\nb: \"x\nc: 3\n", 2, "never closed", ""},
		{tree.YAML, "  a: 1\nb: 2\n", 2, "never be read", ""},
		{tree.YAML, "a: 1\nb:\u00a02\nc: 3\n", 2, "non-breaking", "a: 1\nb: 2\nc: 3\n"},
		{tree.YAML, "a: 1\nb: {{ pods }}\n", 2, "template", ""},
		{tree.YAML, "a: 1\n# caf\xe9\nb: 2\n", 2, "Windows-1252", ""},
		{tree.YAML, "a: &a [*a]", 1, "own anchor", ""},
		{tree.JSON, "{\n\"a\": [1],\n}", 2, "trailing comma", "{\n\"a\": [1]\n}"},
		{tree.JSON, "{\n\"a\": 1\n\"b\": 2}", 2, "comma is missing", "{\n\"a\": 1,\n\"b\": 2}"},
		{tree.JSON, "{\n“a”: 1}", 2, "curly quote", "{\n\"a\": 1}"},
		{tree.JSON, "{\n// a\n}", 2, "comments", ""},
		{tree.JSON, "{\n\"a\": 1\n", 2, "ends early", ""},
		{tree.JSON, "\n\n\n{\n\"a\": [\n1\n", 6, "ends early", ""},
		{tree.TOML, "[a]\nb = 1\n[a]\n", 3, "already defined on line 1", ""},
		{tree.TOML, "[a]\nb = True\n", 2, "lower case", ""},
		{tree.TOML, "[a]\nb = systemd\n", 2, "needs quotes", ""},
		{tree.TOML, "a = 1\nb = “c”\n", 2, "curly quote", "a = 1\nb = \"c\"\n"},
	} {
		_, err := As(test.format, spanOf(test.text))
		var fault *source.Error
		if !errors.As(err, &fault) || fault.Span.Line() != test.line || !strings.Contains(fault.Cause, test.cause) {
			t.Errorf("%q: got %+v, want %q on line %d", test.text, fault, test.cause, test.line)
		}
		mended := ""
		if edits := Mend(spanOf(test.text), test.format); edits != nil {
			mended = edits[0].Text
		}
		if mended != test.mended {
			t.Errorf("%q: mended to %q, want %q", test.text, mended, test.mended)
		}
	}
}

func TestLimits(t *testing.T) {
	laughs := "a: &a [1, 1, 1, 1, 1, 1, 1, 1, 1]\n"
	for name := 'b'; name < 'k'; name++ {
		laughs += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 9) + "]\n"
	}
	for _, test := range []struct {
		format      tree.Format
		text, limit string
	}{
		{tree.YAML, "[" + strings.Repeat("1,", 2<<20) + "]", "tokens"},
		{tree.YAML, strings.Repeat("- 1\n", 1<<20), "tokens"},
		{tree.YAML, strings.Repeat("[", 200) + strings.Repeat("]", 200), "nesting"},
		{tree.YAML, strings.Repeat("[", 20_000), "nesting"},
		{tree.YAML, strings.Repeat("[", 2000) + strings.Repeat("]", 2000), "nesting"},
		{tree.YAML, laughs, "aliases"},
		{tree.YAML, "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [*a, *a, *a, *a, *a]", "aliases"},
		{tree.JSON, strings.Repeat("[", 20_000), "nesting"},
		{tree.JSON, "[" + strings.Repeat("1,", 2<<20) + "1]", "tokens"},
		{tree.TOML, "a = " + strings.Repeat("[", 200) + strings.Repeat("]", 200), "nesting"},
		{tree.TOML, "[" + strings.Repeat("a.", 200) + "a]", "nesting"},
	} {
		if _, err := As(test.format, spanOf(test.text)); !IsLimit(err) || !strings.Contains(err.Error(), test.limit) {
			t.Errorf("%.30q: got %v, want the limit on %s", test.text, err, test.limit)
		}
	}
}

func TestLargestInputAllocatesLittle(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if _, err := YAML(spanOf("[" + strings.Repeat("1,", maxTokens-1) + "]")); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if megabytes := (after.TotalAlloc - before.TotalAlloc) >> 20; megabytes > 230 {
		t.Errorf("allocated %d MB", megabytes)
	}
}
