package main

// The max-sum messages. Rounding changes the course of a long run, so every
// target does the same operations in the same order: nothing is fused, and a
// row is summed in the lanes of one group, whatever the width of a vector.
//
// The belief is −Inf in the padding, and the table w is 0 there. A kernel that
// updates a message stores keep·old + take·new, and returns its largest move.

// groupBytes is the widest vector. Rows of messages are whole groups.
const groupBytes = 64

// damper returns a function that blends the message x into dst, leaving the
// blend in x, and another that returns from the kernel. Lanes where the belief,
// if given, is −Inf don't count as moving.
func (a *assembler) damper() (damp func(dst mem, x vec, belief *mem), finish func()) {
	keep, take, moved := a.load(a.param("keep")), a.load(a.param("take")), a.load(a.number(0))
	magnitude := a.load(a.raw(1<<(8*a.element.size-1) - 1))
	damp = func(dst mem, x vec, belief *mem) {
		a.scope(func() {
			old, y := a.load(dst), a.vec()
			a.Op(opMul, y, old, keep)
			a.Op(opMul, x, x, take)
			a.Op(opAdd, x, x, y)
			a.Store(dst, x)
			a.Op(opSub, old, old, x)
			a.Op(opAnd, old, old, magnitude)
			if belief != nil {
				a.Load(y, a.minusInf())
				a.Op(opLess, y, y, *belief)
				a.Op(opAnd, old, old, y)
			}
			a.Op(opMax, moved, moved, old)
		})
	}
	return damp, func() {
		a.spread(opMax, moved)
		a.SetLaneResult(*a.function.result, moved)
	}
}

const pairSignature = "(dst, sums, other, w, b *F, labels, pitch int, keep, take F) F"

// pairMessage takes a register and sets it to max(w, min(0, other − b)).
func (a *assembler) pairMessage(other, w mem, b vector, zero vec) vec {
	x := a.load(other)
	a.Op(opSub, x, x, b)
	a.Op(opMin, x, x, zero)
	a.Op(opMax, x, x, w)
	return x
}

// gammaKernel is γ[i][j] = max(w[i][j], min(0, γ′[i][j] − b[j])), and
// sums[i] = Σ_j γ[i][j].
var gammaKernel = kernel{"gamma", pairSignature, func(a *assembler) {
	damp, finish := a.damper()
	zero := a.load(a.number(0))
	dst, sums, other, w, b := a.ptr("dst"), a.ptr("sums"), a.ptr("other"), a.ptr("w"), a.ptr("b")
	a.repeat("labels", func() {
		total := a.filled(groupBytes/a.target.bytes, a.number(0))
		a.count(imm(groupBytes), a.param("pitch"), func(off reg) {
			for k, sum := range total {
				a.scope(func() {
					x := a.pairMessage(a.nth(other.at(off), k), a.nth(w.at(off), k), a.nth(b.at(off), k), zero)
					damp(a.nth(dst.at(off), k), x, nil)
					a.Op(opAdd, sum, sum, x)
				})
			}
		})
		a.fold(opAdd, total)
		a.spread(opAdd, total[0])
		a.StoreLane(sums, total[0])
		a.advance(imm(a.element.size), sums)
		a.advance(a.param("pitch"), dst, other, w)
	})
	finish()
}}

// gammaPrimeKernel is γ′[i][j] = max(w[i][j], min(0, γ[i][j] − b[i])), and
// sums[j] = Σ_i γ′[i][j].
var gammaPrimeKernel = kernel{"gammaPrime", pairSignature, func(a *assembler) {
	damp, finish := a.damper()
	zero := a.load(a.number(0))
	dst, sums, other, w, b := a.ptr("dst"), a.ptr("sums"), a.ptr("other"), a.ptr("w"), a.ptr("b")
	a.eachVector(func(off reg) { a.Store(sums.at(off), zero) })
	a.eachLabel(func(i reg) {
		bi := a.load(splat(b.at(i)))
		a.eachVector(func(off reg) {
			x := a.pairMessage(other.at(off), w.at(off), bi, zero)
			damp(dst.at(off), x, nil)
			a.Op(opAdd, x, x, sums.at(off))
			a.Store(sums.at(off), x)
		})
		a.advance(a.param("pitch"), dst, other, w)
	})
	finish()
}}

