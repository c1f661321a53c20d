package feature

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/quantity"
)

var reservedCPUs = Feature{
	Choice: choice.Choice{
		Name: "reserved-cpus", Label: "CPUs for the system", Group: choice.GroupResources, Kind: choice.Text, Example: "0-1",
		Help: "Keeps these CPUs for the system, and gives Guaranteed pods that ask for whole CPUs others of their own.",
		Read: func(text string) (string, string) {
			list := strings.ReplaceAll(text, " ", "")
			set, err := kubelet.ParseCPUSet(list)
			return list, textUnless(err == nil && set.Count > 0 && consistsOf(list, ",-"), "Write CPU numbers from 0, such as 0-1 or 0,16.")
		},
	},
	Conflicts: func(v choice.Values) []*choice.Error {
		set, _ := kubelet.ParseCPUSet(v.Get("reserved-cpus"))
		return slices.Concat(
			refuseIf(set.Count > 0 && v.Has("enforce-reserved"), "reserved-cpus enforce-reserved",
				"The kubelet refuses reserved CPUs together with a reserved cgroup.", "Leave one of the two out."),
			refuseIf(set.Count > 0 && v.MilliCPUs > 0 && int64(max(set.Highest, set.Count))*1000 >= v.MilliCPUs, "reserved-cpus cpus",
				"A node with "+quantity.FormatMilli(v.MilliCPUs)+" CPUs cannot keep "+v.Get("reserved-cpus")+" and leave some for pods.", "List fewer CPUs, numbered from 0."))
	},
	Add: func(n *desired.Node) error {
		if n.Has("reserved-cpus") {
			n.Set(desired.ForNode, "cpuManagerPolicy", "static", "A Guaranteed pod that asks for whole CPUs has them to itself.")
			n.Set(desired.ForNode, "reservedSystemCPUs", n.Get("reserved-cpus"), "No pod gets these as its own. They take the place of any reserved amount of CPU.")
		}
		return nil
	},
}

var hugePages = Feature{
	Choice: choice.Choice{
		Name: "hugepages", Label: "Huge pages", Group: choice.GroupResources, Kind: choice.List, Example: "2Mi=512",
		Help: "Huge pages to set aside at boot, as size=count. The sizes are 2Mi and 1Gi. Other pods cannot use that memory.",
		Read: func(text string) (string, string) {
			size, number, _ := strings.Cut(strings.ReplaceAll(text, " ", ""), "=")
			count, err := strconv.ParseUint(number, 10, 24)
			size = quantity.FormatBytes(amount(strings.TrimSuffix(StandardMemory(size), "i") + "i").Value())
			return size + "=" + strconv.FormatUint(count, 10), textUnless(err == nil && (size == "2Mi" || size == "1Gi"), "Write size=count, such as 2Mi=512 or 1Gi=16.")
		},
	},
	Limits: func(v choice.Values) []*choice.Error {
		sizes := maps.Collect(pairs(v, "hugepages"))
		return slices.Concat(
			refuseIf(sizes["1Gi"] != "" && v.Init == choice.OpenRC, "hugepages init", "Under OpenRC, kgen can set aside only pages of 2Mi.",
				"Choose those, or put hugepagesz=1G and hugepages= on the kernel's command line."),
			refuseIf(len(sizes) > 1 && !v.Kubernetes.HasSeveralPageSizes(), "hugepages kubernetes",
				"A node has pages of two sizes only from Kubernetes "+first(catalog.Release.HasSeveralPageSizes)+".", "Give one size."))
	},
	Add: func(n *desired.Node) error {
		task := desired.Task{
			Stage: desired.OnHost, Title: "Set the huge pages aside",
			Text: "The kubelet counts them when it starts, and takes them out of the memory that other pods can request. " +
				"If the test fails, free memory is too scattered: reboot.",
		}
		var tests []string
		for size, count := range pairs(n.Values, "hugepages") {
			n.HugePages += amount(size).Value() * amount(count).Value()
			file := fmt.Sprintf("/sys/kernel/mm/hugepages/hugepages-%dkB/nr_hugepages", amount(size).Value()/quantity.Ki)
			if tests = append(tests, "grep -x "+count+" "+file); size == "2Mi" {
				n.AddSysctls("Huge pages of the default size, 2Mi.", "vm.nr_hugepages", count)
				continue
			}
			const rule = "/etc/tmpfiles.d/90-kgen-hugepages.conf"
			task.Commands, task.Rollback = "systemd-tmpfiles --create "+rule, "echo 0 >"+file
			n.AddFile(desired.File{
				Name: "hugepages-tmpfiles.conf", Path: rule, Note: "Sets huge pages of 1Gi aside early in each boot. Create it.",
				Content: "w " + file + " - - - - " + count + "\n",
			})
		}
		if task.Verify = strings.Join(tests, " &&\n"); tests != nil {
			n.AddTask(task)
		}
		return nil
	},
}
