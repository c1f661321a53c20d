// Package steps reads the commands out of a guide's Markdown, as a person finds them there.
package steps

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// A Step is what stands under one heading.
type Step struct {
	// Part is the title of the level 2 heading above. Title is empty for a part's introduction.
	Part, Title string
	// Do, Verify and Back hold the step's blocks of shell.
	Do, Verify, Back []string
	// Prose is its paragraphs.
	Prose string
}

// Blocks returns all of the step's blocks of shell.
func (s Step) Blocks() []string { return slices.Concat(s.Do, s.Verify, s.Back) }

// Parse returns a guide's steps in order. Titles lose their numbers.
func Parse(markdown string) []Step {
	source := []byte(markdown)
	step := new(Step)
	var all []Step
	blocks := &step.Do
	// The walk's function returns no error.
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Type() != ast.TypeBlock {
			return ast.WalkContinue, nil
		}
		content := string(node.Lines().Value(source))
		switch node := node.(type) {
		case *ast.Heading:
			all = append(all, *step)
			step = &Step{Part: step.Part, Title: strings.TrimLeft(content, "0123456789. ")}
			if node.Level <= 2 {
				step = &Step{Part: content}
			}
			blocks = &step.Do
		case *ast.Paragraph:
			step.Prose += content + "\n"
			if strings.HasPrefix(content, "**Verify**") {
				blocks = &step.Verify
			} else if strings.HasPrefix(content, "**Rollback**") {
				blocks = &step.Back
			}
		case *ast.FencedCodeBlock:
			if string(node.Language(source)) == "sh" {
				*blocks = append(*blocks, content)
			}
		}
		return ast.WalkContinue, nil
	})
	return append(all, *step)[1:]
}
