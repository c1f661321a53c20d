package rules

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
)

func (h handover) unit() string { return h.next.Name.Program() + ".service" }

func (h handover) checkEnvironment() {
	isProxy := func(v cri.Variable) bool { return v.Name == "HTTP_PROXY" || v.Name == "HTTPS_PROXY" }
	var missing []cri.Variable
	var err error
	for _, variable := range h.docker.Environment {
		at := slices.IndexFunc(h.next.Environment, func(own cri.Variable) bool { return own.Name == variable.Name })
		switch {
		case variable.Name == "NO_PROXY" && !slices.ContainsFunc(h.docker.Environment, isProxy):
		case at >= 0 && h.next.Environment[at].Text() == variable.Text():
		case at >= 0 && variable.Name == "NO_PROXY" && listsAll(h.next.Environment[at].Text(), variable.Text()):
		default:
			if missing = append(missing, variable); at >= 0 {
				err = fmt.Errorf("%s has another %s", h.next.Environment[at].At.Name(), variable.Name)
			}
		}
	}
	if len(missing) == 0 {
		return
	}
	list := strings.Join(textsOf(missing, func(v cri.Variable) string { return v.Name }), ", ")
	finding := Finding{At: missing[0].At, Message: fmt.Sprintf("Docker pulls with %s, and %s lacks those values.", list, h.name)}
	if err == nil {
		finding.Edits, err = h.environmentFiles(missing)
	}
	finding.Fix = fmt.Sprintf("Set %s in %s's service.", list, h.name) + whyByHand(err)
	h.Report(finding)
}

func listsAll(list, wanted string) bool {
	items := func(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
	return !slices.ContainsFunc(items(wanted), func(item string) bool { return !slices.Contains(items(list), item) })
}

// environmentFiles returns a drop-in for the next runtime's unit. Every user can see a unit's Environment lines,
// so a value with a password goes into a file of its own, which its secret makes private.
func (h handover) environmentFiles(variables []cri.Variable) ([]edit.Op, error) {
	dropIn := "/etc/systemd/system/" + h.unit() + ".d/20-from-docker.conf"
	envFile := "/etc/" + h.next.Name.Program() + "/from-docker.env"
	switch {
	case !h.IsRoot:
		return nil, errNeedsRoot
	case h.Facts.Init == choice.OpenRC:
		return nil, errors.New("it writes services' variables only for systemd")
	}
	public, private := "[Service]\n", ""
	for _, variable := range variables {
		line := variable.Name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(variable.Text()) + "\"\n"
		switch text := variable.Text(); {
		case text == "" || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' }):
			return nil, fmt.Errorf("the value of %s is not plain text", variable.Name)
		case len(source.Secrets(line)) > 0:
			private += line
		case strings.Contains(text, "@"):
			return nil, fmt.Errorf("%s may hold a password, so keep it in an EnvironmentFile that only root can read", variable.Name)
		default:
			public += `Environment="` + variable.Name + "=" + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(text) + "\"\n"
		}
	}
	edits := []edit.Op{edit.CreateFile(dropIn, public)}
	if private != "" {
		edits = []edit.Op{edit.CreateFile(dropIn, public+"EnvironmentFile="+envFile+"\n"), edit.CreateFile(envFile, private)}
	}
	for _, op := range edits {
		if file := op.Targets()[0].NewPath; h.Exists(file) {
			return nil, fmt.Errorf("%s is there already", file)
		}
	}
	return edits, nil
}

// checkKubeletService finds what ties the kubelet to Docker, so that it would stop when Docker is stopped or removed.
func (h handover) checkKubeletService() {
	for _, file := range h.Files {
		name, folder := path.Base(file.Path), path.Base(path.Dir(file.Path))
		isDropIn := folder == "kubelet.service.d" && path.Ext(name) == ".conf"
		switch kind := h.Kinds[file]; {
		case kind == node.UnitFile && (file.Path == "" || name == "kubelet.service" || isDropIn):
			h.checkKubeletUnit(file)
		case kind == node.ShellFile && name == "kubelet":
			for line := range file.All().Lines() {
				words := strings.FieldsFunc(line.Text(), func(r rune) bool { return strings.ContainsRune(" \t\r\n=\"'", r) })
				if len(words) > 0 && (words[0] == "need" || words[0] == "rc_need") && slices.Contains(words, "docker") {
					h.Report(Finding{
						At: line.Trim(), Message: "The kubelet's service needs Docker's, and stops with it.",
						Fix: "Name " + h.next.Name.Program() + " in its place.",
					})
				}
			}
		}
	}
}

func (h handover) checkKubeletUnit(file *source.File) {
	dependencies := []string{"Requires", "Requisite", "BindsTo", "PartOf", "Wants", "After"}
	key, continues := "", false
	for line := range file.All().Lines() {
		if line = line.Trim(); strings.HasPrefix(line.Text(), "#") || strings.HasPrefix(line.Text(), ";") {
			continue
		}
		value := line
		if !continues {
			name, rest, _ := strings.Cut(line.Text(), "=")
			key, value = strings.TrimSpace(name), line.Slice(len(line.Text())-len(rest), len(line.Text()))
		}
		continues = strings.HasSuffix(line.Text(), `\`)
		words := strings.Fields(strings.TrimSuffix(value.Text(), `\`))
		isDocker := func(word string) bool { return path.Base(strings.TrimLeft(word, `-+!'"`)) == "docker" }
		switch at := slices.IndexFunc(words, isDockerUnit); {
		case slices.Contains(dependencies, key) && at >= 0:
			h.Report(Finding{
				At: line, Message: fmt.Sprintf("The kubelet's unit has %s=%s, which ties it to Docker.", key, words[at]),
				Fix: fmt.Sprintf("Write %s=%s.", key, h.unit()), Edits: []edit.Op{edit.Replace(value, h.withoutDocker(words, continues))},
			})
		case strings.HasPrefix(key, "Exec") && !strings.HasPrefix(value.Trim().Text(), "-") && slices.ContainsFunc(words, isDocker):
			h.Report(Finding{
				At: line, Message: fmt.Sprintf("The kubelet's %s runs docker, which fails once Docker is gone.", key),
				Fix: "Take the command out, or do the same with crictl.",
			})
		}
	}
}

func isDockerUnit(name string) bool {
	return slices.Contains([]string{"docker.service", "docker.socket", "cri-docker.service", "cri-docker.socket"}, name)
}

// withoutDocker returns a list of units with the next runtime's, once, in the place of Docker's.
func (h handover) withoutDocker(units []string, continues bool) string {
	var kept []string
	for _, unit := range units {
		if isDockerUnit(unit) {
			unit = h.unit()
		}
		if !slices.Contains(kept, unit) {
			kept = append(kept, unit)
		}
	}
	if continues {
		kept = append(kept, `\`)
	}
	return strings.Join(kept, " ")
}
