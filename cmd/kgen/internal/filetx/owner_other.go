//go:build !unix

package filetx

import (
	"io/fs"
	"os"
)

// Here a new file takes its owner from its folder.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
