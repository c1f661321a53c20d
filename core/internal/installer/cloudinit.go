package installer

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/render"
)

// BundleDir is where a machine that cloud-init has prepared keeps the bundle, as the guide's commands expect it.
const BundleDir = "/var/lib/kgen"

// CloudConfig returns user data that writes a bundle's files on a new machine, and then runs commands in [BundleDir].
//
// cloud-init can only overwrite. So a file to merge goes to that folder for the commands to merge, and
// any other file that the image already has is set aside first, and put back.
func CloudConfig(p *plan.Plan, files []render.File, commands string) render.File {
	const aside = ".from-image"
	var items, settle strings.Builder
	var created []string
	for _, file := range files {
		switch file.Apply {
		case render.Create:
			items.WriteString(fileItem(file.Path, file))
			created = append(created, file.Path)
			settle.WriteString("settle " + file.Path + " " + file.Name + "\n")
		case render.Merge:
			items.WriteString(fileItem(BundleDir+"/"+file.Name, file))
		}
	}
	setAside := `for path in ` + strings.Join(created, " ") + `; do [ ! -e "$path" ] || mv "$path" "$path` + aside + `"; done`
	script := "set -e\nexport DEBIAN_FRONTEND=noninteractive\nmkdir -p " + BundleDir + "\ncd " + BundleDir + `
settle() {
  cp -p "$1" "$2"
  [ ! -e "$1` + aside + `" ] || { mv "$1` + aside + `" "$1"; echo "kept the image's $1" >&2; }
}
` + settle.String() + commands + "\n"
	return render.File{
		Name: CloudConfigName, Apply: render.Create,
		Note: "User data for a new machine. It writes the other files and prepares the machine, up to the step that needs the cluster's credentials.",
		Content: "#cloud-config\n" + render.Header(p) +
			"\n# Nothing of the image's is replaced: such a file is set aside here, and put back below.\n" +
			render.Entry("bootcmd", []any{list([]string{"cloud-init-per", "instance", "kgen", "sh", "-c", setAside})}) +
			"\n" + section("write_files", items.String()) +
			"\n# The first steps of the guide's \"Set up a new node\".\n" + section("runcmd", "- |\n"+render.Indent(script, "  ")),
	}
}
