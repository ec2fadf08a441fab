package kernels

import "math"

// group is the number of lanes in which every set sums a row of messages.
const group = alignBytes / 8

// Messages updates max-sum messages, one row or table at a time. Every set
// gives the same bits, so the twins convert each product to stop its fusion.
//
// In the padding, a belief b is −Inf and the table w is 0. Each update is
// damped, and returns the largest move that a message made.
type Messages struct {
	shape      Shape[float64]
	keep, take float64
}

// NewMessages returns the active set's updates for the given number of states.
// An update keeps the fraction damping of the old message.
func NewMessages(states int, damping float64) Messages {
	shape := NewShape[float64](states)
	shape.stride = roundUp(states, group)
	return Messages{shape, damping, 1 - damping}
}

// Stride returns the number of elements in a padded row.
func (m Messages) Stride() int { return m.shape.stride }

func (m Messages) needRows(rows ...[]float64) {
	for _, row := range rows {
		need(len(row) == m.shape.stride)
	}
}

func (m Messages) needPair(dst, sums, other, w, b []float64) {
	need(m.shape.count(dst, other, w) == m.shape.labels)
	m.needRows(sums, b)
}

// damp blends x into dst, and returns the larger of moved and that move.
func (m Messages) damp(dst *float64, x, moved float64) float64 {
	old := *dst
	*dst = float64(x*m.take) + float64(old*m.keep)
	return max(moved, math.Abs(old-*dst))
}

// Gamma sets γ[i][j] = max(w[i][j], min(0, γ′[i][j] − b[j])), and
// sums[i] = Σ_j γ[i][j].
func (m Messages) Gamma(gamma, sums, gammaPrime, w, b []float64) (moved float64) {
	s := m.shape
	m.needPair(gamma, sums, gammaPrime, w, b)
	if s.set != Generic {
		return gammaAsm[float64](s.set, ptr(gamma), ptr(sums), ptr(gammaPrime), ptr(w), ptr(b), s.labels, s.pitch(), m.keep, m.take)
	}
	for i := range s.labels {
		var lane [group]float64
		row, other, wi := s.Row(gamma, i), s.Row(gammaPrime, i), s.Row(w, i)
		for j := range row {
			moved = m.damp(&row[j], max(wi[j], min(0, other[j]-b[j])), moved)
			lane[j%group] += row[j]
		}
		sums[i] = ((lane[0] + lane[4]) + (lane[2] + lane[6])) + ((lane[1] + lane[5]) + (lane[3] + lane[7]))
	}
	return moved
}

// GammaPrime sets γ′[i][j] = max(w[i][j], min(0, γ[i][j] − b[i])), and
// sums[j] = Σ_i γ′[i][j].
func (m Messages) GammaPrime(gammaPrime, sums, gamma, w, b []float64) (moved float64) {
	s := m.shape
	m.needPair(gammaPrime, sums, gamma, w, b)
	if s.set != Generic {
		return gammaPrimeAsm[float64](s.set, ptr(gammaPrime), ptr(sums), ptr(gamma), ptr(w), ptr(b), s.labels, s.pitch(), m.keep, m.take)
	}
	clear(sums)
	for i := range s.labels {
		row, other, wi := s.Row(gammaPrime, i), s.Row(gamma, i), s.Row(w, i)
		for j := range row {
			moved = m.damp(&row[j], max(wi[j], min(0, other[j]-b[i])), moved)
			sums[j] += row[j]
		}
	}
	return moved
}

// Eta sets η[i] = −max_(k≠i)(b[k] − η[k]). There must be two states or more.
func (m Messages) Eta(eta, b []float64) (moved float64) {
	s := m.shape
	m.needRows(eta, b)
	if s.set != Generic {
		return etaAsm[float64](s.set, ptr(eta), ptr(b), s.pitch(), m.keep, m.take)
	}
	first, second := math.Inf(-1), math.Inf(-1)
	for i := range s.labels {
		x := b[i] - eta[i]
		first, second = max(first, x), max(second, min(first, x))
	}
	for i := range s.labels {
		rival := first
		if b[i]-eta[i] == first {
			rival = second
		}
		moved = m.damp(&eta[i], -rival, moved)
	}
	return moved
}

// Alpha sets α[i] = min(0, total[i] − share[i] − λ).
func (m Messages) Alpha(alpha, b, total, share []float64, lambda float64) (moved float64) {
	s := m.shape
	m.needRows(alpha, b, total, share)
	if s.set != Generic {
		return facilityAsm[float64](s.set, ptr(alpha), ptr(b), ptr(total), ptr(share), s.pitch(), lambda, m.keep, m.take)
	}
	for i := range s.labels {
		moved = m.damp(&alpha[i], min(0, total[i]-share[i]-lambda), moved)
	}
	return moved
}

// Belief sets b = σ + η + α + later + earlier, the last two being the sums from
// Gamma and GammaPrime.
func (m Messages) Belief(b, sigma, eta, alpha, later, earlier []float64) {
	s := m.shape
	m.needRows(b, sigma, eta, alpha, later, earlier)
	if s.set != Generic {
		beliefAsm[float64](s.set, ptr(b), ptr(sigma), ptr(eta), ptr(alpha), ptr(later), ptr(earlier), s.pitch())
		return
	}
	for i := range b {
		b[i] = sigma[i] + eta[i] + alpha[i] + later[i] + earlier[i]
	}
}

// Share sets share = max(0, b − α), what a step offers towards each state's λ,
// and moves total by as much as share moved.
func (m Messages) Share(share, total, b, alpha []float64) {
	s := m.shape
	m.needRows(share, total, b, alpha)
	if s.set != Generic {
		shareAsm[float64](s.set, ptr(share), ptr(total), ptr(b), ptr(alpha), s.pitch())
		return
	}
	for i := range share {
		x := max(0, b[i]-alpha[i])
		total[i] += x - share[i]
		share[i] = x
	}
}
