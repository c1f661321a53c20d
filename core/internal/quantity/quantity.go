// Package quantity reads Kubernetes quantities, such as 100m and 1.5Gi, as apimachinery does.
package quantity

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Binary units, in bytes.
const (
	Ki int64 = 1 << (10 * (iota + 1))
	Mi
	Gi
	Ti
)

// The ways in which a text is no quantity.
var (
	errNumber = errors.New("a quantity is a number with an optional suffix, such as 100m, 2 or 1.5Gi")
	errSuffix = errors.New("a quantity's suffix is one of Ki, Mi, Gi, Ti, Pi, Ei, n, u, m, k, M, G, T, P and E")
)

// A Quantity is an exact decimal amount. The zero Quantity is 0.
type Quantity struct {
	// Suffix is the unit as written: "Mi", "m", "e3" or "".
	Suffix string

	negative bool
	// The amount is digits, which has no leading zero, times ten to the exponent.
	digits   string
	exponent int
}

// Parse reads a quantity. It accepts no space around it.
func Parse(text string) (Quantity, error) {
	if text == "" {
		return Quantity{}, errNumber
	}
	q := Quantity{negative: text[0] == '-'}
	if text[0] == '-' || text[0] == '+' {
		text = text[1:]
	}
	whole, rest := leadingDigits(text)
	fraction := ""
	if after, found := strings.CutPrefix(rest, "."); found {
		fraction, rest = leadingDigits(after)
	}
	doublings, exponent, err := unit(rest)
	if err != nil {
		return Quantity{}, err
	}
	// apimachinery reads a missing number as 0, except on its path for very large and small units.
	if whole+fraction == "" && (doublings > 40 || exponent < -9) {
		return Quantity{}, errNumber
	}
	q.Suffix = rest
	q.digits = strings.TrimLeft(whole+fraction, "0")
	q.exponent = exponent - len(fraction)
	for range doublings / 10 {
		q.digits = times1024(q.digits)
	}
	return q, nil
}

func leadingDigits(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}

// unit returns what a suffix multiplies by, as powers of two and of ten.
func unit(suffix string) (doublings, exponent int, err error) {
	switch {
	case suffix == "":
		return 0, 0, nil
	case len(suffix) == 1:
		if i := strings.Index("num", suffix); i >= 0 {
			return 0, 3*i - 9, nil
		}
		if i := strings.Index("kMGTPE", suffix); i >= 0 {
			return 0, 3*i + 3, nil
		}
	case suffix[1:] == "i":
		if i := strings.IndexByte("KMGTPE", suffix[0]); i >= 0 {
			return 10*i + 10, 0, nil
		}
	case suffix[0] == 'e' || suffix[0] == 'E':
		if n, err := strconv.ParseInt(suffix[1:], 10, 64); err == nil {
			return 0, int(int32(n)), nil // apimachinery truncates in the same way.
		}
	}
	return 0, 0, errSuffix
}

func times1024(digits string) string {
	product := []byte("0000" + digits)
	carry := 0
	for i := len(product) - 1; i >= 0; i-- {
		carry += int(product[i]-'0') * 1024
		product[i] = "0123456789"[carry%10]
		carry /= 10
	}
	return strings.TrimLeft(string(product), "0")
}

// Sign returns -1, 0 or 1.
func (q Quantity) Sign() int {
	switch {
	case q.digits == "":
		return 0
	case q.negative:
		return -1
	}
	return 1
}

// Value returns the amount, rounded away from zero. Beyond int64 it saturates.
func (q Quantity) Value() int64 { return q.scaled(0) }

// Milli returns the amount in thousandths, rounded as Value rounds.
func (q Quantity) Milli() int64 { return q.scaled(3) }

func (q Quantity) scaled(shift int) int64 {
	const int64Digits = 19
	magnitude := int64(math.MaxInt64)
	switch length := len(q.digits) + q.exponent + shift; {
	case length <= 0:
		magnitude = 1
	case length <= int64Digits:
		padded := q.digits + strings.Repeat("0", int64Digits)
		if n, err := strconv.ParseInt(padded[:length], 10, 64); err == nil && n < math.MaxInt64 {
			magnitude = n
			if strings.Trim(padded[length:], "0") != "" {
				magnitude++
			}
		}
	}
	return int64(q.Sign()) * magnitude
}

// FormatBytes writes bytes exactly, in the largest binary unit that divides them.
func FormatBytes(bytes int64) string {
	suffix := ""
	for _, next := range []string{"Ki", "Mi", "Gi", "Ti"} {
		if bytes == 0 || bytes%Ki != 0 {
			break
		}
		bytes, suffix = bytes/Ki, next
	}
	return strconv.FormatInt(bytes, 10) + suffix
}

// FormatMilli writes thousandths of a core exactly: "2" or "1500m".
func FormatMilli(milli int64) string {
	if milli%1000 == 0 {
		return strconv.FormatInt(milli/1000, 10)
	}
	return strconv.FormatInt(milli, 10) + "m"
}
