package feature

import (
	"iter"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kgen-project/kgen/core/internal/choice"
)

// The readers here return a text in its standard spelling, or else how to correct it.

func textUnless(condition bool, text string) string {
	if condition {
		return ""
	}
	return text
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

// isHostPort reports whether a text is a DNS name or an address, with an optional port.
func isHostPort(text string) bool {
	if _, err := netip.ParseAddrPort(text); err == nil {
		return !strings.Contains(text, "%")
	}
	host, port, hasPort := strings.Cut(text, ":")
	_, portErr := strconv.ParseUint(port, 10, 16)
	_, fault := readDomain(host)
	return fault == "" && (!hasPort || portErr == nil)
}

// readURL takes an HTTP address with no login, since a choice ends up in links and in files' headers.
func readURL(text, wayOut, whereLoginsGo string) (*url.URL, string) {
	if strings.Contains(text, "@") {
		return nil, "Leave the user and the password out: choices go into links and files' headers. " + whereLoginsGo
	}
	address, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || !isHostPort(address.Host) || !consistsOf(text, ":/._-[]") {
		return nil, wayOut
	}
	address.Host = strings.ToLower(address.Host)
	return address, ""
}

func readAssignment(wayOut string) func(string) (string, string) {
	return func(text string) (string, string) {
		name, value, found := strings.Cut(text, "=")
		if name = strings.TrimSpace(name); !found || name == "" {
			return "", wayOut
		}
		return name + "=" + strings.TrimSpace(value), textUnless(!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }),
			`It holds a line break or another unprintable character. Write it on one line; inside "double quotes", \n is a line break.`)
	}
}

// pairs returns the keys and values of a list choice. Of two with one key, the later counts.
func pairs(v choice.Values, name string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		all := v.All(name)
		for i, text := range all {
			key, value, _ := strings.Cut(text, "=")
			if !slices.ContainsFunc(all[i+1:], func(later string) bool { return strings.HasPrefix(later, key+"=") }) && !yield(key, value) {
				return
			}
		}
	}
}

func readRepository(text string) (string, string) {
	const wayOut = "Write a registry with an optional port and lower-case path, and no https:// or tag, such as registry.example.com:5000/k8s."
	repository := strings.TrimRight(text, "/")
	registry, folders, nested := strings.Cut(repository, "/")
	if !isHostPort(registry) {
		return "", wayOut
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
