package plan

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
)

// ReadAssignment checks one path=value against a release, and returns its keys and its value.
// Its error is a *choice.Error.
func ReadAssignment(r catalog.Release, assignment choice.Assignment) (keys []string, value any, err error) {
	overrides, err := readOverrides(r, []choice.Assignment{assignment})
	if err != nil {
		return nil, nil, err
	}
	return overrides[0].keys, overrides[0].value, nil
}
