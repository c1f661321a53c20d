package core

import (
	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/kubelet"
)

// Schema returns a JSON Schema (draft 7) of a release's KubeletConfiguration, for editors.
// It holds the release's fields, types, ranges, allowed values and feature gates, and refuses
// unknown keys. What depends on two fields at once is left to [Check].
//
// An empty release means the newest verified one. A bad one gives a *[ChoiceError].
func Schema(release string) ([]byte, error) {
	values, err := Choices{"kubernetes": {release}}.parse()
	if err != nil {
		return nil, err
	}
	if values.Kubernetes == 0 {
		values.Kubernetes = catalog.NewestVerified
	}
	return encodeJSON(kubelet.Schema(values.Kubernetes), "  ")
}
