package textio

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
)

// ErrTooLarge is the error of [ReadAll] for input over its limit.
var ErrTooLarge = errors.New("over the limit")

// Size returns the size of r if it is a regular file, and otherwise 0.
func Size(r io.Reader) int64 {
	f, ok := r.(fs.File)
	if !ok {
		return 0
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}

// ReadAll returns all of r, which may have up to limit bytes. size is what [Size]
// gave for the file under r: one that is too large is refused unread. A stream is
// refused as it passes the limit, having taken no more memory than that.
func ReadAll(r io.Reader, size int64, limit int) ([]byte, error) {
	const largestPiece = 4 << 20
	if size > int64(limit) {
		return nil, ErrTooLarge
	}
	var pieces [][]byte
	left := limit
	for next := int(size) + 512; ; next = min(largestPiece, limit-left) {
		piece := make([]byte, min(next, left+1))
		n, err := fill(r, piece)
		pieces = append(pieces, piece[:n])
		left -= n
		switch {
		case left < 0:
			return nil, ErrTooLarge
		case errors.Is(err, io.EOF) && len(pieces) == 1:
			return pieces[0], nil
		case errors.Is(err, io.EOF):
			return bytes.Join(pieces, nil), nil
		case err != nil:
			return nil, err
		}
	}
}

// fill is io.ReadFull, but for its error: that one's for an early end cannot be
// told from a damaged gzip stream's.
func fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}
