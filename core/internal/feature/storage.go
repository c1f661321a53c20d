package feature

import (
	"fmt"
	"path"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/desired"
)

var dataDir = Feature{
	Choice: choice.Choice{
		Name: "data-dir", Label: "Folder for images", Group: choice.GroupHost, Kind: choice.Text, Example: "/data",
		Help: "Where another disk is mounted. The runtime keeps images and containers in a folder below it.",
		Read: func(text string) (string, string) {
			folder, wayOut := readFolder(text)
			return folder, textUnless(wayOut == "" && folder != "/", "Write where the disk is mounted, in letters, digits and . _ - + @, such as /data.")
		},
	},
	Add: func(n *desired.Node) error {
		disk, service := n.Get("data-dir"), n.Services()[0]
		if disk == "" {
			return nil
		}
		key := map[choice.Runtime]string{choice.Containerd: "root", choice.CRIO: "crio.root", choice.Docker: "data-root"}[n.Runtime]
		n.SetRuntime("", key, disk+"/"+service, "Images and containers go on this disk.")
		n.WantOfRuntime(cri.DataRootName, disk+"/"+service, func(root any) bool { return path.Clean(fmt.Sprint(root)) == disk+"/"+service })
		if n.Init == choice.Systemd {
			n.AddFile(desired.File{
				Name: service + "-disk.conf", Path: "/etc/systemd/system/" + service + ".service.d/90-kgen-disk.conf", Service: service,
				Note:    "A drop-in that has " + service + " wait for its disk. Create it.",
				Content: "[Unit]\n# Without the mount, images would fill the root disk.\nRequiresMountsFor=" + disk + "\n",
			})
		}
		n.Tests = append(n.Tests, desired.Test{
			Name: "disk", Command: `test -d ` + disk + ` && test "$(stat -c %d ` + disk + `/.)" != "$(stat -c %d /)"`,
			Advice: "Mount the disk at `" + disk + "`, also in `/etc/fstab`. The kubelet then watches two disks: the `imagefs` thresholds are for this one, " +
				"and `nodefs` for the one with `" + n.ChosenRootDir() + "`, which keeps logs and `emptyDir` volumes and is all that counts as `ephemeral-storage`.",
		})
		if n.From != 0 {
			n.AddTask(desired.Task{
				Stage: desired.OnHost, Title: "Plan for an empty image store",
				Text: "The runtime does not take its images and containers along. Drain the node before it restarts, and reboot afterwards. " +
					"Every image is pulled again. Delete the old folder once the node works.",
			})
		}
		return nil
	},
}
