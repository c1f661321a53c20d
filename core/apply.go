package core

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/migrate"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/render"
)

// Apply returns a node's files as the choices want them, with the commands that make them take effect. It writes nothing.
//
// On a node that has a kubelet configuration, only the given choices count. A machine without one gets
// the files of [Generate], merged into those that it has. The result is that of [Migrate], without a guide.
// A choice that cannot be carried out gives a [*ChoiceError].
func Apply(request Request) (*Result, error) {
	m, result, err := request.edit(migrate.Apply)
	if err != nil {
		return nil, err
	}
	result.Commands, result.OptionalFixes = m.Commands(), nil
	for _, c := range plan.Table() {
		if c.Kind == choice.Switch && len(request.Choices[c.Name]) > 0 && result.Choices[c.Name] == nil && len(m.Created) == 0 {
			result.Actions = append(result.Actions, Change{
				Rule: "choice", Release: m.To.String(), Summary: "If the node has " + c.Name + ", take it out by hand or with kgen undo",
				Reason: "A switch that is off asks for nothing, so apply leaves its settings as they are.",
			})
		}
	}
	for i, file := range result.Files {
		result.Files[i].Executable = slices.ContainsFunc(m.Created, func(made render.File) bool { return made.Path == file.Path && made.Executable })
	}
	return result, nil
}
