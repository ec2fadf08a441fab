package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"runtime"

	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/parallel"
)

// tagInParts tags a file on several cores, and prints what one would. Each worker holds one part of the file at a
// time, so the memory doesn't grow with the file.
func tagInParts(c *console, t tagger, reader *corpus.Reader, threads int) error {
	// More workers than cores would only take memory.
	workers := make([]partTagger, parallel.Workers(threads, runtime.GOMAXPROCS(0)))
	for k := range workers {
		workers[k].tagger = t
	}

	// Only the first part adds to the coverage, so that the warning doesn't depend on the number of workers.
	forNextPart := t.coverage
	take := func(k, _ int) error {
		workers[k].tagger.coverage = forNextPart
		forNextPart = nil
		return workers[k].take(reader)
	}

	stages := []parallel.Stage{
		{InOrder: true, Run: take},
		{Run: func(k, _ int) error { return workers[k].tagAhead(c.ctx) }},
		{InOrder: true, Run: func(k, _ int) error { return workers[k].finish(c.ctx, c.out) }},
	}

	// The number of parts is not known, so the pipeline gets more tasks than any file has parts. The first task that
	// finds none ends it.
	const moreThanEnough = math.MaxInt / 2
	err := parallel.Pipeline(c.ctx, len(workers), moreThanEnough, stages)
	if errors.Is(err, errNoMoreParts) {
		return nil
	}
	return err
}

var errNoMoreParts = errors.New("the file has ended")

// A partTagger tags one part of a file after another, and holds their results until it is their turn.
type partTagger struct {
	tagger tagger
	part   *corpus.Reader

	results bytes.Buffer
	isDone  bool  // Whether the results are those of the whole part.
	err     error // What went wrong after the results.
}

// take starts on the reader's next part.
func (p *partTagger) take(reader *corpus.Reader) error {
	part, err := reader.NextPart()
	if errors.Is(err, io.EOF) {
		return errNoMoreParts
	}
	p.part = part
	p.results.Reset()
	p.isDone = false
	return err
}

// tagAhead tags the part before its turn. It stops early if the results grow large, as those of --nbest can.
// It keeps an error for finish, since the results that come before the error must be printed first.
func (p *partTagger) tagAhead(ctx context.Context) error {
	const mostBytes = 8 << 20
	for p.err == nil && !p.isDone && p.results.Len() < mostBytes {
		p.isDone, p.err = p.tagger.tagNext(ctx, &p.results, p.part)
	}
	return nil
}

// finish writes the results, and then tags what is left of the part.
func (p *partTagger) finish(ctx context.Context, w io.Writer) error {
	if _, err := p.results.WriteTo(w); err != nil {
		return err
	}
	if p.isDone || p.err != nil {
		return p.err
	}
	return p.tagger.tagAll(ctx, w, p.part)
}
