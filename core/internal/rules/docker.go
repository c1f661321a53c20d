package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/tree"
)

var dockerSetting = Rule{
	ID: "docker-setting", Title: "Docker refuses a setting in daemon.json", Severity: Error,
	Fix: "Write \"exec-opts\": [\"native.cgroupdriver=systemd\"], in daemon.json or as a flag but not both.",
	Messages: Messages{
		Refusals: []string{
			"directives don't match any configuration option: {name}",
			"directives are specified both as a flag and in the configuration file: {name}", "native.cgroupdriver option",
		},
		Files: `/etc/docker/daemon.json and the output of "systemctl cat docker"`,
	},
	Check: eachRuntime(func(p *Pass, r *cri.Runtime) {
		if r.Docker != nil && r.Docker.Doc != nil {
			p.checkDockerKeys(r.Docker)
			p.checkExecOptions(r.Docker.Doc)
		}
	}),
}

func (p *Pass) checkDockerKeys(docker *cri.Docker) {
	doc := docker.Doc
	for i := range doc.Root.Entries[:min(len(doc.Root.Entries), 200)] {
		entry := &doc.Root.Entries[i]
		p.checkDockerKey(doc, entry)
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

func (p *Pass) checkDockerKey(doc *tree.Doc, entry *tree.Entry) {
	all, version := catalog.DockerKeys(), p.Facts.RuntimeVersion
	if version.Major == 0 {
		version = catalog.Version{} // That is cri-dockerd's.
	}
	key, plural := all.Find(entry.Key), all.Find(strings.TrimSuffix(entry.Key, "y")+map[bool]string{true: "ies", false: "s"}[strings.HasSuffix(entry.Key, "y")])
	finding := Finding{At: entry.KeySpan, Message: fmt.Sprintf("daemon.json has no setting %q, so Docker does not start.", brief(entry.Key)), Fix: "Delete it."}
	near := suggest.Nearest(entry.Key, slices.DeleteFunc(all.Names(), func(name string) bool { return all.Find(name+"s") != nil }))
	switch isKnown := key != nil && key.Name == entry.Key; {
	case !isKnown && entry.Value.Kind == tree.Map && near == "" && doc.Root.Entry(entry.Key) == entry:
		// Docker takes the keys of such an object, as of "proxies", for its own.
		for i := range entry.Value.Entries {
			p.checkDockerKey(doc, &entry.Value.Entries[i])
		}
		return
	case isKnown && key.Kind == "any" && plural != nil:
		// Docker also takes a flag's own name, but then drops the value.
		near, finding.Message = plural.Name, fmt.Sprintf("daemon.json has no setting %q.", entry.Key)
	case isKnown && !key.IsIn(version):
		near, finding.Message = "", fmt.Sprintf("Docker %s does not have the setting %q, and does not start with it.", version, entry.Key)
	case isKnown && !version.Known() && key.Until.Known():
		near, finding.Severity, finding.Message = "", Warning, fmt.Sprintf("Docker after %d does not start with the setting %q.", key.Until.Major, entry.Key)
	case isKnown && !fitsKind(key, entry.Value) && entry.Key != "exec-opts":
		near, finding = "", wrongKind(entry, key, "Docker does not start")
	case isKnown:
		return
	}
	if near != "" {
		finding.Message, finding.Fix = finding.Message+fmt.Sprintf(" Did you mean %q?", near), fmt.Sprintf("Write %q.", near)
		if doc.Root.Entry(entry.Key) == entry && strings.TrimSuffix(suggest.Fold(entry.Key), "s") == strings.TrimSuffix(suggest.Fold(near), "s") {
			finding.Edits = []edit.Op{edit.Rename(doc, near, entry.Key)}
		}
	}
	p.Report(finding)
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
		if driver := nearestDriver(value); driver != "" {
			right := cri.DockerDriverOption + "=" + driver
			finding.Fix, finding.Edits = fmt.Sprintf("Write %q.", right), []edit.Op{edit.Set(doc, right, "exec-opts", fmt.Sprint(i))}
		}
		p.Report(finding)
	}
}
