//go:build !purego

package kernels

import "github.com/klauspost/cpuid/v2"

func detect() []Set {
	switch {
	case !cpuid.CPU.Supports(cpuid.AVX, cpuid.AVX2, cpuid.FMA3, cpuid.BMI1):
		return nil
	case !cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ):
		return []Set{AVX2}
	}
	return []Set{AVX512, AVX2}
}
