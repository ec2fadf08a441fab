package input

import "slices"

// A pile is a list of unknown length. It grows without copying, so that a stream
// that is refused at its limit has taken only the memory of what it held, and not
// the three times as much that append would. The zero value is empty.
type pile[T any] struct {
	full [][]T // each has pieceLength elements
	top  []T
}

const pieceLength = 1 << 16

func (p *pile[T]) add(x T) {
	if len(p.top) == pieceLength {
		p.full = append(p.full, p.top)
		p.top = make([]T, 0, pieceLength)
	}
	p.top = append(p.top, x)
}

func (p *pile[T]) len() int { return len(p.full)*pieceLength + len(p.top) }

// take returns the elements in one slice, which is nil if there are none, and
// leaves the pile empty.
func (p *pile[T]) take() []T {
	all := p.top
	if len(p.full) > 0 {
		all = slices.Concat(append(p.full, p.top)...)
	}
	*p = pile[T]{}
	return all
}
