package filetx

import (
	"io/fs"
	"runtime"

	"golang.org/x/sys/windows"
)

// lock takes one mutex for all folders, since Windows cannot lock a folder. A thread owns it.
func lock(_, _ []string, waiting func()) (unlock func(), err error) {
	mutex, err := windows.CreateMutex(nil, false, windows.StringToUTF16Ptr(`Global\kgen-write`))
	if mutex == 0 {
		return nil, err
	}
	runtime.LockOSThread()
	unlock = func() {
		_ = windows.ReleaseMutex(mutex) // The end of the process releases it too.
		_ = windows.CloseHandle(mutex)
		runtime.UnlockOSThread()
	}
	event, err := windows.WaitForSingleObject(mutex, 0)
	if event == uint32(windows.WAIT_TIMEOUT) {
		waiting()
		_, err = windows.WaitForSingleObject(mutex, windows.INFINITE)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func syncFolder(string) error { return nil }

func copyOwner(string, fs.FileInfo) error { return nil }

func sameOwner(_, _ fs.FileInfo) bool { return true }

func isOwn(fs.FileInfo) bool { return true }

// HasOtherNames reports whether a file is known to have hard links.
func HasOtherNames(string) bool { return false }
