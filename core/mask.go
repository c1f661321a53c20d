package core

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/migrate"
	"github.com/kgen-project/kgen/core/internal/source"
)

// Mask hides the passwords, tokens and keys in a file's text or a message. The number of lines stays.
func Mask(text string) string { return source.Mask(text) }

// maskedDiff returns nothing if the diff shows no secret.
func maskedDiff(files []migrate.File, exact string) string {
	var masked strings.Builder
	for _, file := range files {
		after := ""
		if file.After != nil {
			after = file.After.Text
		}
		if file.Changed() {
			masked.WriteString(source.MaskDiff(file.Diff(), after))
		}
	}
	if masked.String() == exact {
		return ""
	}
	return masked.String()
}
