package summary

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/chain"
)

// A graph says more of how a recording may go than a table of transitions between states can: a state may have many
// nodes, each with its own past. Its weights are logarithms, which β multiplies.
type graph struct {
	nodes []node
	moves []chain.Move
}

// A node is one way of being in a state.
type node struct {
	// state is the state that the node belongs to, and class is the column of the costs that it reads.
	state, class int
	// start and end are the weights of starting and of ending at the node. −Inf forbids.
	start, end float64
}

var forbidden = math.Inf(-1)

// add adds a node, and returns its number.
func (g *graph) add(n node) int {
	g.nodes = append(g.nodes, n)
	return len(g.nodes) - 1
}

func (g *graph) connect(from, to int, weight float64) {
	g.moves = append(g.moves, chain.Move{From: from, To: to, Score: weight})
}

// flatGraph returns the graph that has one node for each state. As in a selection problem, a probability of 0 forbids
// unless β is 0.
func (s *stateSet) flatGraph(beta float64) *graph {
	weight := func(probability float64) float64 {
		if beta == 0 {
			return 0
		}
		return math.Log(probability)
	}

	g := new(graph)
	for i := range s.count() {
		g.add(node{state: i, class: i, start: weight(s.initial[i])})
		for j, probability := range s.transition.RawRowView(i) {
			if weight(probability) != forbidden {
				g.connect(i, j, weight(probability))
			}
		}
	}
	return g
}

// A decoder finds the cheapest path through a graph.
type decoder struct {
	graph *graph
	chain *chain.Model
}

// newDecoder returns a decoder for costs that have so many classes. It avoids the states that are closed, which may be
// nil.
func (g *graph) newDecoder(beta float64, classes int, closed []bool) (*decoder, error) {
	isOpen := func(n int) bool { return closed == nil || !closed[g.nodes[n].state] }
	weigh := func(weight float64) float64 {
		if weight == forbidden {
			return forbidden // At β = 0 the product would be NaN.
		}
		return beta * weight
	}

	var moves []chain.Move
	for _, move := range g.moves {
		if isOpen(move.From) && isOpen(move.To) {
			move.Score = weigh(move.Score)
			moves = append(moves, move)
		}
	}
	start := make([]float64, len(g.nodes))
	end := make([]float64, len(g.nodes))
	columns := make([]int, len(g.nodes))
	for k, n := range g.nodes {
		start[k] = forbidden
		if isOpen(k) {
			start[k] = weigh(n.start)
		}
		end[k] = weigh(n.end)
		columns[k] = n.class
	}

	model, err := chain.NewSparse(len(g.nodes), moves, start, end)
	if err != nil {
		return nil, err
	}
	model, err = model.Tie(columns, classes)
	return &decoder{graph: g, chain: model}, err
}

// decode returns the state of each frame on the cheapest path, given the cost of each class at each frame.
func (d *decoder) decode(ctx context.Context, costs *mat.Dense) ([]int, error) {
	var scores mat.Dense
	scores.Scale(-1, costs)
	path, _, err := d.chain.WithContext(ctx).Viterbi(nil, &scores)
	for t, n := range path {
		path[t] = d.graph.nodes[n].state
	}
	return path, err
}
