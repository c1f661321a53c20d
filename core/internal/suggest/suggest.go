// Package suggest finds the name that a person probably meant.
package suggest

import "strings"

// longest bounds the work on input that is no name at all.
const longest = 128

// Nearest returns the candidate closest to name, or "" if none is close.
// Letter case, dashes and underscores do not count. Of equals, the first wins.
func Nearest(name string, candidates []string) string {
	if len(name) > longest {
		return ""
	}
	typed := Fold(name)
	if typed == "" {
		return ""
	}
	best, bestDistance := "", min(3, (len(typed)+1)/3)+1
	for _, candidate := range candidates {
		known := Fold(candidate)
		if gap := len(known) - len(typed); gap >= bestDistance || -gap >= bestDistance {
			continue
		}
		if d := distance(typed, known); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	if best != "" {
		return best
	}
	return shortened(typed, candidates)
}

// Hint returns ` Did you mean "NAME"?` for the nearest candidate, or "".
func Hint(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return ` Did you mean "` + nearest + `"?`
	}
	return ""
}

// Fold returns a name in lower case, without dashes, underscores and spaces.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// shortened finds the shortest candidate that typed is with one run of letters
// left out, as reservedCPUs is of reservedSystemCPUs.
func shortened(typed string, candidates []string) string {
	best := ""
	for _, candidate := range candidates {
		known := Fold(candidate)
		if len(typed) < 4 || len(known) <= len(typed) || len(known) > 2*len(typed) {
			continue
		}
		shared := 0
		for shared < len(typed) && typed[shared] == known[shared] {
			shared++
		}
		if strings.HasSuffix(known, typed[shared:]) && (best == "" || len(candidate) < len(best)) {
			best = candidate
		}
	}
	return best
}

// distance counts the insertions, deletions, substitutions and swaps of neighbours between a and b.
func distance(a, b string) int {
	width := len(b) + 1
	rows := make([]int, 3*width)
	older, previous, current := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range previous {
		previous[j] = j
	}
	for i := 1; i <= len(a); i++ {
		current[0] = i
		for j := 1; j <= len(b); j++ {
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			current[j] = min(previous[j]+1, current[j-1]+1, previous[j-1]+cost)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				current[j] = min(current[j], older[j-2]+1)
			}
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}
