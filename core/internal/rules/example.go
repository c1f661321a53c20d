package rules

import (
	"embed"
	"slices"
	"strings"
)

// Only the reference needs the examples, so the linker leaves them out of the WebAssembly engine.
//
//go:embed examples/*.txt
var examples embed.FS

// An Example is a small node.
type Example struct {
	// Choices are "name=value".
	Choices []string
	// Root is true if the files must be read as a node's file system, not as loose files.
	Root  bool
	Files []ExampleFile
}

// An ExampleFile is named by its path under the root.
type ExampleFile struct{ Name, Content string }

// A Page is what the reference says about a rule.
type Page struct {
	// Why says what goes wrong, Log what the real program prints, if anything, and Source where that was read or how it was measured.
	Why, Log, Source string
	// Broken is a node that the rule reports, and Fixed the same node put right.
	Broken, Fixed Example
}

// Page returns the rule's page. The file's form is:
//
//	why: ...
//	log: ...
//	source: ...
//
//	kubernetes=1.34 swap=node-only [root]
//	-- etc/a --
//	the broken node's files
//	-- fixed [choices that differ] --
//	-- etc/a --
//	the files that differ; an empty one is removed
func (r *Rule) Page() (page Page) {
	text, _ := examples.ReadFile("examples/" + r.ID + ".txt") // A test finds a missing one.
	head, nodes, _ := strings.Cut(string(text), "\n\n")
	values := map[string]string{}
	for line := range strings.SplitSeq(head, "\n") {
		key, value, _ := strings.Cut(line, ": ")
		values[key] = value
	}
	page.Why, page.Log, page.Source = values["why"], values["log"], values["source"]
	page.Broken, page.Fixed = readExamples(nodes)
	return page
}

func readExamples(text string) (broken, fixed Example) {
	before, after, _ := strings.Cut(text, "\n-- fixed")
	broken = readExample(before + "\n")
	changes := readExample(strings.Replace(after, " --\n", "\n", 1))

	fixed = Example{Root: broken.Root, Choices: slices.Clone(broken.Choices), Files: slices.Clone(broken.Files)}
	for _, choice := range changes.Choices {
		name, _, _ := strings.Cut(choice, "=")
		fixed.Choices = slices.DeleteFunc(fixed.Choices, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		fixed.Choices = append(fixed.Choices, choice)
	}
	for _, file := range changes.Files {
		if at := slices.IndexFunc(fixed.Files, func(old ExampleFile) bool { return old.Name == file.Name }); at >= 0 {
			fixed.Files[at] = file
		} else {
			fixed.Files = append(fixed.Files, file)
		}
	}
	fixed.Files = slices.DeleteFunc(fixed.Files, func(file ExampleFile) bool { return file.Content == "" })
	return broken, fixed
}

func readExample(text string) Example {
	var example Example
	head, body, _ := strings.Cut(text, "\n")
	for word := range strings.FieldsSeq(head) {
		if word == "root" {
			example.Root = true
		} else {
			example.Choices = append(example.Choices, word)
		}
	}
	for line := range strings.Lines(body) {
		if strings.HasPrefix(line, "-- ") && strings.HasSuffix(line, " --\n") {
			example.Files = append(example.Files, ExampleFile{Name: strings.Fields(line)[1]})
		} else if len(example.Files) > 0 {
			example.Files[len(example.Files)-1].Content += line
		}
	}
	return example
}
