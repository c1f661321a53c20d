package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/kgen-project/kgen/core"
)

// GitHub writes findings as workflow commands, which GitHub Actions shows beside the lines.
func GitHub(out io.Writer, findings []core.Finding) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, finding := range findings {
		command := string(finding.Severity)
		if finding.Severity == core.Info {
			command = "notice"
		}
		where := ""
		if finding.File != "" {
			where = "file=" + property.Replace(Visible(finding.File)) + ","
			if finding.Line > 0 {
				where += fmt.Sprintf("line=%d,", finding.Line)
			}
		}
		fmt.Fprintf(out, "::%s %stitle=%s::%s\n", command, where, property.Replace(finding.Rule), data.Replace(VisibleLines(withFix(finding))))
	}
}

func withFix(finding core.Finding) string {
	if finding.Fix == "" {
		return finding.Message
	}
	return finding.Message + "\nFix: " + finding.Fix
}
