package differential

import (
	"context"
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// dropInFiles names the drop-ins, or returns nil if there are none.
func (in Input) dropInFiles() map[string]string {
	if len(in.DropIns) == 0 {
		return nil
	}
	files := map[string]string{}
	for i, text := range in.DropIns {
		files[fmt.Sprintf("%d0-test.conf", i+1)] = text
	}
	return files
}

// startKubelet starts the release's real kubelet with an input.
func startKubelet(ctx context.Context, release catalog.Release, in Input) (*harness.KubeletResult, error) {
	return harness.Kubelet{Release: release, Config: in.Config, DropIns: in.dropInFiles(), Args: in.Flags}.Run(ctx)
}

// ask returns what the release's real kubelet makes of an input.
func ask(ctx context.Context, release catalog.Release, in Input) (Record, error) {
	const reasonLength = 110
	result, err := startKubelet(ctx, release, in)
	if err != nil {
		return Record{}, err
	}
	if strings.Contains(result.Message, "Failed to initialize CSINode") {
		// It had started. On a busy machine it gives up on the mock API server before the harness stops it.
		return Record{Input: in, Verdict: harness.Accepted}, nil
	}
	reason := strings.NewReplacer(
		"failed to run Kubelet: ", "", "failed to create kubelet: ", "", "invalid configuration: ", "",
		"failed to validate kubelet configuration, error: ", "", "failed to parse kubelet flag: ", "",
		"failed to load kubelet config file, ", "", "failed to load Kubelet config file ", "", "failed to decode: ", "",
		"path: "+catalog.KubeletConfigPath+", ", "", catalog.KubeletConfigPath+", ", "", "error: ", "", "error ", "",
	).Replace(strings.Trim(result.Message, `"`))
	reason = strings.ToValidUTF8(reason[:min(len(reason), reasonLength)], "")
	return Record{Input: in, Verdict: result.Verdict, Reason: reason, Configz: result.Effective}, nil
}
