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
	Words []Word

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
		arg := &Arg{Dashes: len(word.Text) - len(text), Span: word.Span, Words: []Word{word}, command: c}
		arg.Name, arg.Value, arg.HasValue = strings.Cut(text, "=")
		if level := strings.TrimPrefix(text, "v"); arg.Dashes == 1 && level != "" && strings.Trim(level, "0123456789") == "" && level != text {
			arg.Name, arg.Value, arg.HasValue = "v", level, true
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
func Last(args []*Arg, name string) *Arg {
	for _, arg := range slices.Backward(args) {
		if arg.Name == name && arg.Dashes > 0 {
			return arg
		}
	}
	return nil
}

// Remove returns the edits that take the argument out.
func (a *Arg) Remove() (ops []edit.Op) {
	for _, word := range slices.Backward(a.Words) {
		ops = append(ops, edit.Delete(a.command.Doc, word.Keys...))
	}
	return ops
}

// isItem reports whether the argument is a name and a value in a list of extraArgs.
func (a *Arg) isItem() bool { return a.command.Doc.Root.Get(a.Words[0].Keys...).Kind == tree.Map }

// Rename returns the edits that give the argument another name.
func (a *Arg) Rename(name string) []edit.Op {
	doc, keys := a.command.Doc, a.Words[0].Keys
	switch _, value, isJoined := strings.Cut(a.Words[0].Text, "="); {
	case a.command.IsManifest && isJoined:
		return []edit.Op{edit.Set(doc, "--"+name+"="+value, keys...)}
	case a.command.IsManifest:
		return []edit.Op{edit.Set(doc, "--"+name, keys...)}
	case a.isItem():
		return []edit.Op{edit.Set(doc, name, append(slices.Clip(keys), "name")...)}
	}
	return []edit.Op{edit.Rename(doc, name, keys...)}
}

// ReplaceItem returns the edits that put text in the place of an item of a comma-separated value.
// Empty text removes the item, and with the last one the argument.
func (a *Arg) ReplaceItem(index int, text string) []edit.Op {
	items := strings.Split(a.Value, ",")
	if items[index] = text; text == "" {
		items = slices.Delete(items, index, index+1)
	}
	value, keys := strings.Join(items, ","), a.Words[len(a.Words)-1].Keys
	switch {
	case strings.Trim(value, ", ") == "":
		return a.Remove()
	case a.command.IsManifest && len(a.Words) == 1:
		value = "--" + a.Name + "=" + value
	case a.isItem():
		keys = append(slices.Clip(keys), "value")
	}
	return []edit.Op{edit.Set(a.command.Doc, value, keys...)}
}
