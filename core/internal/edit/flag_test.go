package edit

import (
	"slices"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
)

// argsOf reads flags as the init system does, by the file's first characters.
func argsOf(text string) (*source.File, []source.Word) {
	file := &source.File{Text: text}
	switch {
	case strings.HasPrefix(text, "[Service]"):
		return file, service.FromSystemd(service.Unit{Files: []*source.File{file}}).Args
	case strings.HasPrefix(text, "command_args"):
		return file, service.FromOpenRC(file, nil, nil).Args
	}
	return file, service.FromEnvFiles(file).Args
}

func textsOf(words []source.Word) (texts []string) {
	for _, word := range words {
		texts = append(texts, word.Text)
	}
	return texts
}

func TestEveryFlagEditReadsBack(t *testing.T) {
	const command = "\nExecStart=/usr/bin/kubelet $A\n"
	for _, text := range []string{
		"KUBELET_EXTRA_ARGS=--a=1 --b=2 --c\n",
		"KUBELET_EXTRA_ARGS=\"--a=1 \\\n  --b='x y' \\\n  --c\"\n",
		"KUBELET_EXTRA_ARGS=\"\n--a=1\n--b=2\n\"\n",
		"KUBELET_EXTRA_ARGS='--a=1 --b=\"x y\"'",
		"[Service]\nExecStart=/usr/bin/kubelet \\\r\n  --a=1 \\\r\n  # why\r\n  \"--b=x y\" --c \\\r\n  --d\r\nRestart=always\r\n",
		"[Service]\nExecStart=/usr/bin/kubelet --a \\\n# why\n  --b\nRestart=always\n",
		"[Service]\nEnvironment=\"A=--a=1 --b=2\" B=x" + command,
		"[Service]\nEnvironment=A=--a=1" + command,
		"[Service]\nEnvironment=A='--a=1 --b'" + command,
		"command_args=\"--a=1 --b='x<y'\" # why\n",
		"command_args='--a=1 --b'\n",
		"command_args=--a=1\n",
	} {
		file, words := argsOf(text)
		if len(words) == 0 {
			t.Fatalf("no flags in %q", text)
		}
		check := func(want []string, ops ...Op) {
			t.Helper()
			outcome, err := Apply(ops...)
			if err != nil {
				t.Fatal(err)
			}
			after := outcome.Texts[file]
			if _, got := argsOf(after); !slices.Equal(textsOf(got), want) || strings.Contains(text, "# why") != strings.Contains(after, "# why") {
				t.Errorf("%q became %q, with %q; want %q", text, after, textsOf(got), want)
			}
		}
		var removeAll []Op
		for i, word := range words {
			check(slices.Delete(textsOf(words), i, i+1), RemoveFlag(word))
			for _, flag := range []string{"--n=1", "--n=a<5%,b", `--n=a "b" 'c' \d`} {
				check(slices.Replace(textsOf(words), i, i+1, flag), ReplaceFlag(flag, word))
				check(slices.Insert(textsOf(words), i+1, flag), AddFlag(word, flag))
			}
			removeAll = append(removeAll, RemoveFlag(word))
		}
		check(nil, removeAll...)
		check([]string{"--n"}, append([]Op{AddFlag(words[len(words)-1], "--n")}, removeAll...)...)
	}
}

func TestRemovedFlagTakesItsLine(t *testing.T) {
	file, words := argsOf("[Service]\nExecStart=/usr/bin/kubelet \\\n  --a \\\n  --b x \\\n  --c \\\n  --d\n")
	outcome, _ := Apply(RemoveFlag(words[1], words[2]), RemoveFlag(words[4]), AddFlag(words[0], "--e"))
	if got, want := outcome.Texts[file], "[Service]\nExecStart=/usr/bin/kubelet \\\n  --a \\\n  --e \\\n  --c\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExtraArgs(t *testing.T) {
	file := &source.File{Text: "map:\n  a: \"1\"\n  b: x\nlist:\n- name: a\n  value: \"1\"\n- {name: b, value: x}\n"}
	docs, _ := parse.YAML(file.All())
	word := func(span source.Span) source.Word {
		return source.Word{Span: span, Syntax: source.SyntaxExtraArgs, Within: docs[0].Span}
	}
	pairs, items := docs[0].Root.Get("map").Entries, docs[0].Root.Get("list").Items
	outcome, err := Apply(RemoveFlag(word(pairs[0].KeySpan)), AddFlag(word(pairs[1].KeySpan), "--c"), ReplaceFlag("--d=2", word(pairs[1].KeySpan)),
		RemoveFlag(word(items[0].Span)), AddFlag(word(items[1].Span), "--c=3"), ReplaceFlag("--d=2", word(items[1].Span)))
	want := "map:\n  d: \"2\"\n  c: \"true\"\nlist:\n- {name: d, value: \"2\"}\n- name: c\n  value: \"3\"\n"
	if err != nil || outcome.Texts[file] != want {
		t.Errorf("got %+v, %v", outcome, err)
	}
}
