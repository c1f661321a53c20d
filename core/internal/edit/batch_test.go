package edit

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

func TestOpsMeanTheSameTogetherAsOneByOne(t *testing.T) {
	const rounds = 900
	batched := 0
	for seed := range uint64(rounds) {
		random, format := rand.New(rand.NewPCG(seed, 2)), tree.Format(seed%3)
		file := &source.File{Text: []string{sampleYAML, sampleJSON, sampleTOML}[format]}
		doc, _ := parse.As(format, file.All())
		var group Group
		var ops []Op
		for range 6 {
			if op := randomOp(random, doc); group.Add(op) {
				ops = append(ops, op)
			}
		}
		single, err := runAll(ops, (*session).run)
		if err != nil {
			continue
		}
		if _, err := runAll(ops, (*session).runOrHold); !errors.Is(err, errBatch) {
			batched++
		}
		outcome, err := Apply(ops...)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		text, changed := outcome.Texts[file]
		if !changed {
			text = file.Text
		}
		want, _ := parse.As(format, (&source.File{Text: single.buffer(file).text}).All())
		got, _ := parse.As(format, (&source.File{Text: text}).All())
		if !sameMeaning(got.Root.Value(), want.Root.Value(), format) || !slices.Equal(sortedComments(got), sortedComments(want)) {
			t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, text, want.Span.Text())
		}
	}
	if batched < rounds*8/10 {
		t.Errorf("only %d of %d lists of ops were made in batches", batched, rounds)
	}
}

func TestAGroupRefusesOpsThatTouchTheSame(t *testing.T) {
	file := &source.File{Text: sampleYAML}
	doc, _ := parse.As(tree.YAML, file.All())
	var group Group
	got := []bool{
		group.Add(Delete(doc, "map", "b", "0")), group.Add(Set(doc, 1, "map", "a")), group.Add(Rename(doc, "new", "last")),
		group.Add(Delete(doc, "map", "b", "1")), group.Add(Delete(doc, "map")), group.Add(Set(doc, 1, "new")),
		group.Add(Replace(file.Span(0, 1), "")), group.Add(RemoveFile(file)),
	}
	if want := []bool{true, true, true, false, false, false, false, false}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnEntryFromAMergeKeyIsNotDeletedAtItsAnchor(t *testing.T) {
	doc, _ := parse.As(tree.YAML, (&source.File{Text: "a: &x\n  b: 1\n  c: 2\nd:\n  <<: *x\n  b: 3\n"}).All())
	for _, op := range []Op{Delete(doc, "d", "b"), DeleteEntry(doc, &doc.Root.Get("d").Entries[0])} {
		if _, err := Apply(op); !errors.Is(err, errShared) {
			t.Errorf("got %v, want %v", err, errShared)
		}
	}
}
