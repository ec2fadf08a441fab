package summary

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/container"
)

// A file holds no infinity, so this stands in it for a weight that forbids.
const storedForbidden = -maxValue

// writeOrder writes the section of a model that has learnt the order of the steps. The graph is stored whole, so that
// the model's summaries never depend on how a later release would learn it.
func writeOrder(w *container.Writer, states *stateSet) {
	var mixtureWeights, covariance []float64
	switch emission := states.emission.(type) {
	case *hmm.Mixture:
		mixtureWeights = valuesOf(emission.Weights)
	case *hmm.Gaussian:
		covariance = valuesOf(mat.DenseCopyOf(emission.Covariances[0]))
	}
	w.Floats(mixtureWeights)
	w.Floats(covariance)

	var nodes, moves []int32
	var nodeWeights, moveWeights []float64
	for _, n := range states.order.nodes {
		nodes = append(nodes, int32(n.state), int32(n.class))
		nodeWeights = append(nodeWeights, max(storedForbidden, n.start), max(storedForbidden, n.end))
	}
	for _, move := range states.order.moves {
		moves = append(moves, int32(move.From), int32(move.To))
		moveWeights = append(moveWeights, move.Score)
	}
	w.Ints(nodes)
	w.Floats(nodeWeights)
	w.Ints(moves)
	w.Floats(moveWeights)
}

// A storedOrder is what writeOrder wrote, before it is checked against the states.
type storedOrder struct {
	present                    bool
	mixtureWeights, covariance []float64
	graph                      graph
}

func (o *storedOrder) read(r *container.Reader) {
	o.present = true
	o.mixtureWeights = r.Floats(maxProbability)
	o.covariance = r.Floats(maxStoredVariance)
	nodes := r.Ints()
	nodeWeights := r.Floats(maxValue)
	moves := r.Ints()
	moveWeights := r.Floats(maxValue)
	nodesFit := len(nodes) > 0 && len(nodes)%2 == 0 && len(nodeWeights) == len(nodes)
	sizesFit := nodesFit && len(moves) == 2*len(moveWeights)
	r.Require(sizesFit)
	if !sizesFit {
		return
	}

	for k, weight := range nodeWeights {
		if weight == storedForbidden {
			nodeWeights[k] = math.Inf(-1)
		}
	}
	for k := 0; k < len(nodes); k += 2 {
		o.graph.add(node{state: int(nodes[k]), class: int(nodes[k+1]), start: nodeWeights[k], end: nodeWeights[k+1]})
	}
	for k, weight := range moveWeights {
		o.graph.connect(int(moves[2*k]), int(moves[2*k+1]), weight)
	}
}

// addTo completes states whose emission is a Gaussian, and reports whether the result is valid.
func (o *storedOrder) addTo(states *stateSet) bool {
	gaussian := states.emission.(*hmm.Gaussian)
	gaussians, dims := gaussian.Dims()
	switch {
	case len(o.mixtureWeights) == gaussians && gaussians%states.count() == 0:
		weights := mat.NewDense(states.count(), gaussians/states.count(), o.mixtureWeights)
		states.emission = &hmm.Mixture{Weights: weights, Components: gaussian}
	case len(o.covariance)/dims == dims && len(o.covariance)%dims == 0:
		gaussian.Covariances = []*mat.SymDense{mat.NewSymDense(dims, o.covariance)}
	default:
		return false
	}
	if _, err := states.emission.Prepare(); err != nil {
		return false
	}

	states.order = &o.graph
	for _, n := range o.graph.nodes {
		if n.state >= states.count() {
			return false
		}
	}
	// This checks the classes and the moves.
	classes, _ := states.emission.Dims()
	_, err := o.graph.newDecoder(1, classes, nil)
	return err == nil
}
