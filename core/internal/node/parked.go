package node

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// IsBackup reports whether a name is one that editors and tools give to a copy that is not meant to be read.
func IsBackup(name string) bool {
	name = strings.ToLower(path.Base(name))
	return containsAny(name, catalog.BackupSuffix, ".bak", ".backup", ".orig", ".old", ".dpkg-", ".rpm", ".ucf-", ".disabled", ".save",
		".swp", ".swo", ".example", ".sample", ".tmp", "readme") ||
		strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") || strings.HasSuffix(name, ".off") || strings.HasSuffix(name, ".md")
}

// SaysParked reports whether the name of a file or a variable has a word or a date that marks it as set aside.
func SaysParked(name string) bool {
	name = strings.ToLower(name)
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains([]string{
			"archive", "archived", "bad", "bak", "before", "bk", "bkp", "broken", "copy", "dist", "dont", "draft", "example", "hold",
			"ignore", "ignored", "later", "not", "off", "old", "orig", "original", "prev", "previous", "removed", "retired",
			"sample", "save", "saved", "skip", "skipped", "temp", "template", "tmp", "todo", "wip",
		}, word) {
			return true
		}
	}
	return containsAny(name, "unused", "disable", "parked", "backup", "inactive", "obsolete", "deprecated", "donotuse") ||
		strings.IndexAny(name, "_#") == 0 || hasDate(name)
}

// IsParkedKey reports whether a key is a setting's name with a mark before or after it that sets it aside, as in _maxPods.
func IsParkedKey(key, name string) bool {
	before, after, holdsName := strings.Cut(strings.ToLower(key), strings.ToLower(name))
	return holdsName && (SaysParked(before) || SaysParked(after) || before == "x-" || before == "x_")
}

// hasDate reports whether a name has six digits in a row, as in 20240131, 2024-01-31 or a Unix time.
func hasDate(name string) bool {
	digits := 0
	for _, r := range name {
		if unicode.IsDigit(r) {
			digits++
		} else if !strings.ContainsRune("-_.", r) {
			digits = 0
		}
		if digits == 6 {
			return true
		}
	}
	return false
}

// isMisnamed reports whether a file that its program skips was evidently meant to end in right, such as ".conf".
// Any other name is taken to be deliberate, since a file that was set aside can do harm when it is read again.
func isMisnamed(nodePath, right string) bool {
	name := strings.ToLower(path.Base(nodePath))
	if IsBackup(name) || SaysParked(name) || SaysParked(path.Base(path.Dir(nodePath))) {
		return false
	}
	// Windows editors add .txt by themselves.
	name = strings.TrimSuffix(name, ".txt")
	ext := path.Ext(name)
	return !strings.Contains(strings.TrimSuffix(name, ext), right) &&
		slices.Contains([]string{"", ".conf", ".config", ".cfg", ".cnf", ".yaml", ".yml", ".json", ".ini", ".service"}, ext)
}

// skipped records a file that its program does not read for its name: as the given fault if it is misnamed, and otherwise as parked.
func (l *loader) skipped(fault Fault, right string) {
	if !isMisnamed(fault.At.File.Path, right) {
		fault.Kind = ParkedFile
	}
	l.fault(fault)
}
