// Cataloggen writes the catalog's tables of fields, flags and gates. Run it as root, from the top of the tree:
//
//	go run ./core/internal/tools/cataloggen [-tables PREFIX] [all | MINOR...]
//
// It measures the named releases on their binaries, and keeps what the tables hold for the other verified
// ones. Releases without a binary are worked out from their neighbours and the files in curated/.
package main

import (
	"context"
	"errors"
	"flag"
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
		{"flag-defaults.tsv", "default without a config file", (*probe).flagDefaults},
		{"gates.tsv", "stage, default, gates needed", (*probe).gates},
		{"kubeadm-gates.tsv", "stage, default", (*probe).kubeadmGates},
		{controlPlanePrefix + "flags.tsv", "type in the API server, the controller manager and the scheduler", (*probe).componentFlags},
		{controlPlanePrefix + "gates.tsv", "where those three differ from the kubelet: the default, or unknown", (*probe).componentGates},
		{controlPlanePrefix + "plugins.tsv", "known to the API server", (*probe).admissionPlugins},
	}
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("cataloggen: ")
	prefix := flag.String("tables", "", "write only the tables whose names start with this")
	flag.Parse()
	if err := run(context.Background(), *prefix, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, prefix string, args []string) error {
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
		// The flags are mapped to the fields that were just measured.
		if !strings.HasPrefix(s.file, prefix) && (s.file != "fields.tsv" || !strings.HasPrefix("flags.tsv", prefix)) {
			continue
		}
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

func (s subject) isControlPlane() bool { return strings.HasPrefix(s.file, controlPlanePrefix) }

func (s subject) canMeasure(r catalog.Release) bool {
	return r.ControlPlaneMeasured() || r.Verified() && !s.isControlPlane()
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
		if !s.canMeasure(p.release) {
			continue
		}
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
	t.fillGaps(corrections, func(r catalog.Release) bool { return s.canMeasure(r) && (len(t[r]) > 0 || s.isControlPlane()) })
	return "# Written by cataloggen. Columns: name, releases, " + s.columns + ".\n" + t.String(), nil
}
