package site

import (
	"cmp"
	"slices"

	"github.com/kgen-project/kgen/core"
)

// A form has a few choices in plain sight, and the rest in folded groups.
type form struct {
	Main   []control
	Folded []controlGroup
}

type controlGroup struct {
	Title   string
	Choices []control
}

type control struct {
	core.ChoiceInfo
	// Radios shows every option at once, with the reason why one is disabled.
	Radios      bool
	Placeholder string
}

const (
	mainGroup  = "Main"
	mostRadios = 6
)

func (f *form) fold(group string, c control) {
	if len(f.Folded) == 0 || f.Folded[len(f.Folded)-1].Title != group {
		f.Folded = append(f.Folded, controlGroup{Title: group})
	}
	last := &f.Folded[len(f.Folded)-1]
	last.Choices = append(last.Choices, c)
}

func exampleOf(info core.ChoiceInfo) string {
	if info.Example == "" {
		return ""
	}
	return "e.g. " + info.Example
}

func generatorForm() form {
	var f form
	for _, info := range core.DescribeChoices(nil) {
		c := control{ChoiceInfo: info, Placeholder: cmp.Or(info.Default, exampleOf(info))}
		if info.Group != mainGroup {
			f.fold(info.Group, c)
			continue
		}
		c.Radios = len(info.Options) > 0 && len(info.Options) <= mostRadios
		f.Main = append(f.Main, c)
	}
	return f
}

// workbenchForm asks for the two releases. The other choices start as unknown,
// and none is disabled: what is impossible on a real node is a finding.
func workbenchForm() form {
	f := form{Main: make([]control, 2)}
	release := defaultRelease()
	for _, info := range core.DescribeChoices(nil) {
		c := control{ChoiceInfo: info, Placeholder: exampleOf(info)}
		c.Default, c.Unavailable, c.Options = "", "", openOptions(info.Options)
		switch info.Name {
		case "from":
			c.Label, c.Help, c.Default = "The node runs", "", release
			f.Main[0] = c
		case "kubernetes":
			c.Label, c.Help, c.Default = "Migrate it to", "", release
			f.Main[1] = c
		case "cloud-init":
			// It adds a file to a new bundle, and says nothing about a node.
		default:
			if info.Kind == "select" {
				c.Options = slices.Insert(c.Options, 0, core.OptionInfo{Label: "As the files show"})
			}
			f.fold("More about the node", c)
		}
	}
	return f
}

// openOptions returns the options that state something, all enabled.
func openOptions(options []core.OptionInfo) []core.OptionInfo {
	var open []core.OptionInfo
	for _, option := range options {
		if option.Value != "" && option.Value != "auto" {
			open = append(open, core.OptionInfo{Value: option.Value, Label: option.Label})
		}
	}
	return open
}

func defaultRelease() string {
	infos := core.DescribeChoices(nil)
	return infos[slices.IndexFunc(infos, func(info core.ChoiceInfo) bool { return info.Name == "kubernetes" })].Default
}
