package core

import (
	"slices"

	"github.com/kgen-project/kgen/core/internal/migrate"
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
	for i, file := range result.Files {
		result.Files[i].Executable = slices.ContainsFunc(m.Created, func(made render.File) bool { return made.Path == file.Path && made.Executable })
	}
	return result, nil
}
