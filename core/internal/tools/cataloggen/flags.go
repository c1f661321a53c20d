package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// helpEntry matches a flag's entry in the help: its name, the word for its value, and its text, which may have more lines.
var helpEntry = regexp.MustCompile(`(?m)^  (?:-\w,|   ) --([\w-]+)(?: (\S.*?))?  +(.*(?:\n(?: {7}.*|\S.*)?)*)$`)

// flags lists those in the help, and the hidden ones, which only the log shows.
func (p *probe) flags(known table) (rows, error) {
	help, err := p.output("kubelet", "--help")
	if err != nil {
		return nil, err
	}
	notes, found := flagNotes(), rows{}
	for _, entry := range helpEntry.FindAllStringSubmatch(help, -1) {
		name, usage := strings.ReplaceAll(entry[1], "_", "-"), entry[3]
		kind, _, bare := strings.Cut(entry[2], "[=")
		kind = cmp.Or(notes[name].kind, kind, "bool")
		field := p.fieldOf(name, notes)
		if field == "" && strings.Contains(usage, "should be set via the config file") {
			return nil, fmt.Errorf("--%s has a field by another name: add it to curated/flag-notes.tsv", name)
		}
		found.set(name, kind, field, marks(map[string]bool{"deprecated": strings.Contains(usage, "(DEPRECATED"), "bare": bare}))
	}
	if err := p.addHiddenFlags(found, known, notes); err != nil {
		return nil, err
	}
	return found, p.confirmFields(found, notes)
}

// statedDefault matches the end of a flag's text, where the help gives any default that is not zero.
var statedDefault = regexp.MustCompile(`\(default (.*?)\)(?: \(DEPRECATED.*)?\s*$`)

// flagDefaults lists the defaults of the flags in the help.
func (p *probe) flagDefaults(table) (rows, error) {
	help, err := p.output("kubelet", "--help")
	zeros := map[string]string{"bool": "false", "int": "0", "int32": "0", "uint": "0", "float": "0", "Level": "0", "duration": "0s"}
	found := rows{}
	for _, entry := range helpEntry.FindAllStringSubmatch(help, -1) {
		flag := p.release.Flag(entry[1])
		if flag == nil {
			return nil, fmt.Errorf("the catalog lacks --%s: run cataloggen again, now that flags.tsv has it", entry[1])
		}
		if stated := statedDefault.FindStringSubmatch(entry[3]); stated != nil {
			found.set(flag.Name, stated[1])
		} else if zero := zeros[flag.Type]; zero != "" {
			found.set(flag.Name, zero)
		}
	}
	return found, err
}

func marks(set map[string]bool) string {
	var names []string
	for name, on := range set {
		if on {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, ",")
}

// loggedFlag matches a line of the list of all flags that a program logs at -v=1.
var loggedFlag = regexp.MustCompile(`FLAG: --([\w-]+)=`)

// addHiddenFlags takes a hidden flag's type from the notes, or from a release whose help shows it.
func (p *probe) addHiddenFlags(found rows, known table, notes map[string]flagNote) error {
	logged, err := harness.Kubelet{Release: p.release, ValidateOnly: true, Args: []string{"-v=1"}}.Run(p.ctx)
	if err != nil {
		return err
	}
	matches := loggedFlag.FindAllStringSubmatch(logged.Log, -1)
	if len(matches) < len(found) {
		return fmt.Errorf("the log lists %d flags, and the help %d", len(matches), len(found))
	}
	for _, match := range matches {
		name := strings.ReplaceAll(match[1], "_", "-")
		if _, listed := found[name]; listed {
			continue
		}
		kind := cmp.Or(notes[name].kind, known.nearest(p.release, name).column(name, 0))
		if kind == "" {
			return fmt.Errorf("--%s is hidden: add its type to curated/flag-notes.tsv", name)
		}
		// Every type of value takes 0. The second flag stops the kubelet.
		output, err := p.output("kubelet", "--"+name+"=0", "--no-such-flag")
		if err != nil {
			return err
		}
		deprecated := strings.Contains(output, "Flag --"+name+" has been deprecated")
		found.set(name, kind, p.fieldOf(name, notes), marks(map[string]bool{"deprecated": deprecated, "hidden": true}))
	}
	return nil
}

// A flagNote is what curated/flag-notes.tsv says about a flag.
type flagNote struct{ field, kind, sample string }

func flagNotes() map[string]flagNote {
	notes := map[string]flagNote{}
	for _, columns := range records(curatedText("flag-notes.tsv")) {
		columns = append(columns, "", "", "")
		notes[columns[0]] = flagNote{columns[1], columns[2], columns[3]}
	}
	return notes
}

// fieldOf returns the field that a flag should set in this release: the noted one, or its namesake.
func (p *probe) fieldOf(flag string, notes map[string]flagNote) string {
	want := cmp.Or(notes[flag].field, strings.ReplaceAll(flag, "-", ""))
	for path := range p.fieldRows {
		if strings.EqualFold(path, want) {
			return path
		}
	}
	return ""
}
