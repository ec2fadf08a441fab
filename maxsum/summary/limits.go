package summary

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// limits are what Options.Steps and Options.MinLength ask of one recording's summary.
type limits struct {
	// steps is the exact number of steps, or 0 for any.
	steps int
	// minLength is the least number of frames in a row that have one label. It is at least 1.
	minLength int
}

// limitsFor returns the options' limits for a recording of so many frames.
func (o Options) limitsFor(frames int) limits {
	return limits{steps: o.Steps, minLength: max(1, min(o.MinLength, frames))}
}

func (l limits) String() string {
	var parts []string
	if l.steps > 0 {
		parts = append(parts, fmt.Sprintf("exactly %d steps", l.steps))
	}
	if l.minLength > 1 {
		parts = append(parts, fmt.Sprintf("stretches of at least %d frames", l.minLength))
	}
	return strings.Join(parts, " and ")
}

// metBy reports whether a state for each frame keeps to the limits.
func (l limits) metBy(s *stateSet, assignment []int) bool {
	labels := s.labels(assignment)
	hasShortRun := slices.ContainsFunc(runsOf(labels), func(run span) bool { return run.length() < l.minLength })
	return !hasShortRun && (l.steps == 0 || len(Steps(labels)) == l.steps)
}

// checkRoom returns an error if a recording of so many frames is too short for the limits.
func (l limits) checkRoom(frames int) error {
	if l.steps > frames/l.minLength {
		return invalid("request for %v: there are only %d frames", l, frames)
	}
	return nil
}

// apply returns a graph whose paths are those of g that keep to the limits, with the same weights. Each node is
// copied for each number of steps so far, and for each age: how long the label has lasted, up to the least length.
func (l limits) apply(g *stepGraph) *graph {
	// counted returns how many steps begin when a node is entered, after a step that had the given label.
	counted := func(previous string, n int) int {
		if l.steps > 0 && g.lastStep[n] != previous {
			return 1
		}
		return 0
	}
	oldest := l.minLength - 1
	index := func(steps, n, age int) int { return (steps*len(g.nodes)+n)*l.minLength + age }

	limited := new(graph)
	for steps := range l.steps + 1 {
		for k, n := range g.nodes {
			for age := range l.minLength {
				copied := n
				if steps != counted(background, k) || age != 0 {
					copied.start = forbidden
				}
				if steps != l.steps || age != oldest {
					copied.end = forbidden
				}
				limited.add(copied)
			}
		}

		for _, move := range g.moves {
			if g.keepsLabel(move) {
				for age := range l.minLength {
					limited.connect(index(steps, move.From, age), index(steps, move.To, min(age+1, oldest)), move.Score)
				}
			} else if next := steps + counted(g.lastStep[move.From], move.To); next <= l.steps {
				limited.connect(index(steps, move.From, oldest), index(next, move.To, 0), move.Score)
			}
		}
	}
	return limited
}

// decode returns the state of each frame on the cheapest path through g that keeps to the limits, and avoids the closed
// states. costs has the cost of each class at each frame. g is used up.
//
// The work grows as the frames times the least length. If that is large, the frames are taken in blocks that are short
// beside a stretch, and a stretch begins only where a block does.
func (l limits) decode(
	ctx context.Context, g *stepGraph, beta float64, costs *mat.Dense, closed []bool,
) ([]int, error) {
	frames, classes := costs.Dims()
	size, err := l.blockSize(g, frames)
	if err != nil {
		return nil, err
	}

	// The last block also has the frames that are left over.
	blocks := frames / size
	blockOf := func(t int) int { return min(t/size, blocks-1) }
	blockCosts := mat.NewDense(blocks, classes, nil)
	for t := range frames {
		floats.Add(blockCosts.RawRowView(blockOf(t)), costs.RawRowView(t))
	}
	for k, move := range g.moves {
		if move.From == move.To {
			g.moves[k].Score *= float64(size) // To stay for a block is to stay for each of its frames.
		}
	}

	d, err := l.inBlocks(size).apply(g).newDecoder(beta, classes, closed)
	if err != nil {
		return nil, err
	}
	path, err := d.decode(ctx, blockCosts)
	if err != nil {
		return nil, err
	}
	assignment := make([]int, frames)
	for t := range assignment {
		assignment[t] = path[blockOf(t)]
	}
	return assignment, nil
}

// inBlocks returns the limits for blocks of so many frames.
func (l limits) inBlocks(size int) limits {
	return limits{steps: l.steps, minLength: (l.minLength + size - 1) / size}
}

// blockSize returns the least size of block for which decoding is quick, or else the largest that is still short beside
// a stretch. It is an error if even that would take too much time or memory.
func (l limits) blockSize(g *stepGraph, frames int) (int, error) {
	const (
		quickWork, maxWork  = 1 << 31, 1 << 37 // These are in moves times blocks.
		quickMoves          = 1 << 20
		maxMoves            = 1 << 23
		minBlocksPerStretch = 32
	)
	sameLabel := 0
	for _, move := range g.moves {
		if g.keepsLabel(move) {
			sameLabel++
		}
	}
	movesFor := func(size int) float64 {
		ages := float64(l.inBlocks(size).minLength)
		return float64(l.steps+1) * (float64(sameLabel)*ages + float64(len(g.moves)-sameLabel))
	}
	workFor := func(size int) float64 { return movesFor(size) * float64(frames/size) }

	stretch := l.minLength
	if l.steps > 0 {
		stretch = frames / l.steps
	}
	isQuick := func(size int) bool { return workFor(size) <= quickWork && movesFor(size) <= quickMoves }
	size := 1
	for next := 2; next <= stretch/minBlocksPerStretch && !isQuick(size); next++ {
		if l.inBlocks(next).checkRoom(frames/next) == nil {
			size = next
		}
	}

	if movesFor(size) > maxMoves || workFor(size) > maxWork {
		return 0, invalid("request for %v: on %d frames that is over the limit on work", l, frames)
	}
	return size, nil
}
