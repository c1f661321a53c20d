// Package host reads the files with which a Linux host sets itself up at boot: kernel parameters and modules, swap, logind and the resolver.
package host

import (
	"iter"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
)

// An Assignment is a line "key = value", or a word alone.
type Assignment struct {
	Section, Key, Value string
	At                  source.Span
}

// assignments yields the lines of some files in order, without comments. A section's header has an empty Key.
func assignments(files []*source.File) iter.Seq[Assignment] {
	return func(yield func(Assignment) bool) {
		for _, file := range files {
			section := ""
			for line := range file.All().Lines() {
				line = line.Trim()
				key, value, _ := strings.Cut(line.Text(), "=")
				switch key = strings.TrimSpace(key); {
				case key == "" || key[0] == '#' || key[0] == ';':
					continue
				case key[0] == '[':
					section, key = strings.Trim(key, "[]"), ""
				}
				if !yield(Assignment{section, key, strings.TrimSpace(value), line}) {
					return
				}
			}
		}
	}
}

// ValueSpan returns where the value is written.
func (a Assignment) ValueSpan() source.Span {
	length := len(a.At.Text())
	return a.At.Slice(length-len(a.Value), length)
}
