package summary

import "github.com/trellis/trellis/chain"

// A stepGraph is a graph in which each node knows the latest step, so that a path's steps can be counted.
type stepGraph struct {
	graph
	// names has the name of each state.
	names []string
	// lastStep has the label of the latest step at each node. It is background before the first step.
	lastStep []string
}

// keepsLabel reports whether both ends of a move have the same label.
func (g *stepGraph) keepsLabel(move chain.Move) bool {
	return g.names[g.nodes[move.From].state] == g.names[g.nodes[move.To].state]
}

// rememberSteps returns a stepGraph that has the paths of g. A step goes on through background, so a node of background
// is copied for each step that can come before it.
func rememberSteps(g *graph, names []string) *stepGraph {
	type visit struct {
		node int
		step string
	}
	remembering := &stepGraph{names: names}
	numberOf := map[visit]int{}
	var visits []visit
	// reach returns the copy of a node that follows a step, and adds that copy if it is new.
	reach := func(n int, previous string) int {
		v := visit{node: n, step: names[g.nodes[n].state]}
		if v.step == background {
			v.step = previous
		}
		if _, found := numberOf[v]; !found {
			copied := g.nodes[n]
			copied.start = forbidden
			numberOf[v] = remembering.add(copied)
			visits = append(visits, v)
			remembering.lastStep = append(remembering.lastStep, v.step)
		}
		return numberOf[v]
	}

	movesFrom := make([][]int, len(g.nodes))
	for k, move := range g.moves {
		movesFrom[move.From] = append(movesFrom[move.From], k)
	}
	for k, n := range g.nodes {
		if n.start != forbidden {
			first := reach(k, background)
			remembering.nodes[first].start = n.start
		}
	}
	for from := 0; from < len(visits); from++ {
		for _, k := range movesFrom[visits[from].node] {
			remembering.connect(from, reach(g.moves[k].To, visits[from].step), g.moves[k].Score)
		}
	}
	return remembering
}
