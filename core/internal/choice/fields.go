package choice

import (
	"math"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/quantity"
)

// A field ties a choice to its place in Values.
type field struct {
	get func(*Values) []string
	// set returns how to correct a text that it cannot store, or else "".
	set func(*Values, string) string
	// ownSpellings is true where set reads more than the options.
	ownSpellings bool
}

// A reader returns a text in its standard spelling, or how to correct it.
type reader func(text string) (standard, wayOut string)

func only(given bool, text string) []string {
	if !given {
		return nil
	}
	return []string{text}
}

func text(place func(*Values) *string, read reader) field {
	return field{
		get: func(v *Values) []string { return only(*place(v) != "", *place(v)) },
		set: func(v *Values, text string) (wayOut string) {
			if read != nil {
				text, wayOut = read(text)
			}
			*place(v) = text
			return wayOut
		},
	}
}

func toggle(place func(*Values) *bool) field {
	return field{
		get: func(v *Values) []string { return only(*place(v), "true") },
		set: func(v *Values, text string) string {
			switch strings.ToLower(text) {
			case "true", "on", "yes", "1":
				*place(v) = true
			case "false", "off", "no", "0":
				*place(v) = false
			default:
				return "Choose true or false."
			}
			return ""
		},
	}
}

func release(place func(*Values) *catalog.Release) field {
	return field{
		ownSpellings: true,
		get:          func(v *Values) []string { return only(*place(v) != 0, place(v).String()) },
		set: func(v *Values, text string) string {
			if text == "" || strings.EqualFold(text, "none") && place(v) == &v.From {
				*place(v) = 0
				return ""
			}
			var err error
			if *place(v), err = catalog.ParseRelease(text); err != nil {
				return Sentence(err)
			}
			return ""
		},
	}
}

// Sentence turns an error's message into a sentence.
func Sentence(err error) string {
	message := err.Error()
	return strings.ToUpper(message[:1]) + message[1:] + "."
}

func runtimeVersion() field {
	return field{
		get: func(v *Values) []string { return only(v.RuntimeVersion.Known(), v.RuntimeVersion.String()) },
		set: func(v *Values, text string) string {
			if !strings.Contains(text, ".") {
				text += ".0"
			}
			if v.RuntimeVersion, _ = catalog.ParseVersion(text); v.RuntimeVersion.Major == 0 && v.RuntimeVersion.Minor == 0 {
				return "Write a version such as 1.7 or 2.1.4."
			}
			return ""
		},
	}
}

func cpus() field {
	const most = 100_000
	return field{
		get: func(v *Values) []string { return only(v.MilliCPUs != 0, quantity.FormatMilli(v.MilliCPUs)) },
		set: func(v *Values, text string) string {
			q, err := quantity.Parse(text)
			if v.MilliCPUs = q.Milli(); err != nil || v.MilliCPUs <= 0 || v.MilliCPUs > most*1000 {
				return "Write the number of CPUs, such as 16."
			}
			return ""
		},
	}
}

func memory() field {
	const least, most = 16 * quantity.Mi, 1024 * quantity.Ti
	return field{
		get: func(v *Values) []string { return only(v.Memory != 0, quantity.FormatBytes(v.Memory)) },
		set: func(v *Values, text string) string {
			q, err := quantity.Parse(StandardMemory(text))
			if v.Memory = q.Value(); err != nil || v.Memory < least || v.Memory > most {
				return "Write the node's memory with its unit, such as 64Gi or 3900Mi. A bare number is bytes, and m is thousandths of a byte."
			}
			return ""
		},
	}
}

// StandardMemory turns "64 GiB", "64gb" and /proc/meminfo's "kB" into a quantity's suffix.
func StandardMemory(text string) string {
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	suffix := text[len(number):]
	switch upper := strings.TrimSuffix(strings.ToUpper(suffix), "B"); {
	case suffix == "m":
	case strings.EqualFold(suffix, "kB"):
		suffix = "Ki"
	case upper == "K":
		suffix = "k"
	default:
		suffix = strings.Replace(upper, "I", "i", 1)
	}
	return strings.TrimSpace(number) + suffix
}

