package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join(outputDir, name))
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is out of date (%v): run go generate", name, err)
		}
	}
}

func assembleAll(t *testing.T, target target) (all []byte) {
	for _, e := range elements {
		text, err := assemble(target, e)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, text...)
	}
	return all
}

func TestNEONWordsDecodeToTheirComments(t *testing.T) {
	text := assembleAll(t, targets[2])
	words := regexp.MustCompile(`WORD \$0x(\w+) // (.*)`).FindAllStringSubmatch(string(text), -1)
	if n := bytes.Count(text, []byte("WORD")); n == 0 || n != len(words) {
		t.Fatalf("%d of %d words have a comment", len(words), n)
	}
	for _, w := range words {
		word, err := strconv.ParseUint(w[1], 16, 32)
		if err != nil {
			t.Fatal(err)
		}
		inst, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, uint32(word)))
		if got := strings.ToLower(inst.String()); err != nil || got != w[2] {
			t.Fatalf("%s decodes to %q (%v)", w[0], got, err)
		}
	}
}

func TestAVX2NeedsNoAVX512(t *testing.T) {
	text := assembleAll(t, targets[0])
	if m := regexp.MustCompile(`AVX512|\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b`).Find(text); m != nil {
		t.Errorf("the AVX2 kernels use %s", m)
	}
}
