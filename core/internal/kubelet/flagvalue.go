package kubelet

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// FieldValue returns what every use of one flag, in order, amounts to, in the shape
// that its field has in a file: bool, int64, float64, string, []any or map[string]any.
// It is nil where the flag changes nothing, as with an empty --address.
func FieldValue(release catalog.Release, uses []*Arg) (any, error) {
	var total any
	for _, arg := range uses {
		value, err := parseFlagValue(release, arg)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", arg.Name, err)
		}
		total = accumulate(arg, total, value)
	}
	return total, nil
}

// Accumulates reports whether a further use of an argument's flag adds to it, as with lists and maps.
func Accumulates(release catalog.Release, arg *Arg) bool {
	switch value, _ := parseFlagValue(release, arg); value.(type) {
	case []any:
		return arg.Name != "register-with-taints"
	case map[string]any:
		return true
	}
	return false
}

// accumulate adds one more use of a flag: lists and maps grow, and the rest is replaced.
func accumulate(arg *Arg, total, value any) any {
	switch value := value.(type) {
	case nil:
		return total
	case []any:
		if earlier, ok := total.([]any); ok && arg.Name != "register-with-taints" {
			return append(earlier, value...)
		}
	case map[string]any:
		earlier, ok := total.(map[string]any)
		if !ok {
			return maps.Clone(value)
		}
		for key, item := range value {
			earlier[key] = accumulate(arg, earlier[key], item)
		}
		return earlier
	}
	return value
}

// parseFlagValue reads one use of a flag.
func parseFlagValue(release catalog.Release, arg *Arg) (any, error) {
	if arg.Flag == nil {
		return nil, errors.New("unknown flag")
	}
	text := arg.Value
	switch arg.Name {
	case "address", "healthz-bind-address":
		return parseAddress(text)
	case "eviction-hard", "eviction-soft":
		return parsePairs(text, pairSeparator(arg.Name), keepText)
	case "cpu-manager-policy-options", "topology-manager-policy-options":
		return parseOnePair(text)
	case "node-labels":
		return parseLabels(text), nil
	case "manifest-url-header":
		return parseHeaders(text)
	case "register-with-taints":
		return parseTaints(release, text)
	case "reserved-memory":
		return parseReservedMemory(release, text)
	case "vmodule":
		return parseVModule(text)
	case "v":
		return parseLevel(release, text)
	}
	return parseTyped(arg.Flag.Type, text)
}

// CheckFlagValue says what is wrong with a value for a type that a program's help names. It takes any value of a type that it does not know.
func CheckFlagValue(flagType, text string) error {
	_, err := parseTyped(flagType, text)
	return err
}

func parseTyped(flagType, text string) (any, error) {
	switch flagType {
	case "bool":
		return parseBool(text)
	case "int32":
		return parseInt(text, 0, 32)
	case "int", "int64":
		return parseInt(text, 0, 64)
	case "uint", "uint64":
		if strings.HasPrefix(text, "-") {
			return nil, errors.New("it must not be negative")
		}
		return parseInt(text, 0, 64)
	case "float", "float64":
		number, err := strconv.ParseFloat(text, 64)
		return orCause(number, err, "it must be a number")
	case "duration":
		duration, err := time.ParseDuration(text)
		return orCause(duration.String(), err, "it must be a duration with a unit, such as 30s or 5m")
	case "quantity":
		return canonicalQuantity(text)
	case "strings", "stringSlice":
		return parseList(text)
	case "mapStringString":
		return parsePairs(text, "=", keepText)
	case "mapStringBool":
		return parsePairs(text, "=", parseBool)
	}
	return text, nil
}

// orCause swaps a library's error for one that tells the user what to write.
func orCause(value any, err error, cause string) (any, error) {
	if err != nil {
		return nil, errors.New(cause)
	}
	return value, nil
}

func keepText(text string) (any, error) { return text, nil }

func parseBool(text string) (any, error) {
	value, err := strconv.ParseBool(text)
	return orCause(value, err, "it must be true or false")
}

func parseInt(text string, base, bits int) (any, error) {
	value, err := strconv.ParseInt(text, base, bits)
	if errors.Is(err, strconv.ErrRange) {
		return nil, fmt.Errorf("it must fit in %d bits", bits)
	}
	return orCause(value, err, "it must be a whole number")
}

func parseLevel(release catalog.Release, text string) (any, error) {
	if release.Field("logging.verbosity") != nil && strings.IndexAny(text, "+-") == 0 {
		return nil, errors.New("it must be a whole number with no sign")
	}
	return parseInt(text, 10, 32)
}

func parseAddress(text string) (any, error) {
	if text == "" {
		return nil, nil //nolint:nilnil // An empty address leaves the setting as it was.
	}
	if _, ok := ParseIP(text); !ok {
		return nil, errors.New("it must be an IP address")
	}
	return text, nil
}

// ParseIP reads an address as the kubelet does: leading zeros are allowed, and zones are not.
func ParseIP(text string) (netip.Addr, bool) {
	if parts := strings.Split(text, "."); len(parts) == 4 && !strings.Contains(text, ":") {
		for i, part := range parts {
			for len(part) > 1 && part[0] == '0' {
				part = part[1:]
			}
			parts[i] = part
		}
		text = strings.Join(parts, ".")
	}
	address, err := netip.ParseAddr(text)
	return address, err == nil && address.Zone() == ""
}

