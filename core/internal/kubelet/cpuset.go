package kubelet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A CPUSet sums up a list of CPUs such as "0-3,8".
type CPUSet struct {
	Count int
	// Highest is the number of the last CPU; it means nothing if Count is 0.
	Highest int
}

// ParseCPUSet reads the value of reservedSystemCPUs.
func ParseCPUSet(text string) (CPUSet, error) {
	if text == "" {
		return CPUSet{}, nil
	}
	var ranges [][2]int
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseInt(from, 10, 31)
		last, lastErr := strconv.ParseInt(to, 10, 31)
		if firstErr != nil || lastErr != nil || first > last {
			return CPUSet{}, fmt.Errorf("%q is neither a CPU's number nor a rising range such as 0-3", part)
		}
		ranges = append(ranges, [2]int{int(first), int(last)})
	}
	slices.SortFunc(ranges, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
	set := CPUSet{Highest: -1}
	for _, span := range ranges {
		if span[1] > set.Highest {
			set.Count += span[1] - max(span[0]-1, set.Highest)
			set.Highest = span[1]
		}
	}
	return set, nil
}
