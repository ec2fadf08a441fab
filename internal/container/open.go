package container

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/trellis/trellis/internal/textio"
)

// Open calls read on the file at path. If read fails, the error starts with path.
func Open[M any](path string, read func(io.Reader) (*M, error)) (*M, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()

	model, err := read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}

// ReadAll returns a model file's bytes, expanded if they are gzipped. The file
// must start with Trellis's magic bytes, or with 16 bytes that isOther accepts, or
// it is refused before the rest is read. isOther may be nil. The memory used
// depends on the bytes that arrive, and never on a size that the file claims.
func ReadAll(r io.Reader, isOther func(head []byte) bool) ([]byte, error) {
	size := textio.Size(r)
	in, err := textio.Bytes(r)
	if err != nil {
		return nil, Damaged("%v", err)
	}

	head, err := in.Peek(headerSize)
	isKnown := bytes.HasPrefix(head, []byte(magic)) || isOther != nil && isOther(head)
	if !isKnown {
		// The start may have been unreadable, and not wrong.
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		return nil, fmt.Errorf("%w, or is not a model (one that Trellis wrote as text cannot be read back)", ErrDamaged)
	}

	data, err := textio.ReadAll(in, size, MaxBytes)
	switch {
	case errors.Is(err, textio.ErrTooLarge):
		return nil, errors.New("the model file is larger than the limit of 2 GiB")
	case err != nil:
		return nil, Damaged("%v", err)
	}
	return data, nil
}
