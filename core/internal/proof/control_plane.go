package proof

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/node"
)

// readControlPlane returns the control plane's arguments as one program's settings, each named for its file, program and flag.
func readControlPlane(n *node.Node) program {
	p := program{isPlanned: true, settings: map[string]Setting{}}
	for _, command := range n.ControlPlane {
		file := command.Doc.Span.File.Outer().Name
		for _, arg := range command.Args(n.Release) {
			name := file + ": " + string(command.Program) + " --" + arg.Name
			earlier, _ := p.settings[name].Value.([]any)
			// A repair may rename an argument or shift a list's items, so the place is the list or map that holds it.
			keys := arg.Words[0].Keys
			values := append(slices.Clip(earlier), arg.Value)
			p.settings[name] = Setting{Value: values, Shown: values, file: file, keys: keys[:len(keys)-1]}
		}
	}
	return p
}
