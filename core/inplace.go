package core

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/migrate"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
)

// BackupName returns where a copy of a file can be kept without a program on the node reading it.
// The name is a path with slashes. Any other file whose name starts with a dot and ends in .tmp is safe in that folder too.
func BackupName(name string) string { return migrate.File{Name: name}.Backup() }

// writeOrder lets a setting arrive in its new file before it leaves the command line.
func writeOrder(file migrate.File, n *node.Node) int {
	isService := slices.ContainsFunc(n.Files, func(read *source.File) bool {
		return read.Name == file.Name && slices.Contains([]node.Kind{node.UnitFile, node.EnvFile, node.ShellFile}, n.Kinds[read])
	})
	switch {
	case !file.Changed():
		return 0
	case file.After == nil:
		return 5
	case isService && file.Before != nil:
		return 4
	case isService:
		return 3
	case file.Before != nil:
		return 2
	}
	return 1
}

func gainsSecret(file migrate.File) bool {
	return file.Before != nil && file.After != nil &&
		slices.ContainsFunc(source.Secrets(file.After.Text), func(secret string) bool { return !strings.Contains(file.Before.Text, secret) })
}
