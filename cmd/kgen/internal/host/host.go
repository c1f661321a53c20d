// Package host learns facts about a running Linux machine from its files.
package host

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core"
)

// Probe reads what it can from a machine's root. What it cannot tell stays empty.
func Probe(root fs.FS) core.Host {
	return core.Host{
		Swap:     swap(root),
		Cgroup:   cgroup(root),
		Init:     initSystem(root),
		Resolver: resolver(root),
		CPUs:     cpus(root),
		Memory:   memory(root),
	}
}

// known returns the facts that are known, under the names of their choices.
func known(h core.Host) [][2]string {
	return slices.DeleteFunc([][2]string{
		{"swap", h.Swap}, {"cgroup", h.Cgroup}, {"init", h.Init},
		{"resolver", h.Resolver}, {"cpus", h.CPUs}, {"memory", h.Memory},
	}, func(fact [2]string) bool { return fact[1] == "" })
}

// Describe lists the known facts for a person.
func Describe(h core.Host) string {
	var facts []string
	for _, fact := range known(h) {
		facts = append(facts, fact[0]+" "+fact[1])
	}
	return strings.Join(facts, ", ")
}

// Choices returns the choices that fit the machine as it is. Pods get no swap unless asked for.
func Choices(h core.Host) core.Choices {
	if h.Swap == "on" {
		h.Swap = "node-only"
	}
	choices := core.Choices{}
	for _, fact := range known(h) {
		choices[fact[0]] = []string{fact[1]}
	}
	return choices
}

// Family returns the value of the choice "os" for a machine, or nil if the core knows none of its names.
func Family(root fs.FS) []string {
	names := map[string]string{}
	for line := range strings.Lines(read(root, "etc/os-release")) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		names[key] = strings.Trim(value, `"'`)
	}
	// Raspberry Pi OS calls itself Debian, and only this file says otherwise.
	if exists(root, "etc/rpi-issue") {
		names["ID"] = "raspbian"
	}
	for name := range strings.FieldsSeq(names["ID"] + " " + names["ID_LIKE"]) {
		if choices, _ := core.ParseLink("os=" + name); choices["os"] != nil {
			return choices["os"]
		}
	}
	return nil
}

// swap counts any line after the heading, as the kubelet does.
func swap(root fs.FS) string {
	switch text := read(root, "proc/swaps"); {
	case text == "":
		return ""
	case strings.Contains(text, "\n"):
		return "on"
	default:
		return "off"
	}
}

// cgroup calls the hybrid layout v1, since its controllers are.
func cgroup(root fs.FS) string {
	switch {
	case exists(root, "sys/fs/cgroup/cgroup.controllers"):
		return "v2"
	case exists(root, "sys/fs/cgroup/memory"), exists(root, "sys/fs/cgroup/cpu"):
		return "v1"
	default:
		return ""
	}
}

func initSystem(root fs.FS) string {
	switch {
	case exists(root, "run/systemd/system"):
		return "systemd"
	case exists(root, "run/openrc/softlevel"):
		return "openrc"
	default:
		return ""
	}
}

func resolver(root fs.FS) string {
	switch {
	case exists(root, "run/systemd/resolve/resolv.conf"):
		return "systemd-resolved"
	case exists(root, "etc/resolv.conf"):
		return "plain"
	default:
		return ""
	}
}

// cpus counts the machine's processors, not those that this process may use.
func cpus(root fs.FS) string {
	count := 0
	for span := range strings.SplitSeq(read(root, "sys/devices/system/cpu/online"), ",") {
		low, high, isRange := strings.Cut(span, "-")
		if !isRange {
			high = low
		}
		first, firstErr := strconv.Atoi(low)
		last, lastErr := strconv.Atoi(high)
		if firstErr != nil || lastErr != nil {
			return ""
		}
		count += last - first + 1
	}
	return strconv.Itoa(count)
}

func memory(root fs.FS) string {
	for line := range strings.Lines(read(root, "proc/meminfo")) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == "MemTotal:" {
			return fields[1] + "Ki"
		}
	}
	return ""
}

func read(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, name) // An unreadable fact is an unknown one.
	return strings.TrimSpace(string(data))
}

func exists(root fs.FS, name string) bool {
	_, err := fs.Stat(root, name)
	return err == nil
}
