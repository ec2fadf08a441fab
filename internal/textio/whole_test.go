package textio_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/trellis/trellis/internal/testkit"
	"github.com/trellis/trellis/internal/textio"
)

func TestReadAllKeepsToItsLimit(t *testing.T) {
	const limit = 5000
	for _, length := range []int{0, 1, 511, 512, 513, limit - 1, limit, limit + 1} {
		text := strings.Repeat("abcdefg", limit)[:length]
		for _, size := range []int{0, length / 3, length} {
			got, err := textio.ReadAll(iotest.HalfReader(strings.NewReader(text)), int64(size), limit)
			if errors.Is(err, textio.ErrTooLarge) != (length > limit) || length <= limit && string(got) != text {
				t.Errorf("%d bytes, said to be %d: got %d, %v", length, size, len(got), err)
			}
		}
	}
	broken := iotest.ErrReader(io.ErrUnexpectedEOF)
	for _, c := range []struct {
		r    io.Reader
		size int64
		want error
	}{
		{testkit.Endless("x"), 0, textio.ErrTooLarge},
		{broken, limit + 1, textio.ErrTooLarge}, // so it was never read
		{broken, 0, io.ErrUnexpectedEOF},
	} {
		if _, err := textio.ReadAll(c.r, c.size, limit); !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
}
