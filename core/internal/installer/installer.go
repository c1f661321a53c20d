// Package installer renders a plan for the tools that write a node's files themselves:
// Kubespray, Cluster API and cloud-init. It decides nothing about the node.
package installer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
)

// The names of the files.
const (
	KubesprayName   = "kubespray-vars.yaml"
	ClusterAPIName  = "cluster-api.yaml"
	CloudConfigName = "cloud-config.yaml"
)

func refusal(problem, wayOut string) error {
	return &choice.Error{Choices: []string{"set", "installer"}, Problem: problem, WayOut: wayOut}
}

// refuseTemplates refuses a value that a tool would run as a Jinja template, not pass on as text.
func refuseTemplates(p *plan.Plan, tool string) error {
	for _, setting := range p.Settings {
		text := render.Entry(setting.Field, setting.Value)
		if strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#") {
			return refusal(tool+" would run the value of "+setting.Field+" as a template.", "Leave it out. If a template is what you want, add it to the file by hand.")
		}
	}
	return nil
}

// fileItem returns a file as an item of cloud-init's write_files, which Cluster API's files mirror.
func fileItem(path string, file render.File) string {
	mode := 0o644
	if file.Executable {
		mode = 0o755
	}
	return fmt.Sprintf("- path: %s\n  owner: root:root\n  permissions: \"%04o\"\n  content: |\n%s", quote.YAML(path), mode, render.Indent(file.Content, "    "))
}

func section(key, body string) string { return key + ":\n" + render.Indent(body, "  ") }

func list(texts []string) []any {
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return items
}

// view returns kubelet-config.yaml as a picture of the chosen settings, for people and for the rules.
func view(p *plan.Plan, settings plan.Settings, path, writer string) render.File {
	if p.Runtime != choice.Containerd {
		// The installer passes the socket on by itself, and it is not the kubelet's default.
		settings = slices.Concat(settings, p.Settings.Where(func(s plan.Setting) bool { return s.Standard && s.Field == "containerRuntimeEndpoint" }))
	}
	header := render.Header(p) + "# " + writer + " writes this file on the node, with these settings among others of its own.\n"
	return render.File{
		Name: render.KubeletConfigName, Path: path, Apply: render.WrittenByKubeadm, Content: header + render.KubeletDocument(settings),
		Note: "The settings that the kubelet ends up with. Do not copy it: " + writer + " writes this path, and overwrites any edit.",
	}
}
