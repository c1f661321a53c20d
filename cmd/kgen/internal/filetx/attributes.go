//go:build linux || darwin

package filetx

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/sys/unix"
)

const accessACL = "system.posix_acl_access"

// attributesOf returns a file's extended attributes, which on Linux include its ACL and its SELinux label.
func attributesOf(path string) (map[string]string, error) {
	list, err := readSized(func(into []byte) (int, error) { return unix.Llistxattr(path, into) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	attributes := map[string]string{}
	for name := range strings.SplitSeq(list, "\x00") {
		// The integrity subsystem's two attributes vouch for the old content.
		if err == nil && name != "" && name != "security.ima" && name != "security.evm" {
			attributes[name], err = readSized(func(into []byte) (int, error) { return unix.Lgetxattr(path, name, into) })
		}
	}
	return attributes, err
}

func readSized(read func(into []byte) (int, error)) (string, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return "", err
	}
	data := make([]byte, size)
	if size, err = read(data); err != nil {
		return "", err
	}
	return string(data[:size]), nil
}

func copyAttributes(from, to string, withACL bool) error {
	// The new file has inherited its folder's default ACL, which the old one may not have had.
	if inherited, _ := attributesOf(to); inherited[accessACL] != "" {
		if err := unix.Lremovexattr(to, accessACL); err != nil {
			return err
		}
	}
	// The ACL comes last, since it may take away the right to set the others.
	if err := copySome(from, to, func(name string) bool { return name != accessACL }); err != nil || !withACL {
		return err
	}
	return copySome(from, to, func(name string) bool { return name == accessACL })
}

func copyLabel(from, to string) error {
	return copySome(from, to, func(name string) bool { return name == selinuxLabel })
}

func copySome(from, to string, wanted func(name string) bool) error {
	attributes, err := attributesOf(from)
	if err != nil {
		return err
	}
	present, _ := attributesOf(to) // To set what is there already may be forbidden.
	for name, value := range attributes {
		if was, has := present[name]; wanted(name) && (!has || was != value) {
			if err := unix.Lsetxattr(to, name, []byte(value), 0); err != nil {
				return &fs.PathError{Op: "setxattr", Path: to, Err: fmt.Errorf("its attribute %q cannot be kept: %w", name, err)}
			}
		}
	}
	return nil
}
