package core

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const kubeletHeader = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

func rootOfTexts(files map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

func rootOfInputs(inputs []Input) fstest.MapFS {
	root := fstest.MapFS{}
	for _, input := range inputs {
		root[input.Name] = &fstest.MapFile{Data: input.Content}
	}
	return root
}

func textsOf(root fstest.MapFS) map[string]string {
	texts := map[string]string{}
	for name, file := range root {
		texts[name] = string(file.Data)
	}
	return texts
}

// choicesOf reads choices written as name=value, or as flags.
func choicesOf(pairs ...string) Choices {
	choices := Choices{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(strings.TrimPrefix(pair, "--"), "=")
		choices[name] = append(choices[name], value)
	}
	return choices
}

func mustCheck(t testing.TB, request Request) *Result {
	t.Helper()
	result, err := Check(request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mustMigrate(t testing.TB, request Request) *Result {
	t.Helper()
	result, err := Migrate(request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// migratedRoot returns a root with a migration's files written into it.
func migratedRoot(root fstest.MapFS, result *Result) fstest.MapFS {
	root = maps.Clone(root)
	for _, file := range result.Files {
		if file.Apply == "remove" {
			delete(root, file.Name)
		} else if file.Apply != "" {
			root[file.Name] = &fstest.MapFile{Data: file.Bytes()}
		}
	}
	return root
}

func guideOf(result *Result) string { return result.Files[len(result.Files)-1].Content }

func listFindings(findings []Finding) string {
	var out strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&out, "\n%s %s %s:%d: %s %s", f.Severity, f.Rule, f.File, f.Line, f.Message, f.Fix)
	}
	return out.String()
}

func isErrorFinding(f Finding) bool { return f.Severity == Error }

func placesOf(findings []Finding, severities ...Severity) []string {
	var places []string
	for _, f := range findings {
		if slices.Contains(severities, f.Severity) {
			places = append(places, fmt.Sprintf("%s@%s:%d", f.Rule, f.File, f.Line))
		}
	}
	return places
}
