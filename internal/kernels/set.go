// Package kernels holds the generated assembly, its twins in plain Go, and the
// choice between them.
//
// A kernel is a method of [Shape]. It checks the lengths of its arguments, so
// that assembly never reads or writes outside them, and then runs either the
// assembly or the loop that follows in its body: its twin, which defines it.
//
// Assembly cannot be preempted. Callers pass at most [Shape.Chunk] rows at a
// time, so that the garbage collector never waits long.
package kernels

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// A Set is one implementation of every kernel.
type Set uint8

// The sets.
const (
	Generic Set = iota
	AVX2
	AVX512
	NEON
)

const noAssembly = "kernels: this build has no such assembly"

var (
	setNames    = []string{Generic: "generic", AVX2: "avx2", AVX512: "avx512", NEON: "neon"}
	vectorBytes = []int{Generic: 0, AVX2: 32, AVX512: 64, NEON: 16}

	available      = append(detect(), Generic)
	requested      = os.Getenv("TRELLIS_KERNELS")
	active, reason = choose(requested, available)
)

func (s Set) String() string { return setNames[s] }

// Available returns the sets that this CPU and build can run, fastest first.
func Available() []Set { return slices.Clone(available) }

// Active returns the set that new shapes use.
func Active() Set { return active }

// Explain returns what was asked for at start-up, and the reason for the choice.
func Explain() (asked, why string) { return requested, reason }

// With runs f with another set active. It is for tests and benchmarks, and
// must not run beside other goroutines that make shapes.
func With(set Set, f func()) {
	if !slices.Contains(available, set) {
		panic("kernels: " + set.String() + " cannot run here")
	}
	defer func(old Set) { active = old }(active)
	active = set
	f()
}

func choose(requested string, available []Set) (Set, string) {
	const fastest = "the fastest set that this CPU and build can run"
	name := strings.ToLower(strings.TrimSpace(requested))
	index := slices.Index(setNames, name)
	switch {
	case name == "":
		return available[0], "it is " + fastest
	case index < 0:
		return available[0], fmt.Sprintf("TRELLIS_KERNELS=%q is none of %s, so this is %s", requested, strings.Join(setNames, ", "), fastest)
	case !slices.Contains(available, Set(index)):
		return available[0], fmt.Sprintf("TRELLIS_KERNELS asks for %s, which is not available, so this is %s", name, fastest)
	}
	return Set(index), "TRELLIS_KERNELS asks for it"
}
