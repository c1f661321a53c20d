package main

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kgen-project/kgen/core"
)

// parseChoiceFile reads "name: value" lines. Values are taken as written, so 1.30 is not 1.3 and off is not false.
func parseChoiceFile(name string, content []byte) (core.Choices, error) {
	var document, next yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(unwrapped(core.Input{Content: content}.Text())))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s holds no choices; write lines such as 'kubernetes: 1.34'", name)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %s", name, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if err := decoder.Decode(&next); !errors.Is(err, io.EOF) && (err != nil || next.Content[0].Tag != "!!null") {
		return nil, fmt.Errorf("%s holds more than one YAML document; a file of choices has one", name)
	}
	entries := document.Content[0]
	if entries.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("%s:%d: expected lines such as 'kubernetes: 1.34'", name, entries.Line)
	}

	choices := core.Choices{}
	for i := 0; i < len(entries.Content); i += 2 {
		key := entries.Content[i]
		if err := addChoice(choices, key.Value, entries.Content[i+1]); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, key.Line, err)
		}
	}
	return choices, nil
}

// unwrapped drops what copying from a web page adds: a Markdown fence and no-break spaces. Line numbers stay.
func unwrapped(text string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(text, "\u00a0", " ")) {
		if strings.HasPrefix(line, "```") {
			line = "\n"
		}
		out.WriteString(line)
	}
	return out.String()
}

func addChoice(choices core.Choices, name string, value *yaml.Node) error {
	items := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		items = value.Content
	}
	texts := url.Values{}
	for _, item := range items {
		if item.Kind != yaml.ScalarNode {
			return fmt.Errorf("%s takes a plain value; only a choice that repeats takes a list, of plain values, of path=value items", name)
		}
		texts.Add(name, item.Value)
	}
	// A link's reader checks one entry at a time, which gives each error its line.
	read, unread := core.ParseLink(texts.Encode())
	if len(unread) > 0 {
		return unread[0]
	}
	for name, values := range read {
		if choices[name] != nil {
			return fmt.Errorf("%s is given twice; keep one", name)
		}
		choices[name] = values
	}
	return nil
}
