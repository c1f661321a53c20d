package kubelet

import (
	"reflect"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/quantity"
)

// IsPlaceholder reports whether a value in a file is one that kubeadm writes for a field that is unset.
func IsPlaceholder(field *catalog.Field, value any) bool {
	isAlwaysWritten := !field.OmitEmpty || field.Type == catalog.Duration || field.Type == catalog.Quantity
	return value == nil || !field.Pointer && isAlwaysWritten && IsZero(field, value)
}

// SameValue reports whether two values of a field, or of one of its keys, have the same effect.
func SameValue(field *catalog.Field, a, b any) bool {
	first, _ := a.(string)
	second, _ := b.(string)
	switch {
	case reflect.DeepEqual(a, b):
		return true
	case a == nil || b == nil:
		return false
	case strings.HasSuffix(field.Name, "Endpoint"):
		socket := strings.NewReplacer("unix://", "", "/var/run/", "/run/")
		return socket.Replace(first) == socket.Replace(second)
	case field.Name == "flushFrequency":
		return nanoseconds(a) == nanoseconds(b)
	case field.Name == "evictionSoftGracePeriod":
		return parseDuration(first) == parseDuration(second)
	case field.Type == catalog.Map || field.Name == "containerLogMaxSize":
		x, firstErr := quantity.Parse(first)
		y, secondErr := quantity.Parse(second)
		return firstErr == nil && secondErr == nil && x.Milli() == y.Milli()
	}
	return false
}

// nanoseconds reads a duration that is written as text or as a number.
func nanoseconds(value any) int64 {
	if text, ok := value.(string); ok {
		return int64(parseDuration(text))
	}
	number, _ := value.(int64)
	return number
}
