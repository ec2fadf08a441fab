package moves

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/trellis/trellis/internal/kernels"
	"github.com/trellis/trellis/internal/matrix"
	"github.com/trellis/trellis/internal/testkit"
)

const labels = 13

var never = math.Inf(-1)

// tables is a Source with a table for each position.
type tables []matrix.View[float64]

func (ts tables) Step(t int) matrix.View[float64] {
	return ts[t]
}

// kinds has a function for each kind of Moves. It returns transitions that have
// the given table at position 1.
var kinds = map[string]func(t *testing.T, table matrix.View[float64]) Moves[float64]{
	"Dense": func(t *testing.T, table matrix.View[float64]) Moves[float64] {
		return loadDense(t, table)
	},
	"PerStep": func(_ *testing.T, table matrix.View[float64]) Moves[float64] {
		p := new(PerStep[float64])
		p.Use(kernels.NewShape[float64](labels), tables{randomTable(99), table})
		return p
	},
	"Kept": func(_ *testing.T, table matrix.View[float64]) Moves[float64] {
		k := new(Kept[float64])
		k.Use(kernels.NewShape[float64](labels), tables{randomTable(99), table})
		return k
	},
	"Ragged": func(_ *testing.T, table matrix.View[float64]) Moves[float64] {
		r := new(Ragged[float64])
		r.Use(kernels.NewShape[float64](labels), []int{labels, labels, labels}, tables{randomTable(99), table})
		return r
	},
	"Sparse": func(t *testing.T, table matrix.View[float64]) Moves[float64] {
		var list []Move[float64]
		for k, score := range table.Data {
			list = append(list, Move[float64]{From: int32(k / labels), To: int32(k % labels), Score: score})
		}
		columns, err := columnsOf(labels, list)
		testkit.Must(t, err)
		return newSparse(kernels.NewShape[float64](labels), columns)
	},
}

func loadDense(t *testing.T, table matrix.View[float64]) *Dense[float64] {
	d := new(Dense[float64])
	testkit.Must(t, d.Load(kernels.NewShape[float64](labels), table))
	return d
}

// randomTable returns scores of which about a third are −Inf.
func randomTable(seed uint64) matrix.View[float64] {
	rng := rand.New(rand.NewPCG(seed, 1))
	data := make([]float64, labels*labels)
	for k := range data {
		data[k] = rng.NormFloat64()
		if rng.IntN(3) == 0 {
			data[k] = never
		}
	}
	return matrix.View[float64]{Data: data, Rows: labels, Stride: labels}
}

// The sweeps are tested against enumeration in package chain. This tests the
// methods that read single moves, after they have been used on another position.
func TestEveryKindGivesItsTable(t *testing.T) {
	for name, build := range kinds {
		t.Run(name, func(t *testing.T) {
			testkit.EachSet(t, func(t *testing.T) {
				table := randomTable(1)
				m := build(t, table)
				testkit.Must(t, m.Seek(0))
				row := make([]float64, m.Shape().Stride())
				m.AddScoresInto(row, row, 0)
				m.MulFactorsInto(row, row, 0)

				testkit.Must(t, m.Seek(1))
				if want := slices.Max(table.Data); m.Shift() != want {
					t.Errorf("the shift is %v, want %v", m.Shift(), want)
				}
				for i := range labels {
					for j, score := range table.Row(i, labels) {
						checkMove(t, m, i, j, score)
					}
				}
			})
		})
	}
}

func checkMove(t *testing.T, m Moves[float64], i, j int, score float64) {
	t.Helper()
	stride := m.Shape().Stride()
	if got := m.Score(i, j); got != score {
		t.Errorf("Score(%d, %d) is %v, want %v", i, j, got, score)
	}

	onlyI := slices.Repeat([]float64{never}, stride)
	onlyI[i] = 0
	u := make([]float64, stride)
	scratch := make([]float64, stride)
	m.DropUnreached(u, onlyI, scratch)
	if isReached := u[j] > never; isReached != (score > never) {
		t.Errorf("DropUnreached leaves %v after a move of %v", u[j], score)
	}

	k := slices.Index(m.Sources(j), int32(i))
	if k < 0 {
		if score > never {
			t.Errorf("%d is not among the sources of %d", i, j)
		}
		return
	}
	twos := slices.Repeat([]float64{2}, stride)
	if got := m.AddScoresInto(scratch, twos, j)[k]; got != 2+score {
		t.Errorf("AddScoresInto gives %v, want %v", got, 2+score)
	}
	want := 2 * math.Exp(score-m.Shift())
	if got := m.MulFactorsInto(scratch, twos, j)[k]; !testkit.Near(got, want, 1e-14) {
		t.Errorf("MulFactorsInto gives %v, want %v", got, want)
	}
}

func TestDenseMakesEachCopyOnFirstUse(t *testing.T) {
	d := loadDense(t, randomTable(2))
	row := make([]float64, d.Shape().Stride())

	for _, step := range []struct {
		name   string
		use    func()
		tables int
	}{
		{"MaxPlus", func() { d.MaxPlus(row) }, 1},
		{"Backtrace", func() { d.Backtrace([]int{0}, row) }, 2},
		{"Shift", func() { d.Shift() }, 3},
		{"MulFactorsInto", func() { d.MulFactorsInto(row, row, 0) }, 4},
	} {
		step.use()
		held := d.Size() / len(d.scores) // Alignment adds less than a table in all.
		if held != step.tables {
			t.Errorf("after %s there are %d tables, want %d", step.name, held, step.tables)
		}
	}
}

// The race detector checks that the copies are made safely.
func TestGoroutinesShareTheFirstUse(t *testing.T) {
	table := randomTable(3)
	d := loadDense(t, table)
	var group sync.WaitGroup
	for k, score := range table.Data {
		group.Go(func() { checkMove(t, d, k/labels, k%labels, score) })
	}
	group.Wait()
}

func TestKeptTablesAreThoseOfTheirPositionAndSource(t *testing.T) {
	const positions = 300 // This is more than are kept.
	var k Kept[float64]
	for round := range uint64(2) {
		var source tables
		for position := range uint64(positions) {
			source = append(source, randomTable(round*positions+position))
		}
		k.Use(kernels.NewShape[float64](labels), source)

		for _, position := range []int{0, 5, 299, 5, 298, 299, 256, 255, 0} {
			if err := k.Seek(position); err != nil {
				t.Fatal(err)
			}
			for cell, score := range source[position].Data {
				checkMove(t, &k, cell/labels, cell%labels, score)
			}
		}
	}
}

func TestAnInvalidStepIsNamed(t *testing.T) {
	table := randomTable(4)
	table.Row(3, labels)[2] = math.Inf(1)
	err := kinds["PerStep"](t, table).Seek(1)

	want := matrix.ValueError{Input: "transition", Position: 1, From: 3, Label: 2, Value: math.Inf(1)}
	var got *matrix.ValueError
	if !errors.As(err, &got) || *got != want {
		t.Errorf("got %#v, want %#v", err, want)
	}
}
