package tagger

import (
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf/internal/weights"
)

// A varyingChain is a chain whose transitions depend on the transition attributes of one sequence at a time.
// It belongs to one tagger, and is reused so that tagging allocates nothing.
type varyingChain struct {
	tagger *Tagger
	chain  *chain.Model
	seq    weights.Sequence
}

// chainOf returns the chain of a sequence, which is valid until w turns to another.
func (t *Tagger) chainOf(w *Work, seq weights.Sequence) (*chain.Model, error) {
	if !t.layout.HasEdges() {
		return t.fixed, nil
	}

	if w.varying == nil || w.varying.tagger != t {
		w.releaseVarying()
		var err error
		w.varying, err = t.takeVarying()
		if err != nil {
			return nil, err
		}
	}
	w.varying.seq = seq
	return w.varying.chain, nil
}

// takeVarying returns a varyingChain that nothing else is using.
func (t *Tagger) takeVarying() (*varyingChain, error) {
	if v, isSpare := t.varying.Get().(*varyingChain); isSpare {
		return v, nil
	}

	v := &varyingChain{tagger: t}
	unconstrained, err := chain.NewVarying(t.layout.Labels, v.fill, nil, nil)
	if err != nil {
		return nil, err
	}
	v.chain, err = unconstrained.Constrain(t.opts.Scheme, t.labels.Names())
	if err != nil {
		return nil, err
	}
	return v, nil
}

// fill writes the scores of the moves from the sequence's position step to the next.
func (v *varyingChain) fill(step int, table *mat.Dense) {
	v.tagger.transitions.Step(table.RawMatrix().Data, v.seq.Items, v.seq.Lo+step+1)
}

// releaseVarying gives w's varyingChain, if it has one, back to its tagger.
func (w *Work) releaseVarying() {
	if w.varying == nil {
		return
	}
	w.varying.seq = weights.Sequence{}
	w.varying.tagger.varying.Put(w.varying)
	w.varying = nil
}
