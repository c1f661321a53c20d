package edit

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

const sampleYAML = `# head
---
kind: K # 1
# 2
map: # 3
    a: 'x # y'  # 4

    # 5
    b:
      - 1 # 6
      # 7
      - c: d # 8
        e: f
flow: {a: [1, 2], b: "c"} # 9
long: [
  1, # 10
  2 # 11
]
text: | # 12
  # no comment
  line
empty:
last: 1 # 13
# 14`

const sampleTOML = `# head
version = 2 # 1

# 2
[a] # 3
  b = "x # y" # 4
  c.d = [
    1, # 5
    2, # 6
  ]
  # 7
  e = {f = 1, g = "h"}

  [a."i.j".k]
    # 8
    l = true # 9

[m.n]
o = 1 # 10`

const sampleJSON = "{\n  \"a\": {\"b\": [1, 2], \"c\": {}},\n  \"d\": [\n    \"e\",\n    {\"f\": null}\n  ],\n  \"g\": true\n}\n"

func pathsIn(node *tree.Node, path []string) (paths [][]string) {
	for i := range len(node.Items) + len(node.Entries) {
		key := strconv.Itoa(i)
		if node.Kind == tree.Map {
			key = node.Entries[i].Key
		}
		below := append(slices.Clone(path), key)
		paths = append(append(paths, below), pathsIn(node.Get(key), below)...)
	}
	return paths
}

func randomOp(random *rand.Rand, doc *tree.Doc) Op {
	values := []any{1, true, "yes", "a: b # c\n\"", "", []string{}, []string{"x", "0"}, Pairs{{"p", 1}, {"q r", Pairs{{"s", "t"}}}}}
	value, fresh := values[random.IntN(len(values))], "k"+strconv.Itoa(random.IntN(1e6))
	paths := pathsIn(doc.Root, nil)
	if len(paths) == 0 {
		return Set(doc, value, fresh)
	}
	path := paths[random.IntN(len(paths))]
	node, inMap := doc.Root.Get(path...), doc.Root.Get(path[:len(path)-1]...).Kind == tree.Map
	switch choice := random.IntN(6); {
	case choice == 0:
		return Delete(doc, path...)
	case choice == 1 && inMap:
		return Rename(doc, fresh, path...)
	case choice == 2 && inMap:
		return Move(doc, path, []string{fresh, "moved"})
	case choice == 3 && node.Kind == tree.List:
		return Append(doc, value, path...)
	case choice > 2 && node.Kind == tree.Map:
		return Set(doc, value, append(path, fresh, "new")...)
	}
	return Set(doc, value, path...)
}

func sortedComments(doc *tree.Doc) []string {
	return slices.Sorted(slices.Values(commentsIn(doc, doc.Span.Start, doc.Span.End)))
}

// Apply checks each edit's meaning itself, so what is left to show is that it
// finds a way to make the edit, and keeps every comment and the line ends.
func TestRandomEditsKeepComments(t *testing.T) {
	for seed := range uint64(900) {
		random := rand.New(rand.NewPCG(seed, 1))
		format := tree.Format(seed % 3)
		text, crlf := []string{sampleYAML, sampleJSON, sampleTOML}[format], seed%2 == 0
		if crlf {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		for range 5 {
			file := &source.File{Text: text}
			doc, _ := parse.As(format, file.All())
			op := randomOp(random, doc)
			outcome, err := Apply(op)
			if err != nil {
				t.Fatalf("seed %d: op %d to %v with %v: %v in\n%s", seed, op.action, op.to, op.value, err, text)
			}
			after, changed := outcome.Texts[file]
			if !changed {
				continue
			}
			edited, _ := parse.As(format, (&source.File{Text: after}).All())
			if want, got := sortedComments(doc), sortedComments(edited); !slices.Equal(got, want) {
				t.Fatalf("seed %d: op %d at %v: comments %q became %q in\n%s", seed, op.action, op.path, want, got, after)
			}
			if crlf && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
				t.Fatalf("seed %d: mixed line ends in %q", seed, after)
			}
			text = after
		}
	}
}
