package rules

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/quote"
)

var containerdRegistry = Rule{
	ID: "containerd-registry", Title: "Inline registry settings are set together with config_path", Severity: Error,
	Why:    "Mirrors are described either in config.toml or in hosts.toml files under config_path. With both, containerd starts but its CRI plugin does not.",
	Fix:    "Describe each mirror in a hosts.toml under config_path, and delete the registry.mirrors tables.",
	Log:    "invalid plugin config: `mirrors` cannot be set when `config_path` is provided",
	Source: "containerd/containerd, pkg/cri/config/config.go and docs/hosts.md",
	Check: func(p *Pass) {
		p.eachContainerd(func(c *cri.Containerd, report func(Finding)) {
			dir := c.Get("registry", "config_path")
			if dir.Text() == "" || !c.Version.AtLeast(1, 5) {
				return
			}
			related := []Related{{dir.At, "config_path is set here"}}
			if hosts := c.Keys("registry", "mirrors"); len(hosts) > 0 {
				mirrors := c.Get("registry", "mirrors")
				report(Finding{
					At: mirrors.At, Message: "registry.mirrors is set together with config_path, so the CRI plugin does not load.",
					Related: related, Edits: p.moveMirrors(mirrors, dir.Text()),
				})
			}
			for _, host := range c.Keys("registry", "configs") {
				if tls := c.Get("registry", "configs", host, "tls"); tls.Written() && !c.Version.SplitsCRIPlugin() {
					report(Finding{
						At: tls.At, Message: "registry.configs has a tls table together with config_path, so the CRI plugin does not load.", Related: related,
						Fix: fmt.Sprintf("Put ca, client or skip_verify in %s/hosts.toml under config_path, and delete the tls table.", host),
					})
				}
			}
		})
	},
}

// moveMirrors returns the edits that turn inline mirrors into hosts.toml files, if none is there yet.
func (p *Pass) moveMirrors(mirrors cri.Setting, configPath string) []edit.Op {
	dir, _, _ := strings.Cut(configPath, ":")
	var edits []edit.Op
	for _, mirror := range mirrors.Node.Entries {
		endpoints, host := mirror.Value.Get("endpoint"), strings.Replace(mirror.Key, "*", "_default", 1)
		file := strings.TrimSuffix(dir, "/") + "/" + host + "/hosts.toml"
		if endpoints == nil || len(mirror.Value.Entries) > 1 || strings.Contains(file, "..") || strings.Contains(host, "/") || !strings.HasPrefix(dir, "/") || p.Exists(file) {
			return nil
		}
		var tables []string
		for _, endpoint := range endpoints.Items {
			table := fmt.Sprintf("[host.%s]\n  capabilities = [\"pull\", \"resolve\"]\n", quote.Double(endpoint.Text()))
			// An inline endpoint with a path is the API's root itself.
			if _, rest, _ := strings.Cut(endpoint.Text(), "://"); strings.Contains(strings.TrimSuffix(rest, "/"), "/") {
				table += "  override_path = true\n"
			}
			tables = append(tables, table)
		}
		edits = append(edits, edit.CreateFile(file, strings.Join(tables, "\n")))
	}
	return append(edits, edit.Delete(mirrors.Doc, mirrors.Keys...))
}
