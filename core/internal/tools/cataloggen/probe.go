package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

const emptyConfig = fixture.KubeletHeader

// A probe questions one release's binaries.
type probe struct {
	ctx     context.Context
	release catalog.Release
	// fieldRows are kept for mapping the flags, which are measured after them.
	fieldRows rows
}

func (p *probe) output(program string, args ...string) (string, error) {
	output, _, err := harness.Output(p.ctx, p.release, program, args...)
	return output, err
}

// serve starts the kubelet with an empty configuration, and fails unless it shows its settings.
func (p *probe) serve() (*harness.KubeletResult, error) {
	result, err := harness.Kubelet{Release: p.release, Config: emptyConfig, WantMetrics: true}.Run(p.ctx)
	if err == nil && result.Effective == nil {
		err = fmt.Errorf("no /configz: %v", result.Outcome)
	}
	return result, err
}

// unlisted returns the names that the help did not list, but whose text is in the binary.
// Only those can be hidden in it.
func (p *probe) unlisted(program string, names []string, listed rows) ([]string, error) {
	binary, err := os.ReadFile(harness.Binary(p.release, program))
	return slices.DeleteFunc(names, func(name string) bool {
		_, ok := listed[name]
		return ok || !bytes.Contains(binary, []byte(name))
	}), err
}
