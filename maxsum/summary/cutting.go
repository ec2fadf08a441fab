package summary

import (
	"context"
	"math"
)

// A cutting is the recordings as one view sees them, the places where they could be cut, and the price of a cut.
type cutting struct {
	view     view
	training trainingSet
	// ranked has each recording's cuts, the most valuable first.
	ranked [][]cut
	// price is the squared distance that a cut must save.
	price float64
}

// chooseCutting decides how to cut recordings that have no labels.
//
// Some signals are levels with noise on top, and there every change that stands out from the noise is a step, however
// small it is beside the others. Real motion changes all the time, and there a step is a change that is large beside
// the recording's whole spread. So it cuts both ways, and takes the levels if they are clear and no fewer.
func chooseCutting(ctx context.Context, training trainingSet, opts Options) (*cutting, error) {
	views, err := fitCuttingViews(ctx, training)
	if err != nil {
		return nil, err
	}
	cuttings := make([]*cutting, len(views))
	err = opts.runStage(ctx, "finding changes", len(views), func(k int) (err error) {
		cuttings[k], err = newCutting(ctx, training, views[k], opts)
		return err
	})
	if err != nil {
		return nil, err
	}

	levels, waves := cuttings[0], cuttings[1]
	// The best of T places for a cut in noise saves about 2·log T times the variance, so the prices grow as log T.
	logLength := math.Log(max(3, float64(training.frameCount())/float64(len(training))))
	// The margin and the least spread keep the noise of a single column from being cut.
	const wavePrice, margin, leastSpread = 1.5, 0.1, 0.7
	waves.price = wavePrice * logLength * max(leastSpread, waves.spread()+margin)
	isClear := levels.findClearPrice(logLength)
	if isClear && levels.count(levels.price) >= waves.count(waves.price) {
		return levels, nil
	}
	return waves, nil
}

func newCutting(ctx context.Context, training trainingSet, v view, opts Options) (*cutting, error) {
	seen, err := training.through(ctx, v)
	if err != nil {
		return nil, err
	}
	c := &cutting{view: v, training: seen}
	for _, r := range seen {
		cuts, err := rankCuts(ctx, r.frames, opts.limitsFor(rowCount(r.frames)).minLength)
		if err != nil {
			return nil, err
		}
		c.ranked = append(c.ranked, cuts)
	}
	return c, nil
}

// findClearPrice looks for a price at which a levelView has clear levels, sets c.price to the lowest, and reports
// whether there is one. They are clear if a far higher price would keep nearly every cut, nearly every stretch lasts,
// and little but noise is left within the stretches.
func (c *cutting) findClearPrice(logLength float64) bool {
	const (
		tries     = 8
		farHigher = 3
		nearlyAll = 0.85
		maxLeft   = 3 // This is in units of the noise's variance.
	)
	// What a cut saves in noise is χ², with a degree of freedom for each column. It is above this first price
	// with a probability of at most exp(−rarity).
	dims := float64(c.training.dims())
	rarity := 1.5 * logLength
	c.price = dims + 2*math.Sqrt(dims*rarity) + 2*rarity
	for range tries {
		if float64(c.count(farHigher*c.price)) >= nearlyAll*float64(c.count(c.price)) {
			return c.spreadWithin(c.price) <= maxLeft*dims && c.lastingShare() >= nearlyAll
		}
		c.price *= math.Sqrt2
	}
	return false
}

// count returns the number of cuts in all the recordings, at a price.
func (c *cutting) count(price float64) int {
	total := 0
	for _, ranked := range c.ranked {
		total += len(worthMore(ranked, price))
	}
	return total
}

// lastingShare returns the share of the stretches at c.price that are longer than a brief movement.
func (c *cutting) lastingShare() float64 {
	const briefLength = 3
	lasting, all := 0, 0
	for k, r := range c.training {
		for _, s := range spansBetween(worthMore(c.ranked[k], c.price), rowCount(r.frames)) {
			all++
			if s.length() > briefLength {
				lasting++
			}
		}
	}
	return float64(lasting) / float64(all)
}

// spread returns the mean squared distance of a frame from the mean of its recording.
func (c *cutting) spread() float64 { return c.spreadWithin(math.Inf(1)) }

// spreadWithin returns the mean squared distance of a frame from the mean of its stretch, at a price.
func (c *cutting) spreadWithin(price float64) float64 {
	sum := 0.0
	for k, r := range c.training {
		for _, s := range spansBetween(worthMore(c.ranked[k], price), rowCount(r.frames)) {
			means := poolOf(r.frames, s).means
			for t := s.start; t < s.end; t++ {
				sum += squaredDistance(r.frames.RawRowView(t), means)
			}
		}
	}
	return sum / float64(c.training.frameCount())
}