// etaKernel is η[i] = −max_(k≠i)(b[k] − η[k]), from the row's two largest.
var etaKernel = kernel{"eta", "(eta, b *F, pitch int, keep, take F) F", func(a *assembler) {
	damp, finish := a.damper()
	eta, b := a.ptr("eta"), a.ptr("b")
	first, second := a.load(a.minusInf()), a.load(a.minusInf())
	difference := func(off reg) vec {
		x := a.load(b.at(off))
		a.Op(opSub, x, x, eta.at(off))
		return x
	}
	rank := func(x vec) {
		a.scope(func() {
			loser := a.vec()
			a.Op(opMin, loser, first, x)
			a.Op(opMax, second, second, loser)
			a.Op(opMax, first, first, x)
		})
	}
	a.eachVector(func(off reg) { rank(difference(off)) })
	other := a.vec()
	for bytes := a.target.bytes / 2; bytes >= a.element.size; bytes /= 2 {
		a.Swap(other, second, bytes)
		a.Op(opMax, second, second, other)
		a.Swap(other, first, bytes)
		rank(other)
	}
	a.eachVector(func(off reg) {
		x, belief := difference(off), b.at(off)
		a.Op(opEqual, x, x, first)
		a.choose(x, x, second, first)
		a.Op(opMul, x, x, a.number(-1))
		damp(eta.at(off), x, &belief)
	})
	finish()
}}

// facilityKernel is the message α[i] = min(0, total[i] − share[i] − λ).
var facilityKernel = kernel{"facility", "(alpha, b, total, share *F, pitch int, lambda, keep, take F) F", func(a *assembler) {
	damp, finish := a.damper()
	lambda := a.load(a.param("lambda"))
	alpha, b, total, share := a.ptr("alpha"), a.ptr("b"), a.ptr("total"), a.ptr("share")
	a.eachVector(func(off reg) {
		x, belief := a.load(total.at(off)), b.at(off)
		a.Op(opSub, x, x, share.at(off))
		a.Op(opSub, x, x, lambda)
		a.Op(opMin, x, x, a.number(0))
		damp(alpha.at(off), x, &belief)
	})
	finish()
}}

// beliefKernel is b = σ + η + α + later + earlier, the last two being the sums
// of γ and of γ′.
var beliefKernel = kernel{"belief", "(b, sigma, eta, alpha, later, earlier *F, pitch int)", func(a *assembler) {
	b, sigma := a.ptr("b"), a.ptr("sigma")
	messages := []mem{a.ptr("eta"), a.ptr("alpha"), a.ptr("later"), a.ptr("earlier")}
	a.eachVector(func(off reg) {
		x := a.load(sigma.at(off))
		for _, m := range messages {
			a.Op(opAdd, x, x, m.at(off))
		}
		a.Store(b.at(off), x)
	})
}}

// shareKernel is share = max(0, b − α), and moves total by as much as share.
var shareKernel = kernel{"share", "(share, total, b, alpha *F, pitch int)", func(a *assembler) {
	share, total, b, alpha := a.ptr("share"), a.ptr("total"), a.ptr("b"), a.ptr("alpha")
	a.eachVector(func(off reg) {
		x, change := a.load(b.at(off)), a.vec()
		a.Op(opSub, x, x, alpha.at(off))
		a.Op(opMax, x, x, a.number(0))
		a.Op(opSub, change, x, share.at(off))
		a.Store(share.at(off), x)
		a.Op(opAdd, change, change, total.at(off))
		a.Store(total.at(off), change)
	})
}}
