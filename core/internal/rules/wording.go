package rules

import (
	"path"
	"strings"

	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
)

// brief shortens a user's text for a message.
func brief(text string) string {
	text = source.Mask(strings.Join(strings.Fields(text[:min(len(text), 400)]), " "))
	if len(text) > 80 {
		return strings.ToValidUTF8(text[:77], "") + "..."
	}
	return text
}

// describeSetting names a setting with its value, and its flag if it came from one.
func describeSetting(setting *kubelet.Setting) string {
	text := setting.Path() + ": " + showValue(setting.Value)
	switch setting.Kind {
	case kubelet.FromFlag:
		return text + " (from --" + setting.Arg.Name + ")"
	case kubelet.FromDefault:
		return text + " (the default)"
	default:
		return text
	}
}

// showValue writes a value for a message, cut short if it is long.
func showValue(value any) string {
	text, isText := value.(string)
	if !isText || text == "" || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' }) {
		text = kubelet.Format(value)
	}
	return brief(text)
}

// listWords joins words as a sentence does: "a, b or c".
func listWords(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}

func fileName(file *source.File) string {
	if file.Path != "" {
		return path.Base(file.Path)
	}
	if file.Name == "-" || file.Wrapping != nil {
		return "the file"
	}
	return path.Base(file.Name)
}

// sentence starts a sentence with a name, unless that is always written in lower case.
func sentence(name string) string {
	if rest, ok := strings.CutPrefix(name, "the "); ok {
		return "The " + rest
	}
	return name
}

func dotted(keys []string) string { return brief(strings.Join(keys, ".")) }

// isOrDefaults says what a setting is, for a message.
func isOrDefaults(k *node.Kubelet, path string) string {
	if k.Setting(path).Written() {
		return "is"
	}
	return "defaults to"
}

// textsOf returns a text, such as the name, for each item.
func textsOf[T any](items []T, text func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return texts
}