// parseList reads one line of CSV, as pflag does. encoding/csv would add 8 KB to the page.
func parseList(text string) (any, error) {
	items := []any{}
	for more := text != ""; more; {
		end := 0
		for isQuoted := false; end < len(text) && (isQuoted || text[end] != ','); end++ {
			isQuoted = isQuoted != (text[end] == '"')
		}
		item := text[:end]
		if strings.Contains(item, `"`) {
			inner := strings.ReplaceAll(strings.TrimSuffix(item[1:], `"`), `""`, `"`)
			if item != `"`+strings.ReplaceAll(inner, `"`, `""`)+`"` {
				return nil, errors.New("it must be a comma-separated list with no stray quotes")
			}
			item = inner
		}
		items = append(items, item)
		text, more = strings.CutPrefix(text[end:], ",")
	}
	return items, nil
}

// commaItems splits a text at its commas, and skips the empty items.
func commaItems(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' })
}

// parsePairs reads "a=1,b=2", with the given separator in place of "=".
func parsePairs(text, separator string, parse func(string) (any, error)) (any, error) {
	pairs := map[string]any{}
	for pair := range commaItems(text) {
		key, value, found := strings.Cut(pair, separator)
		if !found {
			return nil, fmt.Errorf("%q must have the form key%svalue", pair, separator)
		}
		parsed, err := parse(strings.TrimSpace(value))
		if err != nil {
			return nil, fmt.Errorf("in %q, %w", pair, err)
		}
		pairs[strings.TrimSpace(key)] = parsed
	}
	return pairs, nil
}

// parseOnePair reads a flag that is not split at commas, and so is repeated for each pair.
func parseOnePair(text string) (any, error) {
	key, value, found := strings.Cut(text, "=")
	if !found {
		return nil, errors.New("it must be one key=value; repeat the flag for more")
	}
	return map[string]any{strings.TrimSpace(key): strings.TrimSpace(value)}, nil
}

// parseLabels is parsePairs, but takes a key without a value.
func parseLabels(text string) map[string]any {
	labels := map[string]any{}
	for pair := range commaItems(text) {
		key, value, _ := strings.Cut(pair, "=")
		labels[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	return labels
}

func parseHeaders(text string) (any, error) {
	headers := map[string]any{}
	for pair := range commaItems(text) {
		name, value, found := strings.Cut(pair, ":")
		if !found {
			return nil, errors.New("each header must have the form name:value")
		}
		name = strings.TrimSpace(name)
		values, _ := headers[name].([]any)
		headers[name] = append(values, strings.TrimSpace(value))
	}
	return headers, nil
}

func parseVModule(text string) (any, error) {
	items := []any{}
	for item := range commaItems(text) {
		pattern, level, _ := strings.Cut(item, "=")
		verbosity, err := strconv.ParseUint(level, 10, 31)
		if pattern == "" || err != nil {
			return nil, fmt.Errorf("%q must have the form pattern=level", item)
		}
		items = append(items, map[string]any{"filePattern": pattern, "verbosity": int64(verbosity)})
	}
	return items, nil
}

// parseTaints reads "key=value:Effect,key:Effect".
func parseTaints(release catalog.Release, text string) (any, error) {
	taints := []any{}
	if text == "" {
		return taints, nil
	}
	seen, isStrict := map[[2]string]bool{}, release.ParsesTaintsAsKubectl()
	for spec := range strings.SplitSeq(text, ",") {
		if strings.HasSuffix(spec, "-") && isStrict {
			continue // kubectl's way to remove a taint; the kubelet skips it.
		}
		pair, effect, found := strings.Cut(spec, ":")
		key, value, _ := strings.Cut(pair, "=")
		if effect == "" && (found || isStrict || pair != key) {
			return nil, fmt.Errorf("%q must have the form key=value:Effect", spec)
		}
		if err := CheckTaint(key, value, effect); err != nil {
			return nil, err
		}
		if seen[[2]string{key, effect}] && isStrict {
			return nil, fmt.Errorf("the taint %s:%s is given twice", key, effect)
		}
		seen[[2]string{key, effect}] = true
		taint := map[string]any{"key": key, "effect": effect}
		if value != "" {
			taint["value"] = value
		}
		taints = append(taints, taint)
	}
	return taints, nil
}

// parseReservedMemory reads "0:memory=1Gi,hugepages-1Gi=2Gi;1:memory=2Gi".
func parseReservedMemory(release catalog.Release, text string) (any, error) {
	reservations := []any{}
	if text == "" {
		return reservations, nil
	}
	if strings.Contains(text, ";") && !release.TakesSeveralNUMANodesInOneFlag() {
		return nil, errors.New("this release takes one NUMA node in each use of the flag")
	}
	for item := range strings.SplitSeq(text, ";") {
		node, pairs, found := strings.Cut(item, ":")
		index, err := strconv.Atoi(node)
		if !found || err != nil || strings.Contains(pairs, ":") {
			return nil, fmt.Errorf("%q must have the form NUMA-node:memory=quantity", item)
		}
		limits := map[string]any{}
		for pair := range strings.SplitSeq(pairs, ",") {
			name, amount, _ := strings.Cut(pair, "=")
			if !IsMemoryResource(name) {
				return nil, fmt.Errorf("%q must be memory or hugepages-SIZE", name)
			}
			if limits[name], err = canonicalQuantity(amount); err != nil {
				return nil, fmt.Errorf("in %q, %w", pair, err)
			}
		}
		reservations = append(reservations, map[string]any{"numaNode": int64(index), "limits": limits})
	}
	return reservations, nil
}

func pairSeparator(flag string) string {
	if flag == "eviction-hard" || flag == "eviction-soft" {
		return "<"
	}
	return "="
}
