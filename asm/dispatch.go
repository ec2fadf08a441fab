package main

import (
	"bytes"
	"fmt"
	"go/format"
	"slices"
	"strings"
)

// dispatch returns the Go file that declares goarch's assembly and has, for
// each kernel, one generic function that branches on the element type and the
// set. A branch, unlike a function value, keeps go:noescape in force.
func dispatch(goarch string) ([]byte, error) {
	var b bytes.Buffer
	own := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return t.goarch != goarch })
	constraint := "!purego"
	if len(own) == 0 {
		constraint = "purego || !(amd64 || arm64)"
	}
	fmt.Fprintf(&b, "%s//go:build %s\n\npackage kernels\n\nimport \"unsafe\"\n", header, constraint)
	for _, k := range allKernels {
		front := newFunction(k, target{}, element{name: "F", size: 8})
		fmt.Fprintf(&b, "\nfunc %sAsm[F Float](set Set, %s {\nswitch {\n", k.name, front.signature()[1:])
		var declarations string
		for _, e := range elements {
			for _, t := range own {
				if slices.ContainsFunc(kernelsOf(e), func(other kernel) bool { return other.name == k.name }) {
					f := newFunction(k, t, e)
					fmt.Fprintf(&b, "case unsafe.Sizeof(F(0)) == %d && set == %s:\n%s\n", e.size, t.name, f.call(e))
					declarations += fmt.Sprintf("\n//go:noescape\nfunc %s%s\n", f.name, f.signature())
				}
			}
		}
		b.WriteString("default:\npanic(noAssembly)\n}\n}\n" + declarations)
	}
	return format.Source(b.Bytes())
}

// call returns the Go statement that hands generic parameters on to f.
func (f *function) call(e element) string {
	var args []string
	for _, p := range f.params {
		if args = append(args, p.name); p.typ == e.name {
			args[len(args)-1] = e.name + "(" + p.name + ")"
		}
	}
	call := f.name + "(" + strings.Join(args, ", ") + ")"
	switch {
	case f.result == nil:
		return call
	case f.result.typ == e.name:
		return "return F(" + call + ")"
	}
	return "return " + call
}
