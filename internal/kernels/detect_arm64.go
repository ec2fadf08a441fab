//go:build !purego

package kernels

// Go itself requires NEON on arm64, and cpuid doesn't see it on Windows or BSD.
func detect() []Set { return []Set{NEON} }
