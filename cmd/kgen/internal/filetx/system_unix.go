//go:build unix

package filetx

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// lock locks the folders themselves, so it leaves no file. Every writer takes them in the same order.
// It leaves out those that this writer has already.
func lock(folders, had []string, waiting func()) (unlock func(), err error) {
	var held []*os.File
	var seen []fs.FileInfo
	unlock = func() {
		for _, folder := range held {
			_ = folder.Close() // Nothing was written to it.
		}
	}
	for _, path := range had {
		if info, err := os.Stat(path); err == nil {
			seen = append(seen, info)
		}
	}
	for _, path := range slices.Sorted(slices.Values(folders)) {
		info, err := os.Stat(path)
		if err == nil && slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			continue
		}
		folder, err := os.Open(path)
		if err == nil {
			held, seen = append(held, folder), append(seen, info)
			err = lockFolder(folder, waiting)
		}
		if err != nil {
			unlock()
			return nil, err
		}
	}
	return unlock, nil
}

func lockFolder(folder *os.File, waiting func()) error {
	err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		waiting()
	}
	for errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, unix.EINTR) {
		err = unix.Flock(int(folder.Fd()), unix.LOCK_EX)
	}
	return err
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	// Some file systems have no such call for a folder.
	if err := folder.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func statOf(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

func copyOwner(path string, like fs.FileInfo) error {
	return os.Lchown(path, int(statOf(like).Uid), int(statOf(like).Gid))
}

func sameOwner(a, b fs.FileInfo) bool {
	return statOf(a).Uid == statOf(b).Uid && statOf(a).Gid == statOf(b).Gid
}

func isOwn(info fs.FileInfo) bool { return int(statOf(info).Uid) == os.Geteuid() }

// HasOtherNames reports whether a file has hard links, which keep its old content when it is replaced.
func HasOtherNames(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && statOf(info).Nlink > 1
}
