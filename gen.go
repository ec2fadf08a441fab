package trellis

//go:generate go -C asm run .
