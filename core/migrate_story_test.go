package core

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

// A story is one file of testdata/migrations: a sentence, a line of choices, a node's files, and
// last what the migration makes of them: "result", and "migration-guide.md" if that is there.
type story struct {
	name    string
	archive *txtar.Archive
	choices Choices
	root    fstest.MapFS
}

func readStories(t testing.TB) []story {
	t.Helper()
	const folder = "../testdata/migrations"
	entries, err := os.ReadDir(folder)
	if err != nil || len(entries) == 0 {
		t.Fatalf("found no stories: %v", err)
	}
	var stories []story
	for _, entry := range entries {
		s := story{name: path.Join(folder, entry.Name()), root: fstest.MapFS{}}
		if s.archive, err = txtar.ParseFile(s.name); err != nil {
			t.Fatal(err)
		}
		_, choices, _ := strings.Cut(string(s.archive.Comment), "\n")
		s.choices = choicesOf(strings.Fields(choices)...)
		for _, file := range s.archive.Files {
			if strings.Contains(file.Name, "/") {
				s.root[file.Name] = &fstest.MapFile{Data: file.Data}
			}
		}
		stories = append(stories, s)
	}
	return stories
}

// outcome lists the changes, what is left to a person, the effects that are no mere defaults, and the diff.
func outcome(result *Result) string {
	var out strings.Builder
	for _, c := range result.Changes {
		fmt.Fprintf(&out, "%s %s:%d %s\n", c.Release, c.File, c.Line, c.Summary)
	}
	for _, a := range result.Actions {
		fmt.Fprintf(&out, "to do: %s %s:%d %s. %s\n", a.Release, a.File, a.Line, a.Summary, a.Reason)
	}
	for line := range strings.Lines(guideOf(result)) {
		if strings.Contains(line, " stays a flag. ") {
			out.WriteString(line)
		}
	}
	for _, e := range result.Effects {
		if e.Cause != "default" {
			fmt.Fprintf(&out, "effect: %s: %v -> %v (%s)\n", e.Setting, e.Before, e.After, e.Cause)
		}
	}
	for _, f := range result.Findings {
		if isErrorFinding(f) {
			fmt.Fprintf(&out, "left: %s: %s\n  fix: %s\n", f.Rule, f.Message, f.Fix)
		}
	}
	return out.String() + result.Diff
}

func TestMigrationStories(t *testing.T) {
	for _, s := range readStories(t) {
		t.Run(path.Base(s.name), func(t *testing.T) {
			result := mustMigrate(t, Request{Choices: s.choices, Root: s.root})
			got := &txtar.Archive{Comment: s.archive.Comment}
			for _, file := range s.archive.Files {
				if file.Name == "migration-guide.md" {
					steps, _, _ := strings.Cut(guideOf(result), "\n## Afterwards") // The warnings have their own tests.
					file.Data = []byte(steps)
				}
				if file.Name != "result" {
					got.Files = append(got.Files, file)
				}
			}
			got.Files = append(got.Files, txtar.File{Name: "result", Data: []byte(outcome(result))})
			if os.Getenv("KGEN_UPDATE") != "" {
				if err := os.WriteFile(s.name, txtar.Format(got), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(txtar.Format(s.archive)), string(txtar.Format(got))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if second := mustMigrate(t, Request{Choices: s.choices, Root: migratedRoot(s.root, result)}); second.Diff != "" {
				t.Errorf("a second run changes\n%s", second.Diff)
			}
		})
	}
}

// The guide makes each release's edits with a command of its own. Together they must come to the same files.
func TestGuideCommandsAddUpToTheMigration(t *testing.T) {
	for _, s := range readStories(t) {
		result, root := mustMigrate(t, Request{Choices: s.choices, Root: s.root}), s.root
		if result.Choices["from"][0] < "1.17" {
			continue
		}
		for line := range strings.Lines(guideOf(result)) {
			arguments, runs := strings.CutPrefix(strings.TrimSuffix(line, " --root / --write\n"), "kgen migrate ")
			if !runs {
				continue
			}
			choices := Choices{}
			for pair := range slices.Chunk(strings.Fields(arguments), 2) {
				choices[pair[0][2:]] = pair[1:]
			}
			root = migratedRoot(root, mustMigrate(t, Request{Choices: choices, Root: root}))
		}
		if diff := cmp.Diff(textsOf(migratedRoot(s.root, result)), textsOf(root)); diff != "" {
			t.Errorf("%s (-at once +hop by hop):\n%s", s.name, diff)
		}
	}
}

// FuzzMigrate puts any text in the place of one file of a story.
func FuzzMigrate(f *testing.F) {
	stories := readStories(f)
	for i, s := range stories {
		for j, name := range slices.Sorted(maps.Keys(s.root)) {
			if (i+j)%4 == 0 {
				f.Add(uint8(i), uint8(j), s.root[name].Data)
			}
		}
	}
	f.Fuzz(func(t *testing.T, story, file uint8, content []byte) {
		s := stories[int(story)%len(stories)]
		root, names := maps.Clone(s.root), slices.Sorted(maps.Keys(s.root))
		root[names[int(file)%len(names)]] = &fstest.MapFile{Data: content}
		result, err := Migrate(Request{Choices: s.choices, Root: root})
		if err != nil {
			return
		}
		if result.Diff != "" && len(result.Changes) == 0 {
			t.Errorf("an edit has no reason:\n%s", result.Diff)
		}
		for _, file := range result.Files {
			if file.Apply == "keep" && !slices.Equal(file.Bytes(), root[file.Name].Data) && len(content)%2 == 0 {
				t.Errorf("%s was to be kept, and differs", file.Name)
			}
		}
	})
}

// Lines are dropped, repeated, swapped and cut at random, as a careless edit would.
func TestMigrateSurvivesDamagedFiles(t *testing.T) {
	for i, s := range readStories(t) {
		for seed := range uint64(4) {
			random := rand.New(rand.NewPCG(seed, uint64(i)))
			root, names := maps.Clone(s.root), slices.Sorted(maps.Keys(s.root))
			name := names[random.IntN(len(names))]
			lines := slices.Collect(strings.Lines(string(root[name].Data)))
			a, b := random.IntN(len(lines)), random.IntN(len(lines))
			switch random.IntN(5) {
			case 0:
				lines[a] = ""
			case 1:
				lines[a] += lines[b]
			case 2:
				lines[a], lines[b] = lines[b], lines[a]
			case 3:
				lines[a] = lines[a][:random.IntN(len(lines[a]))] + "\n"
			default:
				lines = lines[:a]
			}
			root[name] = &fstest.MapFile{Data: []byte(strings.Join(lines, ""))}
			first, err := Migrate(Request{Choices: s.choices, Root: root})
			if err != nil {
				continue
			}
			arrived := maps.Clone(s.choices)
			delete(arrived, "from")
			if second := mustMigrate(t, Request{Choices: arrived, Root: migratedRoot(root, first)}); second.Diff != "" {
				t.Errorf("%s, seed %d: with %s as\n%s\na second run changes\n%s", s.name, seed, name, root[name].Data, second.Diff)
			}
		}
	}
}
