// Package cloudinit writes the user data that prepares a new machine.
package cloudinit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
)

// bundleDir is where a machine that cloud-init has prepared keeps the bundle, as the guide's commands expect it.
const bundleDir = "/var/lib/kgen"

// Add returns a bundle's files with, if it was chosen, user data that writes them on a new machine and runs the guide's first steps.
//
// cloud-init can only overwrite. So a file to merge goes to that folder for the commands to merge, and
// any other file that the image already has is set aside first, and put back.
func Add(n *desired.Node, files []render.File, installer func(guide.Bundle) guide.Installer) []render.File {
	if !n.CloudInit {
		return files
	}
	const aside = catalog.BackupSuffix
	b := guide.Of(n, files)
	b.From = 0
	commands := b.Preparation(installer(b))
	var items, collect strings.Builder
	var created []string
	for _, file := range files {
		switch {
		case file.Apply == render.Create && file.Path != "":
			items.WriteString(FileItem(file.Path, file))
			created = append(created, file.Path)
			collect.WriteString("collect " + file.Path + " " + file.Name + "\n")
		case file.Apply != render.WrittenByKubeadm:
			items.WriteString(FileItem(bundleDir+"/"+file.Name, file))
		}
	}
	setAside := `for path in ` + strings.Join(created, " ") + `; do [ ! -e "$path" ] || mv "$path" "$path` + aside + `"; done`
	script := "set -e\nexport DEBIAN_FRONTEND=noninteractive\nmkdir -p " + bundleDir + "\ncd " + bundleDir + `
collect() {
  cp -p "$1" "$2"
  [ ! -e "$1` + aside + `" ] || mv "$1` + aside + `" "$1"
}
` + collect.String() + commands + "\n"
	return append(files, render.File{
		Name: "cloud-config.yaml", Apply: render.Create,
		Note: "User data for a new machine. It writes the other files and prepares the machine, up to the step that needs the cluster's credentials.",
		Content: "#cloud-config\n" + render.Header(n) +
			"\n# A file that the image has is set aside here, and put back below for the guide's steps to judge.\n" +
			render.Entry("bootcmd", []any{[]string{"cloud-init-per", "instance", "kgen", "sh", "-c", setAside}}) +
			"\n" + render.Section("write_files", items.String()) +
			"\n# The first steps of the guide for a new node.\n" + render.Section("runcmd", "- |\n"+render.Indent(script, "  ")),
	})
}

// FileItem returns a file as an item of write_files, which Cluster API's files mirror.
func FileItem(path string, file render.File) string {
	return fmt.Sprintf("- path: %s\n  owner: root:root\n  permissions: %q\n  content: |\n%s",
		quote.YAML(path), cmp.Or(guide.If(file.Executable, "0755"), "0644"), render.Indent(file.Content, "    "))
}
