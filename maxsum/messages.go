package maxsum

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/kernels"
)

// Messages are the max-sum messages to the variables "state i represents step
// t", each as its value at true less its value at false. With w = β·log
// transition, and i the earlier state:
//
//	b[t][i]     = σ + η + α + Σ_j γ[t][i][j] + Σ_k γ′[t−1][k][i]
//	γ[t][i][j]  = max(w[i][j], min(0, γ′[t][i][j] − b[t+1][j]))
//	γ′[t][i][j] = max(w[i][j], min(0, γ[t][i][j] − b[t][i]))
//	η[t][i]     = −max_(k≠i) (b[t][k] − η[t][k])
//	α[t][i]     = min(0, −λ + Σ_(s≠t) max(0, b[s][i] − α[s][i]))
//
// The methods return read-only views of the solver's buffers. A move's t is from
// 0 to T−2.
type Messages struct {
	update        kernels.Messages
	steps, states int
	lambda        float64

	// A padded row for each step. later and earlier are the sums of γ and γ′ in
	// b, and share is max(0, b − α), which total sums over the steps.
	sigma, eta, alpha, belief, later, earlier, share []float64
	total                                            []float64
	// A padded table for each move, and single tables.
	gamma, gammaPrime []float64
	w, spare          []float64
}

// messageBytes returns the memory that passing messages takes.
func messageBytes(steps, states int) float64 {
	const rowsPerStep, tables = 10, 6 // those of scores and judge included
	rows := float64(steps)*(2*float64(states)+rowsPerStep) + tables*float64(states)
	return 8 * rows * float64(kernels.NewMessages(states, 0).Stride())
}

// newMessages gives up part way if ctx ends.
func newMessages(ctx context.Context, s *scores, damping float64) *Messages {
	m := &Messages{update: kernels.NewMessages(s.states, damping), steps: s.steps, states: s.states, lambda: s.lambda}
	allocate := func(rows int, buffers ...*[]float64) {
		for _, b := range buffers {
			*b = kernels.Resize[float64](nil, rows*m.update.Stride())
		}
	}
	allocate(1, &m.total)
	allocate(s.steps, &m.sigma, &m.eta, &m.alpha, &m.belief, &m.later, &m.earlier, &m.share)
	allocate(s.states, &m.w, &m.spare)
	allocate((s.steps-1)*s.states, &m.gamma, &m.gammaPrime)

	// Infinities would give NaN, so what is forbidden gets a finite cost that
	// no saving elsewhere can make up for.
	lo, hi := finiteRange(s.sigma)
	worstMove, _ := finiteRange(s.w)
	penalty := 1 + float64(s.lambda*float64(min(s.states, s.steps))) + float64(float64(s.steps)*(hi-lo-worstMove))
	kernels.Fill(m.sigma, math.Inf(-1))
	for t := 0; t < s.steps && ctx.Err() == nil; t++ {
		for i, x := range s.row(t) {
			m.row(m.sigma, t)[i] = max(x, lo-penalty)
		}
		m.refresh(t)
		m.refreshShare(t)
	}
	for i := range s.states {
		for j, x := range s.from(i) {
			m.row(m.w, i)[j] = max(x, -penalty)
		}
	}
	return m
}

func (m *Messages) row(x []float64, t int) []float64 {
	stride := m.update.Stride()
	return x[t*stride:][:stride]
}

func (m *Messages) table(x []float64, t int) []float64 { return x[t*len(m.w):][:len(m.w)] }

func (m *Messages) view(x []float64, rows int) *mat.Dense {
	v := new(mat.Dense)
	v.SetRawMatrix(blas64.General{Rows: rows, Cols: m.states, Stride: m.update.Stride(), Data: x})
	return v
}

// Sigma returns σ, T×M: −d, with β·log initial added to the first row, and a
// large finite cost for what is forbidden.
func (m *Messages) Sigma() *mat.Dense { return m.view(m.sigma, m.steps) }

// Eta returns η, T×M, from the rule that a step has one state.
func (m *Messages) Eta() *mat.Dense { return m.view(m.eta, m.steps) }

// Alpha returns α, T×M, from the cost of using a state.
func (m *Messages) Alpha() *mat.Dense { return m.view(m.alpha, m.steps) }

// Belief returns b, T×M.
func (m *Messages) Belief() *mat.Dense { return m.view(m.belief, m.steps) }

// Gamma returns γ[t], M×M, from the move between t and t+1 to step t.
func (m *Messages) Gamma(t int) *mat.Dense { return m.view(m.table(m.gamma, t), m.states) }

// GammaPrime returns γ′[t], M×M, from the move between t and t+1 to step t+1.
func (m *Messages) GammaPrime(t int) *mat.Dense {
	return m.view(m.table(m.gammaPrime, t), m.states)
}

func (m *Messages) refresh(t int) {
	m.update.Belief(m.row(m.belief, t), m.row(m.sigma, t), m.row(m.eta, t), m.row(m.alpha, t), m.row(m.later, t), m.row(m.earlier, t))
}

func (m *Messages) refreshShare(t int) {
	m.update.Share(m.row(m.share, t), m.total, m.row(m.belief, t), m.row(m.alpha, t))
}

// Each update returns the largest move that it made.

func (m *Messages) updateGamma(t int) float64 {
	return m.update.Gamma(m.table(m.gamma, t), m.row(m.later, t), m.table(m.gammaPrime, t), m.w, m.row(m.belief, t+1))
}

func (m *Messages) updateGammaPrime(t int, gamma []float64) float64 {
	return m.update.GammaPrime(m.table(m.gammaPrime, t), m.row(m.earlier, t+1), gamma, m.w, m.row(m.belief, t))
}

func (m *Messages) updateEta(t int) float64 {
	return m.update.Eta(m.row(m.eta, t), m.row(m.belief, t))
}

func (m *Messages) updateAlpha(t int) float64 {
	return m.update.Alpha(m.row(m.alpha, t), m.row(m.belief, t), m.total, m.row(m.share, t), m.lambda)
}

// flush sets to 0 the messages that damping has all but brought there, before
// they decay into denormals, which are several times slower.
func (m *Messages) flush(ctx context.Context) {
	for _, buffer := range [][]float64{m.gamma, m.gammaPrime, m.eta, m.alpha} {
		for part := range slices.Chunk(buffer, 1<<16) {
			if ctx.Err() != nil {
				return
			}
			for k, x := range part {
				// Adding and taking away a number drops whatever is far below it.
				part[k] = (x + 1e-100) - 1e-100
			}
		}
	}
}
