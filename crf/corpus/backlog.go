package corpus

import "bytes"

// A backlog is a queue of consecutive lines, which takes little more memory than their text. The zero value is empty.
type backlog struct {
	pieces      [][]byte // Each piece holds whole lines, with a newline after each.
	firstNumber int      // This is the number of the first line in the queue.
}

func (b *backlog) empty() bool { return len(b.pieces) == 0 }

// add puts a copy of a line at the end of the queue.
func (b *backlog) add(text []byte, number int) {
	if b.empty() {
		b.firstNumber = number
	}

	piece := b.pieceWithRoom(len(text) + len("\n"))
	*piece = append(*piece, text...)
	*piece = append(*piece, '\n')
}

// pieceWithRoom returns the last piece, after starting a new one if that lacks room for size more bytes.
func (b *backlog) pieceWithRoom(size int) *[]byte {
	if !b.empty() {
		last := &b.pieces[len(b.pieces)-1]
		if size <= cap(*last)-len(*last) {
			return last
		}
	}

	// Each piece is larger than the one before, so that a short backlog is small and a long one has few pieces.
	const step = 4 << 10
	const largest = 1 << 20
	capacity := min(step*(1+len(b.pieces)), largest)
	b.pieces = append(b.pieces, make([]byte, 0, max(size, capacity)))
	return &b.pieces[len(b.pieces)-1]
}

// take removes the first line from the queue, and returns it.
func (b *backlog) take() (text string, number int) {
	first, rest, _ := bytes.Cut(b.pieces[0], []byte("\n"))
	number = b.firstNumber
	b.firstNumber++

	b.pieces[0] = rest
	if len(rest) == 0 {
		b.pieces[0] = nil // This lets the collector free the piece.
		b.pieces = b.pieces[1:]
	}
	return string(first), number
}
