package parse

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

func spanOf(text string) source.Span { return (&source.File{Text: text}).Span(0, len(text)) }

// throughJSON makes numbers of every type comparable.
// It is nil for what JSON cannot hold.
func throughJSON(value any) (out any) {
	data, err := json.Marshal(value)
	if err != nil || json.Unmarshal(data, &out) != nil {
		return nil
	}
	return out
}

func checkError(t *testing.T, err error) {
	t.Helper()
	var fault *source.Error
	if !errors.As(err, &fault) || fault.Cause == "" || fault.Span.Line() == 0 {
		t.Fatalf("error without a cause or a place: %#v", err)
	}
}

func checkSpans(t *testing.T, node *tree.Node) {
	t.Helper()
	if span := node.Span; span.Start > span.End || span.End > len(span.File.Text) {
		t.Fatalf("bad span %d..%d", span.Start, span.End)
	}
	for _, item := range node.Items {
		checkSpans(t, item)
	}
	for _, entry := range node.Entries {
		checkSpans(t, entry.Value)
	}
}

func FuzzYAML(f *testing.F) {
	for _, seed := range []string{
		"a: yes\nb: 0777\nc: 1e3\nd: '1'\ne: ~\nf: 2001-01-01\ng: 1_000\nh: 0x1F\ni: 1:30\nj: .5\non: off\n",
		"a: &x {b: 1, c: [2, 3]}\nd:\n  b: 0\n  <<: *x\n  c: 4\n",
		"a: |\n  one\n  two\nb: >-\n  three\n\n# c\nd: \"e\\n\"\nf:\n- g: !!str 1\n-\n",
		"a: 1\na: 2\r\nb:\r\n\tc: 1\r\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		docs, err := YAML(spanOf(text))
		Mend(spanOf(text), tree.YAML)
		if err != nil {
			checkError(t, err)
			return
		}
		for _, doc := range docs {
			checkSpans(t, doc.Root)
		}
		// Keys that are numbers can collide in JSON, where the library's result is random.
		if len(docs) != 1 || docs[0].Format != tree.YAML || docs[0].Span.Text() != text || hasOddKey(docs[0].Root) {
			return
		}
		var want any
		if kubeyaml.Unmarshal([]byte(text), &want) != nil {
			return
		}
		if got := throughJSON(docs[0].Root.Value()); !reflect.DeepEqual(got, want) && !strings.Contains(text, "!") {
			t.Fatalf("got %#v, the kubelet's decoder %#v", got, want)
		}
	})
}

func hasOddKey(node *tree.Node) bool {
	for _, entry := range node.Entries {
		if entry.Key != "" && strings.ContainsAny(entry.Key[:1], "+-.0123456789") || hasOddKey(entry.Value) {
			return true
		}
	}
	for _, item := range node.Items {
		if hasOddKey(item) {
			return true
		}
	}
	return false
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a": [1, 2.5, -3e2, true, null], "b": {"c": "\u00e9\""}, "a": {}}`)
	f.Add(`{"a": 1,}`)
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := JSON(spanOf(text))
		Mend(spanOf(text), tree.JSON)
		if err != nil {
			checkError(t, err)
			if json.Valid([]byte(text)) && !IsLimit(err) {
				t.Fatalf("refused valid JSON: %v", err)
			}
			return
		}
		checkSpans(t, doc.Root)
		var want any
		if json.Unmarshal([]byte(text), &want) != nil {
			return
		}
		if got := throughJSON(doc.Root.Value()); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	})
}

func FuzzTOML(f *testing.F) {
	f.Add("version = 2\n[a.\"b.c\"]\nd.e = [1, 0x2, [true], {f = 'g'}] # h\n[[i]]\nj = 1.5\n[i.k]\n[[i]]\n[a]\nl = \"\"\"\nm\"\"\"\n")
	f.Add("[a]\n[a]\n")
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := TOML(spanOf(text))
		Mend(spanOf(text), tree.TOML)
		var want map[string]any
		theirs := toml.Unmarshal([]byte(text), &want)
		if err != nil {
			checkError(t, err)
			if theirs == nil && !IsLimit(err) {
				t.Fatalf("refused valid TOML: %v", err)
			}
			return
		}
		checkSpans(t, doc.Root)
		if hasDate(doc.Root) {
			return
		}
		if theirs != nil {
			t.Fatalf("accepted invalid TOML: %v", theirs)
		}
		got := throughJSON(doc.Root.Value())
		if want := throughJSON(want); len(doc.Root.Entries) > 0 && !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	})
}

func hasDate(node *tree.Node) bool {
	found := node.Kind == tree.String && !strings.ContainsAny(node.Span.Text(), `"'`)
	for _, entry := range node.Entries {
		found = found || hasDate(entry.Value)
	}
	for _, item := range node.Items {
		found = found || hasDate(item)
	}
	return found
}
