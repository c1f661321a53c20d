package guide

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
)

// flagFiles returns the files that usually hold the kubelet's flags, as words of the shell.
func (h Host) flagFiles() string {
	files := If(h.Kubeadm, catalog.KubeadmFlagsPath+" ")
	if h.openRC() {
		return files + "/etc/conf.d/kubelet /etc/init.d/kubelet"
	}
	return files + "/etc/default/kubelet /etc/sysconfig/kubelet" + If(!h.Kubeadm, " /etc/systemd/system/kubelet.service")
}

// DropFlags returns the commands that take flags out of the files that usually hold them.
// It keeps a copy of each file, under a suffix.
func (h Host) DropFlags(names []string, suffix string) string {
	return If(len(names) > 0, `for file in `+h.flagFiles()+`; do
  [ -f "$file" ] || continue
  [ -e "$file`+suffix+`" ] || cp -p "$file" "$file`+suffix+`"
  sed -E -i -e ':again' -e 's/--(`+strings.Join(names, "|")+`)(=[^ "'\'']*| +[^- "'\''\\][^ "'\'']*)?( |(["'\''])|$)/\4/' -e 't again' "$file"
done`)
}

// RestoreFlags returns the commands that undo [Host.DropFlags].
func (h Host) RestoreFlags(suffix string) string {
	return `for file in ` + h.flagFiles() + `; do
  [ ! -e "$file` + suffix + `" ] || mv "$file` + suffix + `" "$file"
done`
}

// LacksFlags returns the command that fails if the running kubelet was given one of the flags.
func LacksFlags(names []string) string {
	return If(len(names) > 0, `test "$(tr '\0' '\n' <"/proc/$(pidof -s kubelet)/cmdline" | grep -cE '^--(`+strings.Join(names, "|")+`)(=|$)')" = 0`)
}

// addFlags returns the command that adds flags to the running kubelet's, wherever this host keeps them.
func (h Host) addFlags(flags []plan.Flag) string {
	words := render.JoinFlags(flags, " ")
	switch {
	case len(flags) == 0:
		return ""
	case h.Kubeadm:
		return `sed -E -i 's|^(KUBELET_KUBEADM_ARGS="?)|\1` + words + ` |' ` + catalog.KubeadmFlagsPath
	case h.openRC():
		return "cat >>/etc/conf.d/kubelet " + quote.Heredoc(`command_args="${command_args} `+words+`"`)
	}
	return `sed -E -i 's|^(ExecStart=[^ ]*kubelet)|\1 ` + words + `|' "$(systemctl show -p FragmentPath --value kubelet)"`
}
