package main

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// rows are one release's part of a table: for each name, its further columns between tabs.
type rows map[string]string

func (r rows) set(name string, columns ...string) {
	r[name] = strings.TrimRight(strings.Join(columns, "\t"), "\t")
}

// column returns one of a name's columns, counting from 0, or "".
func (r rows) column(name string, index int) string {
	if columns := strings.Split(r[name], "\t"); index < len(columns) {
		return columns[index]
	}
	return ""
}

type table map[catalog.Release]rows

func parseTable(text string) (table, error) {
	t := table{}
	for _, r := range catalog.Releases() {
		t[r] = rows{}
	}
	for _, columns := range records(text) {
		first, last, err := parseRange(strings.Join(columns[1:min(2, len(columns))], ""))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", columns[0], err)
		}
		for _, r := range catalog.Between(first, last) {
			t[r].set(columns[0], columns[2:]...)
		}
	}
	return t, nil
}

// records splits the lines that are not blank or comments at their tabs.
func records(text string) [][]string {
	var all [][]string
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" && line[0] != '#' {
			all = append(all, strings.Split(line, "\t"))
		}
	}
	return all
}

func parseRange(text string) (first, last catalog.Release, err error) {
	from, to, dashed := strings.Cut(text, "-")
	if to == "" {
		to = strconv.Itoa(int(catalog.Newest))
	}
	if first, err = catalog.ParseRelease("1." + from); err != nil || !dashed {
		return 0, 0, fmt.Errorf("%q is not a range of releases, such as 17-25 or 29-", text)
	}
	last, err = catalog.ParseRelease("1." + to)
	return first, last, err
}

func (t table) names() []string {
	all := rows{}
	for _, release := range t {
		maps.Copy(all, release)
	}
	return slices.Sorted(maps.Keys(all))
}

// nearest returns the rows of the closest other release that has a name, or nil.
func (t table) nearest(r catalog.Release, name string) rows {
	for distance := catalog.Release(1); distance <= catalog.Newest; distance++ {
		for _, other := range []catalog.Release{r - distance, r + distance} {
			if _, ok := t[other][name]; ok {
				return t[other]
			}
		}
	}
	return nil
}

func (t table) String() string {
	var text strings.Builder
	for _, name := range t.names() {
		for first := catalog.OldestSource; first <= catalog.Newest; first++ {
			columns, ok := t[first][name]
			if !ok {
				continue
			}
			span := fmt.Sprintf("%d-", first)
			for first < catalog.Newest && t.holds(first+1, name, columns) {
				first++
			}
			if first < catalog.Newest {
				span += strconv.Itoa(int(first))
			}
			text.WriteString(strings.TrimRight(name+"\t"+span+"\t"+columns, "\t") + "\n")
		}
	}
	return text.String()
}

func (t table) holds(r catalog.Release, name, columns string) bool {
	found, ok := t[r][name]
	return ok && found == columns
}

//go:embed curated
var curatedFiles embed.FS

func curatedText(file string) string {
	text, _ := curatedFiles.ReadFile("curated/" + file) // A table may need no corrections.
	return string(text)
}

func curated(file string) (table, error) { return parseTable(curatedText(file)) }

// The words that a curated row may have in place of its columns.
const (
	absent = "absent"
	// asLater takes the row of the next measured release.
	asLater = "as-later"
)

// fillGaps gives each release that was not measured the rows of the last one before it that was, or of the
// first of all. Then it applies the corrections.
func (t table) fillGaps(corrections table, measured func(catalog.Release) bool) {
	all := slices.DeleteFunc(catalog.Releases(), func(r catalog.Release) bool { return !measured(r) })
	for _, r := range catalog.Releases() {
		next, found := slices.BinarySearch(all, r)
		if !found {
			t[r] = maps.Clone(t[all[max(next-1, 0)]])
		}
		for name, columns := range corrections[r] {
			switch columns {
			case absent:
				delete(t[r], name)
			case asLater:
				t[r][name] = t[all[min(next, len(all)-1)]][name]
			default:
				t[r][name] = columns
			}
		}
	}
}
