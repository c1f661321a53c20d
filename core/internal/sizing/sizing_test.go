package sizing

import (
	"testing"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/quantity"
)

// The figures are the vendors' own; docs/explainers/reservations.md names each source.

func TestVendorsCPU(t *testing.T) {
	for formula, byCores := range map[choice.Reserve]map[int64]int64{
		choice.ReserveGKE:       {4: 80, 8: 90},
		choice.ReserveEKS:       {1: 60, 2: 70, 3: 75, 4: 80, 5: 82, 6: 85, 47: 187, 48: 190},
		choice.ReserveAKS:       {1: 60, 2: 100, 4: 140, 8: 180, 16: 260, 32: 420, 64: 740},
		choice.ReserveOpenShift: {4: 500, 32: 500, 64: 820, 96: 1200, 128: 1580},
	} {
		for cores, want := range byCores {
			if got := Reserve(formula, Node{cores * 1000, quantity.Gi, 110}).MilliCPUs; got != want {
				t.Errorf("%s on %d cores reserves %dm, want %dm", formula, cores, got, want)
			}
		}
	}
	crowded := Node{8000, quantity.Gi, 256}
	if gke, eks := Reserve(choice.ReserveGKE, crowded), Reserve(choice.ReserveEKS, crowded); gke.MilliCPUs != 490 || eks.MilliCPUs != 90 {
		t.Errorf("with 256 pods, GKE reserves %dm and EKS %dm, want 490m and 90m", gke.MilliCPUs, eks.MilliCPUs)
	}
}

func TestVendorsMemory(t *testing.T) {
	const gi = 1024
	for _, c := range []struct {
		formula               choice.Reserve
		mebibytes, pods, want int64
	}{
		{"gke", 600, 110, 255}, {"gke", 2000, 110, 500}, {"gke", 8000, 110, 1800}, {"gke", 200_000, 110, 10_760},
		{"eks", 0, 29, 574}, {"eks", 0, 44, 739}, {"eks", 0, 58, 893}, {"eks", 0, 110, 1465},
		{"aks", 8 * gi, 30, 650}, {"aks", 4000, 70, 1000}, {"aks", 4 * gi, 70, 1024},
		{"openshift", 8 * gi, 110, gi}, {"openshift", 16 * gi, 110, gi}, {"openshift", 32 * gi, 110, 2 * gi}, {"openshift", 64 * gi, 110, 4 * gi},
		{"openshift", 128 * gi, 110, 8 * gi}, {"openshift", 256 * gi, 110, 10 * gi}, {"openshift", 512 * gi, 110, 16 * gi},
	} {
		if got := Reserve(c.formula, Node{2000, c.mebibytes * quantity.Mi, c.pods}).Memory; got != c.want*quantity.Mi {
			t.Errorf("%s on %d MiB with %d pods reserves %s, want %dMi", c.formula, c.mebibytes, c.pods, quantity.FormatBytes(got), c.want)
		}
	}
}

func TestLimitedSwapIsWhatABootedNodeGave(t *testing.T) {
	if got := LimitedSwap(256*quantity.Mi, 2026992*quantity.Ki, 1048572*quantity.Ki); got != 138862592 {
		t.Errorf("got %d", got)
	}
}
