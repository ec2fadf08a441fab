package compiled

import (
	"maps"
	"slices"

	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/internal/dict"
)

// Patterns beyond these limits are expanded to strings, as in a model that is not compiled.
const (
	mostReach = 16 // The distance to the furthest token that a pattern reads.
	mostCalls = 8
)

// A plan says how each pattern of a template is scored. The zero value has no patterns.
type plan struct {
	columns []*column
	joints  []*jointTable
	// expanded has the patterns that are in no column's cells, and are not joint.
	expanded []*template.Pattern

	reach int // The distance to the furthest token that a cell or a joint pattern reads.
	width int // The number of cells and joint patterns, each of which gives an item one term.
}

// A planner builds a plan.
type planner struct {
	plan     plan
	rows     *rowBuilder
	names    *dict.Dict         // The model's attributes.
	byPrefix map[string][]int32 // For each pattern's prefix, the attributes that start with it.
	budget   int64              // For a [template.Splitter].

	columns   map[int]*columnBuilder
	joints    []jointBuilder
	constants []*template.Pattern // The patterns without a call.
}

// newPlan compiles the patterns, and adds the rows that they need.
func newPlan(patterns []template.Pattern, rows *rowBuilder) (p plan, ok bool) {
	// The budget keeps the time and the memory in proportion to the model's size.
	const budgetPerByte, leastBudget = 16, 1 << 16
	names := rows.weights.Attributes
	b := &planner{
		rows:     rows,
		names:    names,
		byPrefix: groupByPrefix(names, patterns),
		budget:   leastBudget + budgetPerByte*int64(names.Bytes()),
		columns:  map[int]*columnBuilder{},
	}
	for k := range patterns {
		b.add(&patterns[k])
	}
	b.placeConstants()

	for _, number := range slices.Sorted(maps.Keys(b.columns)) {
		c, ok := b.columns[number].finish(rows, len(b.columns))
		if !ok {
			return plan{}, false
		}
		b.plan.columns = append(b.plan.columns, c)
		b.plan.width += len(c.cells)
	}

	for _, joint := range b.joints {
		if table, ok := joint.finish(b.plan.columns, rows); ok {
			b.plan.joints = append(b.plan.joints, table)
		} else {
			b.plan.expanded = append(b.plan.expanded, joint.pattern)
		}
	}
	b.plan.width += len(b.plan.joints)
	return b.plan, true
}

// groupByPrefix returns, for the prefix of each pattern, the names that start with it.
func groupByPrefix(names *dict.Dict, patterns []template.Pattern) map[string][]int32 {
	groups := map[string][]int32{}
	var lengths []int
	for k := range patterns {
		prefix := patterns[k].Prefix()
		groups[prefix] = nil
		lengths = append(lengths, len(prefix))
	}
	slices.Sort(lengths)
	lengths = slices.Compact(lengths)

	for number := range names.Len() {
		name := names.Name(number)
		for _, length := range lengths {
			if length > len(name) {
				break
			}
			if group, isPrefix := groups[name[:length]]; isPrefix {
				groups[name[:length]] = append(group, int32(number))
			}
		}
	}
	return groups
}

// add decides how a pattern is scored.
func (b *planner) add(p *template.Pattern) {
	reach := 0
	for _, call := range p.Calls {
		reach = max(reach, call.Row, -call.Row)
	}

	switch {
	case len(p.Calls) == 0:
		b.constants = append(b.constants, p)
	case reach > mostReach || len(p.Calls) > mostCalls || !p.IsLocal():
		b.plan.expanded = append(b.plan.expanded, p)
	case p.ReadsOneCell():
		b.plan.reach = max(b.plan.reach, reach)
		b.addToCell(p)
	default:
		b.plan.reach = max(b.plan.reach, reach)
		b.addJoint(p)
	}
}

// column returns the builder of a column.
func (b *planner) column(number int) *columnBuilder {
	if b.columns[number] == nil {
		b.columns[number] = &columnBuilder{column: column{number: number}}
	}
	return b.columns[number]
}

// eachSplit visits each way in which a pattern gives one of the model's attributes. It also offers the
// columns the words that it meets. It reports whether its budget sufficed.
func (b *planner) eachSplit(p *template.Pattern, visit func(attribute int32, pieces []string)) (isComplete bool) {
	// No pattern may starve those that follow it.
	splitter := template.Splitter{Budget: b.budget / 2}
	b.budget -= splitter.Budget

	for _, attribute := range b.byPrefix[p.Prefix()] {
		if splitter.Budget < 0 {
			break
		}
		splitter.Budget--
		splitter.Split(p, b.names.Name(int(attribute)), func(pieces []string) { visit(attribute, pieces) })
	}
	b.budget += max(0, splitter.Budget)
	return splitter.Budget >= 0
}

// addToCell adds a pattern that reads one cell, and takes words from its attributes.
func (b *planner) addToCell(p *template.Pattern) {
	first := p.Calls[0]
	c := b.column(first.Reading.Column)
	cell := c.cellAt(first.Row)
	cell.patterns = append(cell.patterns, p)

	hasAllWords := false
	if first.Reading.KeepsWords() {
		isComplete := b.eachSplit(p, func(_ int32, pieces []string) { c.words.Add(pieces[0]) })
		hasAllWords = isComplete && first.Reading.IsVerbatim()
	}
	if !hasAllWords {
		cell.isOpen = true
	}
}

// addJoint adds a pattern that reads several cells. It is expanded if its attributes cannot all be split.
func (b *planner) addJoint(p *template.Pattern) {
	joint := jointBuilder{pattern: p}
	for _, call := range p.Calls {
		joint.parts = append(joint.parts, b.column(call.Reading.Column).partFor(call.Reading))
	}

	if b.eachSplit(p, joint.add) {
		b.joints = append(b.joints, joint)
	} else {
		b.plan.expanded = append(b.plan.expanded, p)
	}
}

// placeConstants adds the patterns that read nothing to the cell that has the most patterns, since each of its
// words needs a row already.
func (b *planner) placeConstants() {
	var fullest *cell
	for _, number := range slices.Sorted(maps.Keys(b.columns)) {
		for _, cell := range b.columns[number].column.cells {
			if fullest == nil || len(cell.patterns) > len(fullest.patterns) {
				fullest = cell
			}
		}
	}

	for _, p := range b.constants {
		if fullest == nil {
			b.plan.expanded = append(b.plan.expanded, p)
		} else {
			fullest.patterns = append(fullest.patterns, p)
			fullest.isOpen = true
		}
	}
}
