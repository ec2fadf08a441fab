//go:build purego || !(amd64 || arm64)

package kernels

func detect() []Set { return nil }
