package textio

import (
	"bufio"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

var errUTF16 = errors.New("the UTF-16 text is damaged or cut short")

// A utf16Reader turns UTF-16 into UTF-8. Where a general decoder would put a
// replacement character, and so change a token unnoticed, it fails.
type utf16Reader struct {
	in        *bufio.Reader
	bigEndian bool
	ready     []byte
	err       error
}

func (u *utf16Reader) unit() (rune, error) {
	first, err := u.in.ReadByte()
	if err != nil {
		return 0, err
	}
	second, err := u.in.ReadByte()
	if errors.Is(err, io.EOF) {
		err = errUTF16
	}
	if u.bigEndian {
		first, second = second, first
	}
	return rune(second)<<8 | rune(first), err
}

func (u *utf16Reader) decode() error {
	r, err := u.unit()
	if err != nil {
		return err
	}
	if utf16.IsSurrogate(r) {
		low, err := u.unit()
		if r = utf16.DecodeRune(r, low); err != nil || r == utf8.RuneError {
			return errUTF16
		}
	}
	u.ready = utf8.AppendRune(u.ready, r)
	return nil
}

func (u *utf16Reader) Read(p []byte) (int, error) {
	for u.err == nil && len(u.ready) < len(p) && (len(u.ready) == 0 || u.in.Buffered() > 0) {
		u.err = u.decode()
	}
	if len(u.ready) == 0 {
		return 0, u.err
	}
	n := copy(p, u.ready)
	u.ready = u.ready[:copy(u.ready, u.ready[n:])]
	return n, nil
}
