package filetx

import (
	"io/fs"
	"os"
	"path/filepath"
)

const shelterName = ".kgen-private"

// FolderForCopies returns the folder, unless a copy of the file in it could be read by users whom the file's
// own folders keep out. Then it returns a folder inside it that only its owner may enter.
func FolderForCopies(file, folder string) string {
	for own := filepath.Dir(file); !Contains(own, folder) && filepath.Dir(own) != own; own = filepath.Dir(own) {
		if info, err := os.Stat(own); err == nil && info.Mode()&0o011 != 0o011 {
			return filepath.Join(folder, shelterName)
		}
	}
	return folder
}

// Contains reports whether a path is the folder or lies under it.
func Contains(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func isShelter(folder string) bool { return filepath.Base(folder) == shelterName }

func folderMode(folder string) fs.FileMode {
	if isShelter(folder) {
		return 0o700
	}
	return 0o755
}
