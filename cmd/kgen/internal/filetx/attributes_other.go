//go:build !linux && !darwin

package filetx

func attributesOf(string) (map[string]string, error) { return nil, nil }

func copyAttributes(_, _ string, _ bool) error { return nil }

func copyLabel(_, _ string) error { return nil }
