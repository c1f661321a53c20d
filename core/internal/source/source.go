// Package source holds a user's text and positions in it.
package source

import "strings"

// A File is one input, decoded to UTF-8 with its line ends kept.
type File struct {
	// Name is what findings show: the path under the root, or a loose file's name.
	Name string
	// Path is the absolute path on the node, or empty if it is not known.
	Path string
	Text string
}

// Span returns the bytes of the file's text from start up to end.
func (f *File) Span(start, end int) Span { return Span{File: f, Start: start, End: end} }

// A Span is a range of bytes in a file's text. The zero Span is nowhere.
type Span struct {
	File       *File
	Start, End int
}

// Text returns the text that the span covers.
func (s Span) Text() string {
	if s.File == nil {
		return ""
	}
	return s.File.Text[s.Start:s.End]
}

// Line returns the line that the span starts on, from 1; 0 for the zero Span.
func (s Span) Line() int {
	if s.File == nil {
		return 0
	}
	return 1 + strings.Count(s.File.Text[:s.Start], "\n")
}

// A Word is one argument of a command line, after quoting and expansion.
type Word struct {
	Text string
	// Span is where the word was written, with its own quotes.
	Span Span
}

// An Edit replaces a span with new text. An empty span inserts.
type Edit struct {
	Span Span
	Text string
}

// An Error is a fault at a place in a file, such as bad syntax.
type Error struct {
	Span  Span
	Cause string
}

func (e *Error) Error() string { return e.Cause }
