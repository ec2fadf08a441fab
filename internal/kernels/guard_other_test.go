//go:build !linux && !darwin

package kernels

// guarded has no guard pages on this system.
func guarded[T any](n int, _ bool) ([]T, func()) { return make([]T, n), func() {} }
