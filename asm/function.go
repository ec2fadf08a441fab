package main

import (
	"fmt"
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
