package node

import (
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
)

// A Sysctl is the value that a kernel parameter gets at boot.
type Sysctl struct {
	Value string
	At    source.Span
}

// Sysctls returns the parameters that the files in /etc set, by dotted name. One more file may be named, which need not exist yet.
func (n *Node) Sysctls(also ...string) (map[string]Sysctl, error) {
	const folder = "/etc/sysctl.d"
	paths := slices.Clone(also)
	for _, name := range n.Names(folder) {
		if strings.HasSuffix(name, ".conf") {
			paths = append(paths, path.Join(folder, name))
		}
	}
	slices.Sort(paths)
	values := map[string]Sysctl{}
	for _, name := range append(paths, "/etc/sysctl.conf") {
		file, err := n.Open(name)
		if err != nil {
			return nil, err
		} else if file == nil {
			continue
		}
		for line := range file.All().Lines() {
			key, value, _ := strings.Cut(line.Text(), "=")
			values[strings.ReplaceAll(strings.Trim(key, " \t-"), "/", ".")] = Sysctl{strings.TrimSpace(value), line.Trim()}
		}
	}
	return values, nil
}
