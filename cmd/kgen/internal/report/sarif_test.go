package report

import "testing"

func TestAbsolutePathsBecomeFileURIsWithoutAHost(t *testing.T) {
	for path, want := range map[string]string{
		"/etc/a b.yaml":   "file:///etc/a%20b.yaml",
		"C:/nodes/a.yaml": "file:///C:/nodes/a.yaml",
	} {
		if got := uriOf(path, true); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
