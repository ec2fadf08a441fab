package kernels

// MaxPlus runs δ_t[j] += max_i(δ_(t−1)[i] + table[i][j]) over the rows of
// delta after the first. Every set gives the same bits.
func (s Shape[F]) MaxPlus(delta, table []F) {
	n := s.count(delta)
	s.needTable(table)
	if s.set != Generic && n > 1 {
		maxPlusAsm[F](s.set, ptr(delta), ptr(table), n-1, s.labels, s.pitch())
		return
	}
	for t := 1; t < n; t++ {
		from, to := s.Row(delta, t-1), s.Row(delta, t)
		for j := range to {
			best := MinusInf[F]()
			for i, d := range from {
				if v := d + table[i*s.stride+j]; v > best {
					best = v
				}
			}
			to[j] += best
		}
	}
}

// Backtrace follows the best path back from the last element of path, through
// the rows that MaxPlus left in delta. Row j of into holds the scores of the
// moves into j. Ties go to the lowest label.
func (s Shape[F]) Backtrace(path []int, delta, into []F) {
	n := s.count(delta)
	s.needTable(into)
	need(n > 0 && len(path) == n && uint(path[n-1]) < uint(s.labels))
	if s.set != Generic {
		s.backtraceInRuns(path, delta, into)
		return
	}
	for t := n - 2; t >= 0; t-- {
		column, best := s.Row(into, path[t+1]), MinusInf[F]()
		path[t] = 0
		for i, d := range s.Row(delta, t) {
			if v := d + column[i]; v > best {
				best, path[t] = v, i
			}
		}
	}
}

// BacktraceEach is Backtrace for sequences of one length, laid end to end, which
// it follows side by side.
func (s Shape[F]) BacktraceEach(paths []int, delta, into []F, length int) {
	s.needTable(into)
	need(length > 0 && len(paths) == s.count(delta) && len(paths)%length == 0)
	together := s.set != Generic && length > 1 && len(paths) > 0
	for lo := 0; lo < len(paths); lo += length {
		if need(uint(paths[lo+length-1]) < uint(s.labels)); !together {
			s.Backtrace(paths[lo:lo+length], s.Rows(delta, lo, lo+length), into)
		}
	}
	if together {
		backtraceAsm[F](s.set, ptr(paths), ptr(delta), ptr(into), length-1, len(paths)/length, length, s.pitch())
	}
}

// backtraceInRuns follows several stretches of the path side by side, since
// one alone leaves the CPU waiting. All but the last start from a guess. Paths
// that meet stay together, so a wrong guess is mended by following the true
// path until it joins the guessed one, which is usually within a few steps.
func (s Shape[F]) backtraceInRuns(path []int, delta, into []F) {
	const runs, shortestRun = 3, 12
	trace := func(lo, steps, runs int) {
		if steps > 0 {
			backtraceAsm[F](s.set, ptr(path[lo:]), ptr(delta[lo*s.stride:]), ptr(into), steps, runs, steps, s.pitch())
		}
	}
	steps := len(path) - 1
	length := steps / runs
	if length < shortestRun {
		trace(0, steps, 1)
		return
	}
	trace(runs*length, steps-runs*length, 1)
	var guesses [runs]int
	for r := 1; r < runs; r++ {
		guesses[r] = Argmax(s.Row(delta, r*length))
		path[r*length] = guesses[r]
	}
	trace(0, length, runs)
	for r := runs - 1; r > 0; r-- {
		t, guess := r*length, guesses[r]
		for reach := 1; path[t] != guess && t > (r-1)*length; reach *= 2 {
			lo := max(t-reach, (r-1)*length)
			guess = path[lo]
			trace(lo, t-lo, 1)
			t = lo
		}
	}
}
