package summary

// A Step is a label, and the rows that it covers: from Start up to, but not
// including, End.
type Step struct {
	Label      string
	Start, End int
}

// Steps turns a label for each frame into steps. Background is dropped and then
// repeats are collapsed, so a step may have background within it.
func Steps(labels []string) (steps []Step) {
	for t, label := range labels {
		last := len(steps) - 1
		switch {
		case last >= 0 && steps[last].Label == label:
			steps[last].End = t + 1
		case label != background:
			steps = append(steps, Step{Label: label, Start: t, End: t + 1})
		}
	}
	return steps
}

// Labels returns the label of each step.
func Labels(steps []Step) []string {
	labels := make([]string, len(steps))
	for k, step := range steps {
		labels[k] = step.Label
	}
	return labels
}

// stepLabels turns a label for each frame into a label for each step. From a
// recording's own labels, this gives its truth: the summary that is wanted.
func stepLabels(frameLabels []string) []string {
	return Labels(Steps(frameLabels))
}

// A span is the frames from start up to, but not including, end.
type span struct {
	start, end int
}

func (s span) length() int { return s.end - s.start }

// runsOf returns a span for each run of equal values.
func runsOf[T comparable](values []T) []span {
	var runs []span
	for t, value := range values {
		if t == 0 || value != values[t-1] {
			runs = append(runs, span{start: t})
		}
		runs[len(runs)-1].end = t + 1
	}
	return runs
}
