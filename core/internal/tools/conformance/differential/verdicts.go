package differential

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// A Record is an input with what a real kubelet made of it.
type Record struct {
	Input
	Verdict harness.Verdict `json:"verdict"`
	// Reason is the start of the kubelet's message.
	Reason string `json:"reason,omitempty"`
	// Configz holds the top-level keys of /configz that differ from the set's first record, which has
	// them all. A null marks a key that is gone. It is nil if /configz was not served.
	Configz map[string]any `json:"configz,omitzero"`
}

// A Set is a corpus. The rules were developed against tuning; fresh was recorded afterwards, from another seed.
type Set struct {
	Name string
	Seed uint64
}

// sets lists the recorded corpora.
func sets() []Set { return []Set{{"tuning", 1}, {"fresh", 20261225}} }

// Inputs returns the set's distinct inputs for a release. The first is an empty configuration.
func (s Set) Inputs(release catalog.Release) []Input {
	g := newGenerator(release, s.Seed)
	inputs := []Input{{Config: header}}
	switch {
	case s.Name == "fresh":
		inputs = slices.Concat(inputs, g.mixes(27), g.layers(3))
	case release == 23 || release == 34 || release == 37:
		inputs = slices.Concat(inputs, g.sweep(), g.mixes(150), g.layers(25))
	case release == 30 || release == 38:
		inputs = slices.Concat(inputs, g.sample(300), g.mixes(120), g.layers(25))
	default:
		inputs = slices.Concat(inputs, g.sample(20), g.mixes(25), g.layers(5))
	}
	var distinct []Input
	seen := map[string]bool{}
	for _, in := range inputs {
		if !seen[in.key()] {
			seen[in.key()] = true
			distinct = append(distinct, in)
		}
	}
	return distinct
}

func (in Input) key() string { return fmt.Sprintf("%q", in) }

// Path returns the file of a release's verdicts, from this package's folder.
func (s Set) Path(release catalog.Release) string {
	return filepath.Join("../../../../../testdata/verdicts", s.Name, release.String()+".jsonl")
}

// headerMark stands for the two lines that start nearly every file.
const headerMark = "<header>"

// Load reads a release's records, each with its whole /configz.
func (s Set) Load(release catalog.Release) ([]Record, error) {
	data, err := os.ReadFile(s.Path(release))
	if err != nil {
		return nil, err
	}
	var records []Record
	for line := range strings.Lines(strings.ReplaceAll(string(data), headerMark, escapedHeader())) {
		var record Record
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", s.Path(release), len(records)+1, err)
		}
		if record.Configz != nil && len(records) > 0 {
			record.Configz = patched(records[0].Configz, record.Configz)
		}
		records = append(records, record)
	}
	return records, nil
}

// Save writes a release's records, one a line.
func (s Set) Save(release catalog.Release, records []Record) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for i, record := range records {
		if record.Configz != nil && i > 0 {
			record.Configz = difference(records[0].Configz, record.Configz)
		}
		if err := encoder.Encode(record); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(s.Path(release)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(s.Path(release), []byte(strings.ReplaceAll(out.String(), escapedHeader(), headerMark)), 0o644)
}

func escapedHeader() string { return strings.ReplaceAll(header, "\n", `\n`) }

// difference returns the keys of after that before lacks or has otherwise, and nil for those that are gone.
func difference(before, after map[string]any) map[string]any {
	changes := map[string]any{}
	for key := range before {
		if _, kept := after[key]; !kept {
			changes[key] = nil
		}
	}
	for key, value := range after {
		if !reflect.DeepEqual(before[key], value) {
			changes[key] = value
		}
	}
	return changes
}

func patched(before, changes map[string]any) map[string]any {
	after := map[string]any{}
	for _, layer := range []map[string]any{before, changes} {
		for key, value := range layer {
			if after[key] = value; value == nil {
				delete(after, key)
			}
		}
	}
	return after
}
