package moves

import "github.com/trellis/trellis/internal/kernels"

// Kept is like [PerStep], but keeps the tables of the first positions, with the copies that sweeps make of
// them. Training reads each table three times, and most of the work on one is to exponentiate it.
// The zero value is ready for [Kept.Use].
type Kept[F kernels.Float] struct {
	// Dense is the table that Seek went to last. It is embedded because it does
	// the work of every method of Moves but those below.
	*Dense[F]
	source Source[F]

	// tables has a table for each of the first positions. The last that it may have serves all the rest.
	tables []*keptTable[F]
}

// A keptTable is a table with the position that it was loaded for, or noPosition.
type keptTable[F kernels.Float] struct {
	dense    Dense[F]
	position int
}

const noPosition = -1

// Use makes k take its tables from source, which must give the same ones until the next Use.
func (k *Kept[F]) Use(shape kernels.Shape[F], source Source[F]) {
	k.source = source
	for _, table := range k.tables {
		table.position = noPosition
	}
	k.turnTo(shape, 0)
}

// turnTo makes the table that serves position t the current one, whatever it holds, and returns it.
func (k *Kept[F]) turnTo(shape kernels.Shape[F], t int) *keptTable[F] {
	// Beyond these limits, the tables and their copies would leave the cache.
	const mostTables, mostCells = 256, 1 << 17
	index := min(t, mostTables, mostCells/shape.Labels()/shape.Stride())
	for len(k.tables) <= index {
		k.tables = append(k.tables, &keptTable[F]{position: noPosition})
	}

	table := k.tables[index]
	k.Dense = &table.dense
	k.setShape(shape)
	return table
}

// Varies implements [Moves].
func (k *Kept[F]) Varies() bool {
	return true
}

// Seek implements [Moves]. It asks the source only for a table that it doesn't have.
func (k *Kept[F]) Seek(t int) error {
	table := k.turnTo(k.shape, t)
	if table.position == t {
		return nil
	}

	table.position = noPosition
	scores := k.source.Step(t)
	if err := k.load(&scores, t); err != nil {
		return err
	}
	table.position = t
	return nil
}

// BestMoves implements [Moves].
func (k *Kept[F]) BestMoves(t int, best, from, x []F) error {
	table := k.source.Step(t)
	return checkedBestMoves(k.shape, &table, t, best, from, x)
}
