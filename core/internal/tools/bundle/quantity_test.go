package bundle

import (
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kgen-project/kgen/core/internal/quantity"
)

func TestQuantitiesAreReadAsApimachineryReadsThem(t *testing.T) {
	pieces := strings.Fields("0 1 5 25 007 1234567 . . + - e E e2 e-3 e-12 n u m k K M G T P i Ki Mi Gi Ti Pi Ei B x")
	random := rand.New(rand.NewPCG(2, 2))
	for range 50_000 {
		text := ""
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); len(exponent) > 3 {
			continue // apimachinery computes such powers of ten in full.
		}
		want, wantErr := resource.ParseQuantity(text)
		got, err := quantity.Parse(text)
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("%q: got %v, want %v", text, err, wantErr)
		}
		if size := want.AsApproximateFloat64(); err == nil && size >= 0 && size < 1e15 && (got.Value() != want.Value() || got.Milli() != want.MilliValue()) {
			t.Fatalf("%q: got %d and %dm, want %d and %dm", text, got.Value(), got.Milli(), want.Value(), want.MilliValue())
		}
	}
}
