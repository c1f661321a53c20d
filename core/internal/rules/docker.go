package rules

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/tree"
)

var dockerSetting = Rule{
	ID: "docker-setting", Title: "Docker refuses a setting in daemon.json", Severity: Error,
	Why:    "Docker does not start with a key that it does not know, or a setting that is also one of its flags. It refuses an unknown exec option too; older versions ignore one.",
	Fix:    "Write \"exec-opts\": [\"native.cgroupdriver=systemd\"], in daemon.json or as a flag but not both.",
	Log:    "unable to configure the Docker daemon with file /etc/docker/daemon.json: the following directives don't match any configuration option",
	Source: "moby/moby, daemon/config/config.go and daemon/daemon_unix.go; moby/moby#48979; not measured",
	Check: eachRuntime(func(p *Pass, r *cri.Runtime) {
		if r.Docker != nil && r.Docker.Doc != nil {
			p.checkDockerKeys(r.Docker)
			p.checkExecOptions(r.Docker.Doc)
		}
	}),
}

func (p *Pass) checkDockerKeys(docker *cri.Docker) {
	doc := docker.Doc
	common := []string{"exec-opts", "log-driver", "log-opts", "storage-driver", "storage-opts", "registry-mirrors", "insecure-registries", "data-root", "default-runtime", "live-restore"}
	for _, entry := range doc.Root.Entries[:min(len(doc.Root.Entries), 200)] {
		for _, key := range common {
			// Docker also takes a flag's own name, but then drops the value.
			if entry.Key != key && strings.TrimSuffix(suggest.Fold(entry.Key), "s") == strings.TrimSuffix(suggest.Fold(key), "s") {
				p.Report(Finding{
					At: entry.KeySpan, Message: fmt.Sprintf("daemon.json has no setting %q. Did you mean %q?", entry.Key, key),
					Fix: fmt.Sprintf("Write %q.", key), Edits: []edit.Op{edit.Rename(doc, key, entry.Key)},
				})
			}
		}
		flags := []string{"--" + entry.Key, "--" + strings.TrimSuffix(entry.Key, "s")}
		if entry.Key == "hosts" {
			flags = append(flags, "-H")
		}
		if _, words := cri.FlagValues(docker.Args, flags...); len(words) > 0 {
			p.Report(Finding{
				At: entry.KeySpan, Message: fmt.Sprintf("%q is in daemon.json and is also a flag of dockerd, so Docker does not start.", entry.Key),
				Fix: "Keep one of the two.", Related: []Related{{words[0][0].Span, "the flag"}},
			})
		}
	}
}

func (p *Pass) checkExecOptions(doc *tree.Doc) {
	entry := doc.Root.Entry("exec-opts")
	switch {
	case entry == nil || entry.Value.Kind == tree.Null:
		return
	case entry.Value.Kind != tree.List:
		finding := Finding{At: entry.KeySpan, Message: fmt.Sprintf("\"exec-opts\" in daemon.json must be a list, not %s.", entry.Value.Kind), Fix: "Put the option in square brackets."}
		if text := entry.Value.Text(); text != "" {
			finding.Edits = []edit.Op{edit.Set(doc, []string{text}, "exec-opts")}
		}
		p.Report(finding)
	}
	for i, item := range entry.Value.Items {
		name, value := cri.DockerOption(item.Text())
		if name == cri.DockerDriverOption && cri.ParseDriver(value) != "" {
			continue
		}
		finding := Finding{At: item.Span, Message: fmt.Sprintf("Docker does not know the exec option %s: it has only %s=systemd or cgroupfs.", brief(item.Span.Text()), cri.DockerDriverOption)}
		if driver := suggest.Nearest(value, []string{"systemd", "cgroupfs"}); driver != "" {
			right := cri.DockerDriverOption + "=" + driver
			finding.Fix, finding.Edits = fmt.Sprintf("Write %q.", right), []edit.Op{edit.Set(doc, right, "exec-opts", fmt.Sprint(i))}
		}
		p.Report(finding)
	}
}
