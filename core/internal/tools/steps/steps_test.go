package steps

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestParse(t *testing.T) {
	guide := strings.ReplaceAll(`# Guide
'''text
no command
'''
## Part
### 1. First
'''sh
# a comment, not a heading
one
'''
**Verify**: twice.
'''sh
two
'''
'''sh
three
'''
**Rollback**
'''sh
four
'''
### 2. Second
- In a list:
  '''sh
  five
  '''
`, "'''", "```")
	want := []Step{
		{Part: "Guide"},
		{Part: "Part"},
		{Part: "Part", Title: "First", Do: []string{"# a comment, not a heading\none\n"}, Verify: []string{"two\n", "three\n"}, Back: []string{"four\n"}},
		{Part: "Part", Title: "Second", Do: []string{"five\n"}},
	}
	if diff := cmp.Diff(want, Parse(guide), cmpopts.IgnoreFields(Step{}, "Prose")); diff != "" {
		t.Error(diff)
	}
}
