package kubelet

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/quantity"
)

// Format writes a value on one line, as JSON does.
func Format(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return "a number that JSON cannot hold"
	}
	return strings.TrimSpace(text.String())
}

func parseDuration(text string) time.Duration {
	duration, _ := time.ParseDuration(text)
	return duration
}

// canonicalQuantity returns a quantity as the kubelet prints it: 1024Mi is 1Gi, and 0.5 is 500m.
func canonicalQuantity(text string) (any, error) {
	amount, err := quantity.Parse(strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	whole := amount.Value()
	switch {
	case amount.Milli()%1000 != 0 && whole < quantity.Ti:
		return quantity.FormatMilli(amount.Milli()), nil
	case strings.HasSuffix(amount.Suffix, "i"):
		return quantity.FormatBytes(whole), nil
	}
	exponent := 0
	for ; whole != 0 && whole%1000 == 0; whole /= 1000 {
		exponent += 3
	}
	suffix := []string{"", "k", "M", "G", "T", "P", "E"}[exponent/3]
	if len(amount.Suffix) > 1 && exponent > 0 {
		suffix = "e" + strconv.Itoa(exponent)
	}
	return strconv.FormatInt(whole, 10) + suffix, nil
}

// zero returns the value of a field that nothing has set.
func zero(field *catalog.Field) any {
	switch field.Type {
	case catalog.Bool:
		return false
	case catalog.Int32, catalog.Int64, catalog.Uint32:
		return int64(0)
	case catalog.Float:
		return 0.0
	case catalog.Duration:
		return "0s"
	case catalog.Quantity:
		return "0"
	case catalog.List:
		return []any{}
	case catalog.Map, catalog.Object:
		return map[string]any{}
	default:
		return ""
	}
}

// IsZero reports whether a value is one that Go's JSON encoder calls empty, or a zero duration.
func IsZero(field *catalog.Field, value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	default:
		return value == zero(field) || value == int64(0)
	}
}

// IsPlaceholder reports whether a value in a file is one that kubeadm writes for a field that is unset.
func IsPlaceholder(field *catalog.Field, value any) bool {
	return value == nil || !field.Pointer && encodesZero(field) && IsZero(field, value)
}

// encodesZero reports whether Go's JSON encoder writes the field's zero. Durations and quantities are structs, which it never omits.
func encodesZero(field *catalog.Field) bool {
	return !field.OmitEmpty || field.Type == catalog.Duration || field.Type == catalog.Quantity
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
	case field.Name == "flushFrequency" || field.Type == catalog.Duration:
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
