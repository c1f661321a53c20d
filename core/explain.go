package core

import (
	"errors"

	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/rules"
	"github.com/kgen-project/kgen/core/internal/source"
)

// Explain returns the settings that a node's kubelet ends up with, the source that won
// each one, and those that it beat. The result has [Check]'s findings too: where one says
// that the kubelet will not start, the settings are those that were evidently meant. Secrets in the values are masked.
//
// Of several kubelets in the files, it explains the first that runs on the node.
// It returns an error as Check does, and also if the files hold nothing of a kubelet's.
func Explain(request Request) (*Result, error) {
	n, err := request.load()
	if err != nil {
		return nil, err
	}
	result := newResult(n, request, rules.Run(n))
	active := n.Active()
	if len(active) == 0 {
		if len(n.Faults) > 0 {
			return result, nil // The findings say which file could not be read.
		}
		return nil, errors.New("nothing to explain: the files hold no kubelet configuration or flags")
	}
	result.Effective, result.Origins = active[0].Effective(), map[string]Origin{}
	for name, value := range result.Effective {
		result.Effective[name] = source.MaskValue(name, value)
	}
	for _, setting := range active[0].Explained() {
		origin := exportOrigin(setting.Path(), setting.Origin)
		for _, lost := range setting.Beat {
			origin.Beat = append(origin.Beat, exportOrigin(setting.Path(), lost))
		}
		result.Origins[setting.Path()] = origin
	}
	return result, nil
}

func exportOrigin(path string, origin kubelet.Origin) Origin {
	value := source.MaskValue(path, origin.Value)
	if list, ok := value.([]any); ok && list == nil {
		value = []any{} // In JSON, null would say that the setting is absent.
	}
	return Origin{Kind: string(origin.Kind), File: origin.Span.Name(), Line: origin.Span.Line(), Value: value}
}
