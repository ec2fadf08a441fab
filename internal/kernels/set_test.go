package kernels

import (
	"os"
	"strings"
	"testing"
)

func TestOnlyAnAvailableSetIsChosen(t *testing.T) {
	for _, c := range []struct {
		requested string
		want      Set
		reason    string
	}{
		{"", AVX2, "fastest"},
		{"generic", Generic, "asks for it"},
		{" AVX2 ", AVX2, "asks for it"},
		{"avx512", AVX2, "avx512, which is not available"},
		{"neon", AVX2, "neon, which is not available"},
		{"sse", AVX2, `"sse" is none of`},
	} {
		if got, why := choose(c.requested, []Set{AVX2, Generic}); got != c.want || !strings.Contains(why, c.reason) {
			t.Errorf("%q gives %v: %s", c.requested, got, why)
		}
	}
}

// CI names the set that each emulated CPU and build must end up with, so that
// a fault in detection cannot pass by testing the twins alone.
func TestTheExpectedSetIsActive(t *testing.T) {
	want := os.Getenv("TRELLIS_TEST_EXPECT_KERNELS")
	if want == "" {
		t.Skip("TRELLIS_TEST_EXPECT_KERNELS is not set")
	}
	if Active().String() != want {
		t.Errorf("%v is active, want %s", Active(), want)
	}
}

func TestWrongLengthsNeverReachAssembly(t *testing.T) {
	s := NewShape[float64](3)
	rows := func(n int) []float64 { return make([]float64, n*s.Stride()) }
	for name, call := range map[string]func(){
		"short table":   func() { s.MaxPlus(rows(2), rows(2)) },
		"partial row":   func() { s.MaxPlus(rows(2)[1:], rows(3)) },
		"unequal":       func() { s.Outer(rows(3), rows(2), rows(1)) },
		"short source":  func() { s.Pad(rows(4), make([]float64, 11), 3, 0, 0, 0) },
		"no such label": func() { s.Backtrace([]int{0, 3}, rows(2), rows(3)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}
