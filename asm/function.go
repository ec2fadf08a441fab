package main

import (
	"bytes"
	"fmt"
	"go/format"
	"slices"
	"strings"
)

// A param is an argument or the result, in the caller's frame.
type param struct {
	name   string
	typ    string
	offset int
}

// A function is a kernel laid out for one target and element type.
type function struct {
	name      string
	params    []param
	result    *param
	frameSize int
}

func newFunction(k kernel, t target, e element) *function {
	f := &function{name: fmt.Sprintf("%s%d%s", k.name, 8*e.size, t.name)}
	place := func(name, typ string, align int) param {
		size := 8
		switch typ {
		case "F":
			typ, size = e.name, e.size
		case "*F", "*int", "*uint32":
			typ = "unsafe.Pointer"
		}
		align = max(align, size)
		p := param{name, typ, (f.frameSize + align - 1) / align * align}
		f.frameSize = p.offset + size
		return p
	}
	params, result, _ := strings.Cut(strings.TrimPrefix(k.signature, "("), ")")
	var names []string
	for field := range strings.SplitSeq(params, ", ") {
		name, typ, typed := strings.Cut(field, " ")
		names = append(names, name)
		if typed {
			for _, name := range names {
				f.params = append(f.params, place(name, typ, 1))
			}
			names = nil
		}
	}
	if result != "" {
		p := place("ret", strings.TrimSpace(result), 8)
		f.result = &p
	}
	return f
}

// signature returns f's parameters and result as Go.
func (f *function) signature() string {
	var fields []string
	for _, p := range f.params {
		fields = append(fields, p.name+" "+p.typ)
	}
	s := "(" + strings.Join(fields, ", ") + ")"
	if f.result != nil {
		s += " " + f.result.typ
	}
	return s
}

// call returns the Go statement that hands f's parameters on to it.
func (f *function) call() string {
	var names []string
	for _, p := range f.params {
		names = append(names, p.name)
	}
	call := f.name + "(" + strings.Join(names, ", ") + ")"
	if f.result != nil {
		return "return " + call
	}
	return call
}

// dispatch returns the Go file that declares goarch's assembly and has, for
// each kernel, one function that branches on the set. A branch, unlike a
// function value, keeps go:noescape in force.
func dispatch(goarch string) ([]byte, error) {
	var b bytes.Buffer
	own := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return t.goarch != goarch })
	constraint := "!purego"
	if len(own) == 0 {
		constraint = "purego || !(amd64 || arm64)"
	}
	fmt.Fprintf(&b, "%s//go:build %s\n\npackage kernels\n\nimport \"unsafe\"\n", header, constraint)
	for _, e := range elements {
		for _, k := range kernels {
			front := newFunction(k, target{}, e)
			fmt.Fprintf(&b, "\nfunc %s(set Set, %s {\nswitch set {\n", front.name, front.signature()[1:])
			var declarations string
			for _, t := range own {
				f := newFunction(k, t, e)
				fmt.Fprintf(&b, "case %s:\n%s\n", t.name, f.call())
				declarations += fmt.Sprintf("\n//go:noescape\nfunc %s%s\n", f.name, f.signature())
			}
			b.WriteString("default:\npanic(noAssembly)\n}\n}\n" + declarations)
		}
	}
	return format.Source(b.Bytes())
}
