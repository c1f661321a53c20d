package controlplane

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// An Arg is a flag with its value, or a word that is no flag.
type Arg struct {
	// Name has no leading dashes, and dashes for underscores where those count as such. Type is empty if the program has no such flag.
	Name, Type, Value string
	// Dashes counts those before the name. Only two, or one before a letter, make a flag.
	Dashes int
	// HasValue is false for a flag that stands alone.
	HasValue bool
	Span     source.Span
	// Words has two if the value is a word of its own.
	Words []*Word

	command *Command
}

// Args parses the words as the program of a release does.
func (c *Command) Args(release catalog.Release) (args []*Arg) {
	for i := 0; i < len(c.Words); i++ {
		word := c.Words[i]
		if word.Text == "" || word.Text == "--" {
			continue
		}
		text := strings.TrimLeft(word.Text, "-")
		arg := &Arg{Dashes: len(word.Text) - len(text), Span: word.Span, Words: []*Word{word}, command: c}
		arg.Name, arg.Value, arg.HasValue = strings.Cut(text, "=")
		if text != "v" && strings.TrimRight(word.Text, "0123456789") == "-v" {
			arg.Name, arg.Value, arg.HasValue = "v", text[1:], true
		}
		if arg.Dashes > 0 {
			if release.ControlPlaneTakesUnderscores() {
				arg.Name = strings.ReplaceAll(arg.Name, "_", "-")
			}
			arg.Type = c.Program.FlagType(release, arg.Name)
		}
		// A known flag takes the next word, whatever it is. What an unknown one would take can only be guessed.
		if next := i + 1; arg.Dashes > 0 && !arg.HasValue && arg.Type != "bool" && next < len(c.Words) &&
			(arg.Type != "" || !strings.HasPrefix(c.Words[next].Text, "-")) {
			arg.Value, arg.HasValue, arg.Words, i = c.Words[next].Text, true, append(arg.Words, c.Words[next]), next
		}
		args = append(args, arg)
	}
	return args
}

// Last returns the last use of a flag, or nil.
func Last(args []*Arg, name string) (last *Arg) {
	for _, arg := range args {
		if arg.Name == name && arg.Dashes > 0 {
			last = arg
		}
	}
	return last
}

// Remove returns the edits that take the argument out.
func (a *Arg) Remove() []edit.Op {
	ops := make([]edit.Op, len(a.Words))
	for i, word := range a.Words {
		ops[len(ops)-1-i] = edit.Delete(a.command.Doc, word.Keys...)
	}
	return ops
}

// set writes text in the place of a word or, in a list of extraArgs, of a field of its item.
func (a *Arg) set(word *Word, field, text string) []edit.Op {
	doc, keys := a.command.Doc, word.Keys
	if doc.Root.Get(keys...).Kind == tree.Map {
		keys = below(keys, field)
	} else if field == "name" && !a.command.IsManifest {
		return []edit.Op{edit.Rename(doc, text, keys...)}
	}
	return []edit.Op{edit.Set(doc, text, keys...)}
}

// Rename returns the edits that give the argument another name.
func (a *Arg) Rename(name string) []edit.Op {
	if a.command.IsManifest {
		name = "--" + name
		if a.HasValue && len(a.Words) == 1 {
			name += "=" + a.Value
		}
	}
	return a.set(a.Words[0], "name", name)
}

// ReplaceItem returns the edits that put text in the place of an item of a comma-separated value.
// Empty text removes the item, and with the last one the argument.
func (a *Arg) ReplaceItem(index int, text string) []edit.Op {
	items := strings.Split(a.Value, ",")
	if items[index] = text; text == "" {
		items = slices.Delete(items, index, index+1)
	}
	value := strings.Join(items, ",")
	if strings.Trim(value, ", ") == "" {
		return a.Remove()
	}
	if a.command.IsManifest && len(a.Words) == 1 {
		value = "--" + a.Name + "=" + value
	}
	return a.set(a.Words[len(a.Words)-1], "value", value)
}
