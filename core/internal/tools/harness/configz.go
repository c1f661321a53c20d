package harness

import (
	"reflect"
	"time"
)

// Holds reports whether a value of /configz has what a file set, both decoded as JSON. /configz adds
// defaults to objects, spells durations out and leaves zeros out.
func Holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		entries, _ := got.(map[string]any)
		for key, value := range want {
			if !Holds(entries[key], value) {
				return false
			}
		}
		return true
	case string:
		if duration, err := time.ParseDuration(want); err == nil && got == duration.String() {
			return true
		}
	}
	return reflect.DeepEqual(got, want) || got == nil && reflect.ValueOf(want).IsZero()
}
