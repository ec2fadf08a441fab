package kernels

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestExpAndLogAreAccurate(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	x, y := make([]float64, 20001), make([]float64, 20001)
	for k := range x {
		x[k] = (2*rng.Float64() - 1) * []float64{1e-8, 1, 708}[k%3]
	}
	// The standard library is itself up to 1 ulp out.
	within := func(got, want, ulps float64) bool {
		return math.Abs(got-want) <= (ulps+1)*math.Abs(want-math.Nextafter(want, math.Inf(1)))
	}
	for _, set := range Available() {
		With(set, func() {
			s := NewShape[float64](1)
			s.Exp(y, x)
			logs := make([]float64, len(y))
			s.Log(logs, y)
			for k := range x {
				if want := math.Exp(x[k]); !within(y[k], want, 3) {
					t.Fatalf("%v: exp(%v) = %v, want %v", set, x[k], y[k], want)
				}
				if want := math.Log(y[k]); !within(logs[k], want, 1) {
					t.Fatalf("%v: log(%v) = %v, want %v", set, y[k], logs[k], want)
				}
			}
			edges := []float64{0, minusInf, math.NaN(), -710, -1e300}
			s.Exp(edges, edges)
			if [5]float64(edges) != [5]float64{1} {
				t.Errorf("%v: exp gives %v", set, edges)
			}
			edges = []float64{1, 0, 0x1p-1074}
			s.Log(edges, edges)
			if [3]float64(edges) != [3]float64{0, minusInf, -1074 * math.Ln2} {
				t.Errorf("%v: log gives %v", set, edges)
			}
		})
	}
}
