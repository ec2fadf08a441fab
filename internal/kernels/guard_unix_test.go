//go:build linux || darwin

package kernels

import (
	"os"
	"syscall"
	"unsafe"
)

// guarded returns n elements that touch an unreadable page at their end or at
// their start, and the function that frees them.
func guarded[T any](n int, atEnd bool) ([]T, func()) {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	page, size := os.Getpagesize(), n*int(unsafe.Sizeof(*new(T)))
	inner := roundUp(size, page)
	memory, err := syscall.Mmap(-1, 0, inner+2*page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	check(err)
	check(syscall.Mprotect(memory[:page], syscall.PROT_NONE))
	check(syscall.Mprotect(memory[page+inner:], syscall.PROT_NONE))
	start := page
	if atEnd {
		start += inner - size
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[start])), n), func() { check(syscall.Munmap(memory)) }
}
