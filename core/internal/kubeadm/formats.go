package kubeadm

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/kubelet"
)

const (
	digits         = "0123456789"
	lowerAndDigits = digits + "abcdefghijklmnopqrstuvwxyz"
	alphanumerics  = lowerAndDigits + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func madeOf(text, letters string) bool { return text != "" && strings.Trim(text, letters) == "" }

// IsToken reports whether text has the form of a bootstrap token.
func IsToken(text string) bool {
	id, secret, _ := strings.Cut(text, ".")
	return len(id) == 6 && len(secret) == 16 && madeOf(id+secret, lowerAndDigits)
}

// IsTokenGroup reports whether a bootstrap token may authenticate as the group.
func IsTokenGroup(text string) bool {
	name, ok := strings.CutPrefix(text, "system:bootstrappers:")
	return ok && madeOf(name, lowerAndDigits+":-") && strings.TrimRight(name, ":-") == name && len(name) <= 256
}

// IsHex256 reports whether text is 256 bits in hexadecimal.
func IsHex256(text string) bool { return len(text) == 64 && madeOf(text, digits+"abcdefABCDEF") }

// isHost reports whether text is an IP address or a DNS name in lower case.
func isHost(text string) bool {
	_, isAddress := kubelet.ParseIP(text)
	return isAddress || kubelet.IsDomain(text)
}

// IsCertName reports whether a certificate can be made for the name.
func IsCertName(text string) bool {
	return isHost(text) || kubelet.IsDomain(strings.TrimPrefix(text, "*."))
}

// SplitHostPort reads "host:port" or "[host]:port", and looks at neither part.
func SplitHostPort(text string) (host, port string, ok bool) {
	at := strings.LastIndexByte(text, ':')
	if at < 0 {
		return "", "", false
	}
	host, port, marks := text[:at], text[at+1:], ":[]"
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		host, marks = host[1:len(host)-1], "[]"
	}
	return host, port, !strings.ContainsAny(host+port, marks)
}

// IsPort reports whether text is a number from 1 to 65535.
func IsPort(text string) bool {
	port, err := strconv.Atoi(text)
	return err == nil && port >= 1 && port <= 65535
}

// IsEndpoint reports whether text is a host, with or without a port.
func IsEndpoint(text string) bool {
	if host, port, ok := SplitHostPort(text); ok {
		return isHost(host) && (port == "" || IsPort(port))
	}
	return isHost(text)
}

// IsRepository reports whether text can stand before "/name:tag" in an image's name.
func IsRepository(text string) bool {
	for i, part := range strings.Split(text, "/") {
		if !isPathPart(part) && (i > 0 || !isRegistry(part)) {
			return false
		}
	}
	return true
}

func isRegistry(text string) bool {
	if at := strings.LastIndexByte(text, ':'); at >= 0 && madeOf(text[at+1:], digits) {
		text = text[:at]
	}
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		return madeOf(text[1:len(text)-1], digits+"abcdefABCDEF:")
	}
	return madeOf(text, alphanumerics+".-") && kubelet.IsDomain(strings.ToLower(text))
}

// isPathPart reports whether text is letters and digits, joined by a dot, one or two underscores, or dashes.
func isPathPart(text string) bool {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "__", "."), "_", ".")
	return kubelet.IsDomain(text)
}

// IsVersion reports whether text is a semantic version, or a label that kubeadm looks up.
func IsVersion(text string) bool {
	if bucket, rest, _ := strings.Cut(text, "/"); bucket == "release" || bucket == "ci" || bucket == "ci-cross" {
		text = rest
	}
	if label, release, _ := strings.Cut(text, "-"); label == "stable" || label == "latest" {
		return label == text || madeOf(release, digits+".") && strings.Count(release, ".") <= 1
	}
	text, build, hasBuild := strings.Cut(strings.TrimPrefix(text, "v"), "+")
	text, early, isEarly := strings.Cut(text, "-")
	return strings.Count(text, ".") == 2 && hasParts(text, digits, false) &&
		(!isEarly || hasParts(early, alphanumerics+"-", false)) && (!hasBuild || hasParts(build, alphanumerics+"-", true))
}

func hasParts(text, letters string, mayPad bool) bool {
	for _, part := range strings.Split(text, ".") {
		if !madeOf(part, letters) || !mayPad && len(part) > 1 && part[0] == '0' && madeOf(part, digits) {
			return false
		}
	}
	return true
}

// ParseRange reads a range as kubeadm does: its numbers may have leading zeros.
func ParseRange(text string) (netip.Prefix, bool) {
	start, length, _ := strings.Cut(text, "/")
	address, ok := kubelet.ParseIP(start)
	bits, err := strconv.Atoi(length)
	prefix := netip.PrefixFrom(address, bits)
	return prefix, ok && err == nil && madeOf(length, digits) && prefix.IsValid()
}

// IsTime reports whether text is a time with its zone.
func IsTime(text string) bool {
	_, err := time.Parse(time.RFC3339, text)
	return err == nil
}

// Scheme returns a URL's scheme, "" if it has none, and "?" if text is no URL.
func Scheme(text string) string {
	address, err := url.Parse(text)
	if err != nil {
		return "?"
	}
	return address.Scheme
}
