package kubelet

import (
	"fmt"
	"strconv"
	"strings"
)

// A CPUSet sums up a list of CPUs such as "0-3,8".
type CPUSet struct {
	Count int
	// Highest is the number of the last CPU; it means nothing if Count is 0.
	Highest int
}

// maxCPUs is more than Linux supports.
const maxCPUs = 1 << 14

// ParseCPUSet reads the value of reservedSystemCPUs.
func ParseCPUSet(text string) (CPUSet, error) {
	if text == "" {
		return CPUSet{}, nil
	}
	// opened counts the ranges that start at each CPU, less those that ended just before it.
	opened := make([]int32, maxCPUs+1)
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if firstErr != nil || lastErr != nil || first > last || last >= maxCPUs {
			return CPUSet{}, fmt.Errorf("%q is neither a CPU's number nor a rising range such as 0-3", part)
		}
		opened[first]++
		opened[last+1]--
	}
	var set CPUSet
	var open int32
	for cpu, change := range opened {
		if open += change; open > 0 {
			set.Count, set.Highest = set.Count+1, cpu
		}
	}
	return set, nil
}
