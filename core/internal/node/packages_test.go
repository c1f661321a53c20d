package node

import (
	"testing"
	"testing/fstest"
)

func TestInstalledRelease(t *testing.T) {
	const other = "Package: kubectl\nStatus: install ok installed\nVersion: 1.35.0-1.1\n\n"
	for _, test := range []struct{ database, text, want string }{
		{"var/lib/dpkg/status", other + "Package: kubelet\nStatus: hold ok installed\nVersion: 1.30.3-1.1\n", "1.30"},
		{"var/lib/dpkg/status", "Package: kubelet\nStatus: deinstall ok config-files\nVersion: 1.30.3-1.1\n\n" + other, ""},
		{"lib/apk/db/installed", "P:kubelet-openrc\nV:1.2.3-r0\n\nP:kubelet\nV:1.31.4-r2\n", "1.31"},
	} {
		if got, _ := InstalledRelease(fstest.MapFS{test.database: {Data: []byte(test.text)}}); got != test.want {
			t.Errorf("%q: got %q, want %q", test.text, got, test.want)
		}
	}
}
