package cri

import (
	"cmp"
	"path"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
)

// CNIConfDir is where every runtime looks for a pod network, unless it is told otherwise.
const CNIConfDir = "/etc/cni/net.d"

// CNI is where a runtime looks for pod networks and their plugins.
type CNI struct {
	ConfDir string
	BinDirs []string
	// Conf and Bin are the settings that say so.
	Conf, Bin Setting
}

// CNI returns the runtime's folders. Under Docker they are cri-dockerd's.
func (r *Runtime) CNI() CNI {
	var c CNI
	switch {
	case r.Containerd != nil:
		c.Conf, c.Bin = r.Containerd.Get("cni", "conf_dir"), r.Containerd.Get("cni", "bin_dir")
		if list := r.Containerd.Get("cni", "bin_dirs"); list.Written() && c.Bin.Text() == "" {
			c.Bin = list
		}
	case r.CRIO != nil:
		c.Conf, c.Bin = lastSetting(r.Docs, "crio", "network", "network_dir"), lastSetting(r.Docs, "crio", "network", "plugin_dirs")
	case r.Docker != nil:
		c.Conf, c.Bin = LastFlag(r.Docker.ShimArgs, "--cni-conf-dir"), LastFlag(r.Docker.ShimArgs, "--cni-bin-dir")
	}
	c.ConfDir = path.Clean(cmp.Or(c.Conf.Text(), CNIConfDir))
	for _, item := range c.Bin.Node.ItemsAt() {
		c.BinDirs = append(c.BinDirs, path.Clean(item.Text()))
	}
	if c.BinDirs == nil {
		for dir := range strings.SplitSeq(cmp.Or(c.Bin.Text(), choice.DefaultCNIBinDir), ",") {
			c.BinDirs = append(c.BinDirs, path.Clean(dir))
		}
	}
	return c
}
