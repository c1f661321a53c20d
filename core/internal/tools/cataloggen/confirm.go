package main

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// A trial is a flag with a value that differs from the default, and the field that should then change.
type trial struct {
	field string
	args  []string
	// want is the field's exact value, where the sample is a number or a string of our own making.
	want any
}

// confirmFields starts the kubelet with every flag that is said to have a field, and finds the change in /configz.
func (p *probe) confirmFields(flags rows, notes map[string]flagNote) error {
	base, err := p.serve()
	if err != nil {
		return err
	}
	var trials []trial
	for i, name := range slices.Sorted(maps.Keys(flags)) {
		t := trial{field: flags.column(name, 1)}
		sample := notes[name].sample
		if t.field == "" || sample == "-" {
			continue
		}
		if sample == "" {
			sample, t.want = arbitrary(flags.column(name, 0), valueAt(base.Effective, t.field), i)
		}
		t.args = strings.Fields("--" + name + "=" + sample)
		trials = append(trials, t)
	}
	return p.confirm(trials, base.Effective)
}

// arbitrary returns a value that no other flag gets, as a flag takes it and, if known, as /configz shows it.
func arbitrary(kind string, current any, index int) (text string, shown any) {
	number := 200 + index
	switch kind {
	case "bool":
		return strconv.FormatBool(current != true), nil
	case "duration":
		return fmt.Sprintf("%ds", number), nil
	case "string":
		text = fmt.Sprintf("/tmp/sample-%d", number)
		return text, text
	}
	return strconv.Itoa(number), float64(number)
}

// confirm tries flags together, since a start is dear, and halves a group that the kubelet refuses.
func (p *probe) confirm(trials []trial, base map[string]any) error {
	// Old releases keep many fields behind a gate.
	args := []string{"--feature-gates=AllAlpha=true"}
	if p.release.ChecksGateNeeds() {
		args[0] += ",AllBeta=true"
	}
	for _, t := range trials {
		args = append(args, t.args...)
	}
	result, err := harness.Kubelet{Release: p.release, Config: emptyConfig, Args: args}.Run(p.ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, t := range trials {
		got := valueAt(result.Effective, t.field)
		if result.Effective == nil || reflect.DeepEqual(got, valueAt(base, t.field)) || t.want != nil && got != t.want {
			failures = append(failures, fmt.Errorf("%s leaves %s at %v (%v): see curated/flag-notes.tsv", t.args, t.field, got, result.Outcome))
		}
	}
	if half := len(trials) / 2; failures != nil && half > 0 {
		return errors.Join(p.confirm(trials[:half], base), p.confirm(trials[half:], base))
	}
	return errors.Join(failures...)
}

func valueAt(config map[string]any, path string) any {
	var value any = config
	for key := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}