func maxPods() field {
	return field{
		get: func(v *Values) []string { return only(v.MaxPods != 0, strconv.FormatInt(v.MaxPods, 10)) },
		set: func(v *Values, text string) string {
			n, err := strconv.ParseInt(text, 10, 64)
			if v.MaxPods = n; err != nil || n < 1 || n > math.MaxInt32 {
				return "Write a whole number from 1 up, such as 110."
			}
			return ""
		},
	}
}

func assignments() field {
	return field{
		get: func(v *Values) (texts []string) {
			for _, a := range v.Set {
				texts = append(texts, a.String())
			}
			return texts
		},
		set: func(v *Values, text string) string {
			name, value, found := strings.Cut(text, "=")
			if name = strings.TrimSpace(name); !found || name == "" {
				return "Write path=value, such as containerLogMaxSize=50Mi."
			}
			if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
				return `It holds a line break or another unprintable character. Write it on one line; inside "double quotes", \n is a line break.`
			}
			v.Set = append(slices.Clip(v.Set), Assignment{name, strings.TrimSpace(value)})
			return ""
		},
	}
}

// consistsOf reports whether a text has only ASCII letters, digits and the given marks.
func consistsOf(text, marks string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(marks, r)
	})
}

// readFolder is strict because the folder lands in unit files and flag files, which split on spaces.
func readFolder(text string) (string, string) {
	if !path.IsAbs(text) || !consistsOf(text, "/._-+@") {
		return "", "Write an absolute path of letters, digits and . _ - + @, such as /opt/cni/bin."
	}
	return path.Clean(text), ""
}

func readDomain(text string) (string, string) {
	const longestName, longestLabel = 253, 63
	domain := strings.TrimSuffix(strings.ToLower(text), ".")
	for label := range strings.SplitSeq(domain, ".") {
		if !consistsOf(label, "-") || label != strings.Trim(label, "-") || len(label) > longestLabel || len(domain) > longestName {
			return "", "Write a DNS name of letters, digits, dashes and dots, such as cluster.local."
		}
	}
	return domain, ""
}

func readRepository(text string) (string, string) {
	const wayOut = "Write a registry with an optional port and lower-case path, and no https:// or tag, such as registry.example.com:5000/k8s."
	repository := strings.TrimRight(text, "/")
	registry, folders, nested := strings.Cut(repository, "/")
	if _, err := netip.ParseAddrPort(registry); err != nil || strings.Contains(registry, "%") {
		host, port, hasPort := strings.Cut(registry, ":")
		_, portErr := strconv.ParseUint(port, 10, 16)
		if _, fault := readDomain(host); fault != "" || hasPort && portErr != nil {
			return "", wayOut
		}
	}
	for folder := range strings.SplitSeq(folders, "/") {
		if nested && (!consistsOf(folder, "._-") || folder != strings.Trim(strings.ToLower(folder), "._-")) {
			return "", wayOut
		}
	}
	return repository, ""
}

func readRanges(text string) (string, string) {
	var ranges []netip.Prefix
	var texts []string
	for part := range strings.SplitSeq(text, ",") {
		prefix, err := netip.ParsePrefix(strings.TrimSpace(part))
		if err != nil || prefix.Addr().Is4In6() {
			return "", "Write a range such as 10.96.0.0/12 or fd00:10:96::/112."
		}
		ranges, texts = append(ranges, prefix), append(texts, prefix.Masked().String())
	}
	if len(ranges) > 2 || len(ranges) == 2 && ranges[0].Addr().Is4() == ranges[1].Addr().Is4() {
		return "", "Give one range, or one IPv4 and one IPv6 range."
	}
	return strings.Join(texts, ","), ""
}

// Ranges splits a ServiceCIDR or PodCIDR.
func Ranges(text string) []netip.Prefix {
	var ranges []netip.Prefix
	for part := range strings.SplitSeq(text, ",") {
		if prefix, err := netip.ParsePrefix(part); err == nil {
			ranges = append(ranges, prefix)
		}
	}
	return ranges
}
