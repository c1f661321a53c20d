package edit

import (
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

func keys(path string) []string { return strings.Split(path, "/") }

type opOn func(*tree.Doc) Op

func set(path string, value any) opOn {
	return func(doc *tree.Doc) Op { return Set(doc, value, keys(path)...) }
}

func add(path string, value any) opOn {
	return func(doc *tree.Doc) Op { return Append(doc, value, keys(path)...) }
}
func del(path string) opOn { return func(doc *tree.Doc) Op { return Delete(doc, keys(path)...) } }
func rename(path, key string) opOn {
	return func(doc *tree.Doc) Op { return Rename(doc, key, keys(path)...) }
}

func move(from, to string) opOn {
	return func(doc *tree.Doc) Op { return Move(doc, keys(from), keys(to)) }
}

func edited(format tree.Format, text string, ops ...opOn) (string, error) {
	file := &source.File{Text: text}
	doc, err := parse.As(format, file.All())
	if err != nil {
		return "", err
	}
	var list []Op
	for _, op := range ops {
		list = append(list, op(doc))
	}
	outcome, err := Apply(list...)
	if err != nil {
		return "", err
	}
	if changed, ok := outcome.Texts[file]; ok {
		return changed, nil
	}
	return text, nil
}

func TestLayout(t *testing.T) {
	const yaml, json, toml = tree.YAML, tree.JSON, tree.TOML
	for _, test := range []struct {
		format tree.Format
		text   string
		op     opOn
		want   string
	}{
		{yaml, "a:   'x'  # c\n", set("a", "y"), "a:   'y'  # c\n"},
		{yaml, "a: x", set("b/c", "1"), "a: x\nb:\n  c: \"1\""},
		{yaml, "a:\n    b: 1 # c\n\n# d\ne: 2\n", set("a/f/g", true), "a:\n    b: 1 # c\n    f:\n        g: true\n\n# d\ne: 2\n"},
		{yaml, "a: {} # c\nb: 1\n", set("a/d", 1), "a: # c\n  d: 1\nb: 1\n"},
		{yaml, "a:\nb: 1\n", set("a", 2), "a: 2\nb: 1\n"},
		{yaml, "a: {b: 1}\n", set("a/c", "x,y"), "a: {b: 1, c: \"x,y\"}\n"},
		{yaml, "a: # c\n- 1 # d\nb: 1\n", set("a", []int{2}), "a: # c\n  # d\n- 2\nb: 1\n"},
		{yaml, "# only\n", set("a", 1), "# only\na: 1\n"},
		{yaml, "a:\n  - b: 1\n", add("a", Pairs{{"b", 2}, {"c", 3}}), "a:\n  - b: 1\n  - b: 2\n    c: 3\n"},
		{yaml, "a:\n  # c\n  b: 1 # d\ne: 2\n", del("a/b"), "# c\n# d\ne: 2\n"},
		{yaml, "a:\n- b: 1\n  c: 2\n", del("a/0/b"), "a:\n- c: 2\n"},
		{yaml, "a:\n- 1\n", del("a/0"), "a: []\n"},
		{yaml, "a: 1\nb: 2\na: 3\n", del("a"), "b: 2\n"},
		{yaml, "a: [1, 2, 3]\n", del("a/2"), "a: [1, 2]\n"},
		{yaml, "a: 1 # c\nb: 2\n", rename("a", "z"), "z: 1 # c\nb: 2\n"},
		{yaml, "k: 1\n# c\na: 'x' # d\nb:\n  e: 1\n", move("a", "b/f"), "k: 1\nb:\n  e: 1\n  # c\n  f: 'x' # d\n"},
		{yaml, "k: 1\na:\n  b: 1\n  c: 2\n", move("a", "a/d"), "k: 1\na:\n  d:\n    b: 1\n    c: 2\n"},
		{json, "{\n\t\"a\": 1\n}\n", set("b/c", "x"), "{\n\t\"a\": 1,\n\t\"b\": {\n\t\t\"c\": \"x\"\n\t}\n}\n"},
		{json, "{}\n", add("a", "x"), "{\n  \"a\": [\"x\"]\n}\n"},
		{json, "{\n  \"a\": 1,\n  \"b\": 2\n}", del("b"), "{\n  \"a\": 1\n}"},
		{json, `{"a": 1, "b": 2}`, del("a"), `{"b": 2}`},
		{toml, "# c\n\n# d\n[a]\n  b = 1\n", set("version", 2), "# c\n\nversion = 2\n\n# d\n[a]\n  b = 1\n"},
		{toml, "[a]\n  b = 'x' # c\n", set("a/b", "y"), "[a]\n  b = 'y' # c\n"},
		{toml, "[a]\n  [a.'b.c']\n    d = 1\n\n[z]\n", set("a/b.c/e/f", true), "[a]\n  [a.'b.c']\n    d = 1\n\n    [a.'b.c'.e]\n      f = true\n\n[z]\n"},
		{toml, "[a.b]\nc = 1\n", set("a/d", 2), "[a]\nd = 2\n\n[a.b]\nc = 1\n"},
		{toml, "[a]\nb.c = 1\n", set("a/b/d", 2), "[a]\nb.c = 1\nb.d = 2\n"},
		{toml, "a = [\n  1, # c\n]\n", add("a", 2), "a = [\n  1, # c\n  2,\n]\n"},
		{toml, "a = [\"cri\"]\n", del("a/0"), "a = []\n"},
		{toml, "v = 1\n\n[a.b]\nc = 1 # d\n", del("a/b/c"), "v = 1\n# d\n"},
		{toml, "[p.cri]\na = 1\n[p.cri.b]\nc = 1\n", rename("p/cri", "x.y"), "[p.\"x.y\"]\na = 1\n[p.\"x.y\".b]\nc = 1\n"},
		{toml, "[p.a.r] # c\nk = 1\n[p.a.r.s]\nk = 2\n", move("p/a/r", "p/b/r"), "[p.b.r] # c\nk = 1\n[p.b.r.s]\nk = 2\n"},
		{toml, "[a]\n# c\nb = 'x' # d\ne = 1\n", move("a/b", "f/g"), "[a]\ne = 1\n\n[f]\n# c\ng = 'x' # d\n"},
	} {
		for _, eol := range []string{"\n", "\r\n"} {
			text, want := strings.ReplaceAll(test.text, "\n", eol), strings.ReplaceAll(test.want, "\n", eol)
			if !strings.Contains(text, "\n") {
				want = test.want
			}
			if got, err := edited(test.format, text, test.op); got != want {
				t.Errorf("%q became\n%q (%v), want\n%q", text, got, err, want)
			}
		}
	}
}

func TestEditThatWouldReachAnAliasIsRefused(t *testing.T) {
	for _, op := range []opOn{set("a/b", 2), set("c/b", 2), del("a"), set("d/b", 2)} {
		if got, err := edited(tree.YAML, "a: &x\n  b: 1\nc: *x\nd:\n  <<: *x\n", op); err == nil {
			t.Errorf("got %q, want an error", got)
		}
	}
}

func TestOpsReachSeveralDocuments(t *testing.T) {
	file := &source.File{Text: "kind: A\nx: 1 # c\nx: 2\nm: 3 # d\n---\nkind: B\n"}
	docs, _ := parse.YAML(file.All())
	outcome, err := Apply(AddDocument(docs[0], Pairs{{"kind", "C"}}), Set(docs[0], 0, "n2"), MoveTo(docs[0], keys("m"), docs[1], keys("m")),
		DeleteEntry(docs[0], &docs[0].Root.Entries[1]), RenameFile(file, "/new"))
	want := "kind: A\n# c\nx: 2\nn2: 0\n---\nkind: C\n---\nkind: B\nm: 3 # d\n"
	if err != nil || outcome.Created[0].Text != want || outcome.Removed[0] != file {
		t.Errorf("got %+v, %v", outcome, err)
	}
}
