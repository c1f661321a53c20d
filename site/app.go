package site

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/kgen-project/kgen/core"
)

// applyLabels word each core.File.Apply for a card's badge.
var applyLabels = map[string]string{
	"create": "new file", "merge": "merge", "written-by-kubeadm": "the installer writes it", "for-reading": "for reading",
	"edit": "edited", "keep": "unchanged", "remove": "remove",
}

// classicProblems are the workbench's examples. Each opens a rule's broken example.
var classicProblems = []struct{ Title, Rule string }{
	{"cgroup driver mismatch", "cgroup-driver-mismatch"},
	{"Deprecated flags", "deprecated-flag"},
	{"Lost reservation", "duplicate-field"},
	{"Swap is on", "swap-on"},
	{"Setting never arrives", "kubeadm-wrong-document"},
}

type guide struct {
	File core.File
	HTML template.HTML
}

// addGenerator writes the first page, with the default bundle in it.
func (b *builder) addGenerator() error {
	result, err := core.Generate(nil)
	if err != nil {
		return fmt.Errorf("generating the default bundle: %w", err)
	}
	files, guide, err := splitGuide(result.Files)
	if err != nil {
		return err
	}
	verification := map[string]string{}
	for _, version := range core.Versions() {
		verification[version.Release] = fmt.Sprintf("Kubernetes %s is %s.", version.Release, version.Evidence)
	}
	scriptData := b.sharedScriptData()
	scriptData["verification"] = verification
	if scriptData["completions"], err = b.addJSON("completions", b.completions()); err != nil {
		return err
	}
	return b.addPage(page{
		Template: "generate", Section: generateSection, Title: "Configure a Kubernetes node",
		Description: "Choose a release, a runtime, an init system and swap. Get kubelet, kubeadm and runtime files that agree with each other, and a guide to applying them.",
		Script:      "generate/main.js", ScriptData: scriptData, Engine: b.engineFolder, DefaultLink: result.Link,
		Data: map[string]any{
			"Form": generatorForm(), "Presets": core.Presets(), "Result": result,
			"Files": cardsOf(files, result.Install), "Guide": guide, "Verification": verification,
		},
	})
}

// A card is a file, as the page shows it.
type card struct {
	core.File
	// Step is its place among the files to install, from 1. It is 0 for one that is only there to read.
	Step      int
	IsCurrent bool
}

// cardsOf puts the files to install first, in order. The one to show is the bundle's first among those, which is its main one.
func cardsOf(files []core.File, install []string) []card {
	var cards []card
	for _, file := range files {
		step := slices.Index(install, file.Name) + 1
		cards = append(cards, card{file, step, step > 0 && !slices.ContainsFunc(cards, func(c card) bool { return c.IsCurrent })})
	}
	slices.SortStableFunc(cards, func(a, b card) int { return cmp.Or(a.Step, len(files)) - cmp.Or(b.Step, len(files)) })
	return cards
}

// A completion is a name that the choice "set" takes.
type completion struct {
	Name  string `json:"name"`
	Text  string `json:"text"`
	First string `json:"first"`
	Last  string `json:"last"`
}

func (b *builder) completions() []completion {
	var all []completion
	add := func(prefix string, entries []core.Entry) {
		for _, entry := range entries {
			first, last := entry.Periods[0], entry.Periods[len(entry.Periods)-1]
			if entry.Description != "" && last.Type != "object" && !strings.Contains(entry.Name, "[]") {
				all = append(all, completion{prefix + entry.Name, strings.ReplaceAll(entry.Description, "`", ""), first.First, last.Last})
			}
		}
	}
	add("", b.reference.Fields)
	add("featureGates.", b.reference.Gates)
	return all
}

// splitGuide takes the guide out of a bundle, and renders it for readers without scripts.
func splitGuide(bundle []core.File) ([]core.File, guide, error) {
	at := slices.IndexFunc(bundle, func(file core.File) bool { return strings.HasSuffix(file.Name, ".md") })
	if at < 0 {
		return bundle, guide{}, nil
	}
	text := parseMarkdown([]byte(bundle[at].Content))
	for _, heading := range nodesOf[*ast.Heading](text.root) {
		heading.Level++
	}
	text.labelCells()
	html, err := text.html()
	return slices.Concat(bundle[:at], bundle[at+1:]), guide{bundle[at], html}, err
}

func (b *builder) addWorkbench() error {
	examples := map[string]core.Example{}
	for _, rule := range b.rules {
		examples[rule.ID] = rule.Broken
	}
	for _, problem := range classicProblems {
		if _, found := examples[problem.Rule]; !found {
			b.warn("the example %q needs the rule %s, which is none of %v", problem.Title, problem.Rule, slices.Sorted(maps.Keys(examples)))
		}
	}
	examplesFile, err := b.addJSON("examples", examples)
	if err != nil {
		return err
	}
	scriptData := b.sharedScriptData()
	scriptData["examples"], scriptData["defaultRelease"] = examplesFile, defaultRelease()
	workbench := workbenchForm()
	var facts []string
	for _, fact := range workbench.Folded[0].Choices {
		facts = append(facts, fact.Name)
	}
	scriptData["facts"] = facts
	return b.addPage(page{
		Address: "check/", Template: "check", Section: checkSection, Title: "Check and migrate a node",
		Description: "See what is wrong with a node’s own files and logs, what the kubelet makes of its settings, and what they must become for another release.",
		Script:      "check/main.js", ScriptData: scriptData, Engine: b.engineFolder,
		Data: map[string]any{"Form": workbench, "Examples": classicProblems, "Guide": guide{}, "CollectCommand": core.CollectCommand()},
	})
}

// sharedScriptData is what the file cards of both pages need.
func (b *builder) sharedScriptData() map[string]any {
	var settings []string
	for _, field := range b.reference.Fields {
		settings = append(settings, field.Name)
	}
	return map[string]any{"settings": settings, "applyLabels": applyLabels}
}
