// Package skip words why a folder's file is not opened, for the CLI and the page alike.
package skip

// Each is a clause, for a core.Skipped.
const (
	AtTopOfRoot = "it is at the top of a node's file system, where no program looks"
	UnusualName = "in a folder, kgen opens only files with the usual names"
)
