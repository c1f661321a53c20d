package harness

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// remembered keeps results in the folder that KGEN_RUN_CACHE names, if any. That makes it cheap to run a
// large test again while working on the product. Empty the folder after changing the harness.
func remembered[Result any](r catalog.Release, input any, run func() (*Result, error)) (*Result, error) {
	dir := os.Getenv("KGEN_RUN_CACHE")
	if dir == "" {
		return run()
	}
	path := filepath.Join(dir, fmt.Sprintf("%s-%x.json", r.Binary(), sha256.Sum256(fmt.Appendf(nil, "%#v", input))))
	result := new(Result)
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, result) == nil {
		return result, nil
	}
	result, err := run()
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(result)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	return result, os.WriteFile(path, data, 0o644)
}
