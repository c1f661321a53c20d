//go:build unix

package filetx

import (
	"io/fs"
	"os"
	"syscall"
)

func copyOwner(file *os.File, like fs.FileInfo) error {
	stat, ok := like.Sys().(*syscall.Stat_t)
	if !ok {
		return nil
	}
	return file.Chown(int(stat.Uid), int(stat.Gid))
}
