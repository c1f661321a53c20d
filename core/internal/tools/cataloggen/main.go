// Cataloggen writes the catalog's tables of fields, flags and gates. Run it as root, from the top of the tree:
//
//	go run ./core/internal/tools/cataloggen [all | MINOR...]
//
// It measures the named releases on their binaries, and keeps what the tables hold for the other verified
// ones. Releases without a binary are worked out from their neighbours and the files in curated/.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

const dataDir = "core/internal/catalog/data"

// A subject is one of the catalog's tables.
type subject struct {
	file    string
	columns string
	// measure is given the table so far, for the names and types that other releases show.
	measure func(*probe, table) (rows, error)
}

func subjects() []subject {
	return []subject{
		{"fields.tsv", "type, marks, default", (*probe).fields},
		{"flags.tsv", "type, field, marks", (*probe).flags},
		{"gates.tsv", "stage, default, gates needed", (*probe).gates},
		{"kubeadm-gates.tsv", "stage, default", (*probe).kubeadmGates},
	}
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("cataloggen: ")
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	var probes []*probe
	if len(args) > 0 {
		releases, err := harness.Select(strings.Join(args, " "))
		if err != nil {
			return err
		}
		for _, r := range releases {
			probes = append(probes, &probe{ctx: ctx, release: r})
		}
	}
	for _, s := range subjects() {
		path := filepath.Join(dataDir, s.file)
		old, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		text, err := s.generate(string(old), probes)
		if err != nil {
			return fmt.Errorf("%s: %w", s.file, err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// generate returns a table's new text.
func (s subject) generate(old string, probes []*probe) (string, error) {
	t, err := parseTable(old)
	if err != nil {
		return "", err
	}
	corrections, err := curated(s.file)
	if err != nil {
		return "", err
	}
	var failures []error
	for _, p := range probes {
		log.Printf("measuring %s of %s", s.file, p.release.Binary())
		if found, err := s.measure(p, t); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", p.release, err))
		} else {
			t[p.release] = found
		}
	}
	if failures != nil {
		return "", errors.Join(failures...)
	}
	t.fillGaps(corrections, func(r catalog.Release) bool { return r.Verified() && len(t[r]) > 0 })
	return "# Written by cataloggen. Columns: name, releases, " + s.columns + ".\n" + t.String(), nil
}
