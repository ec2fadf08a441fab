package parts

import (
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trellis/trellis/bench/internal/programs"
	"github.com/trellis/trellis/bench/internal/timing"
	"github.com/trellis/trellis/crf"
	"github.com/trellis/trellis/crf/corpus"
	"github.com/trellis/trellis/internal/testkit/peers"
)

// measureTagging races tagging each corpus's test set against CRFsuite. Both use the same weights. Trellis compiles
// a model during the first rounds of a race, so its best time is that of a model that has been in use.
func measureTagging(rec *recorder) {
	for k, c := range rec.corpora() {
		tokens := newTaggingRace(rec, c.name+"/tokens", c.fromColumns())
		tokens.sequences = readSequences(c.columns.test, corpus.Columns)
		tokens.run(rec, rec.written(c.name+".expanded", "expand.write", c.columns.test, c.template))

		attributes := newTaggingRace(rec, c.name+"/strings", c.ourTraining)
		attributes.sequences = readSequences(c.attributes.test, corpus.CRFsuite)
		attributes.run(rec, c.attributes.test)

		raceFeatureMaps(rec, c)
		if k == 0 {
			attributes.raceOpening(rec)
			measureLatency(rec, attributes.model, attributes.sequences)
		}
	}
}

// A taggingRace has one model in each rival's format, and the sequences that Trellis tags.
type taggingRace struct {
	name               string
	model              *crf.Model
	ourFile, theirFile string
	sequences          []crf.Sequence
}

// newTaggingRace trains a model briefly, with the given arguments of trellis train.
func newTaggingRace(rec *recorder, name string, data []string) *taggingRace {
	fileName := strings.ReplaceAll(name, "/", "-")
	r := &taggingRace{
		name:      name,
		ourFile:   rec.runner.TempPath(fileName + ".trellis"),
		theirFile: rec.runner.TempPath(fileName + ".crfsuite"),
	}
	args := slices.Concat([]string{"train", "-q", "-o", r.ourFile, "--max-iterations", "30"}, data)
	rec.trellis(programs.Setup{Cores: runtime.NumCPU()}, args...)

	var err error
	r.model, err = crf.Open(r.ourFile)
	check(err)
	check(r.model.Save(r.theirFile, crf.CRFsuiteFormat))
	return r
}

// run races tagging. CRFsuite gets the attributes of the same sequences from a file in its format.
func (r *taggingRace) run(rec *recorder, theirData string) {
	var ourLabels [][]string
	ours := timing.Of(func() {
		const threads = 1
		var err error
		ourLabels, err = r.model.TagBatch(rec.ctx, r.sequences, threads)
		check(err)
	})
	theirLabels := tagWithCRFsuite(rec, theirData, r.theirFile)
	rec.race(r.name, rec.pythonTimer("crfsuite_timing.tagging", theirData, r.theirFile), ours)
	agree(slices.EqualFunc(ourLabels, theirLabels, slices.Equal), "the labels of "+r.name)
}

func (r *taggingRace) raceOpening(rec *recorder) {
	ours := timing.Of(func() {
		_, err := crf.Open(r.ourFile)
		check(err)
	})
	rec.race("opening", rec.pythonTimer("crfsuite_timing.opening", r.theirFile), ours)
}

func readSequences(path string, format corpus.Format) []crf.Sequence {
	file, err := os.Open(path)
	check(err)
	defer file.Close()
	reader, err := corpus.NewReader(file, path, corpus.Options{Format: format})
	check(err)

	var sequences []crf.Sequence
	for {
		sequence, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return sequences
		}
		check(err)
		sequences = append(sequences, sequence)
	}
}

// tagWithCRFsuite returns CRFsuite's labels for each sequence of a file.
func tagWithCRFsuite(rec *recorder, data, model string) [][]string {
	const (
		noTemplate    = ""
		withMarginals = false
	)
	var tagged []peers.Tagged
	rec.python(&tagged, "crfsuite_peer.tag", data, noTemplate, model, withMarginals)

	labels := make([][]string, len(tagged))
	for k, sequence := range tagged {
		labels[k] = sequence.Labels
	}
	return labels
}

// measureLatency has many goroutines tag one sentence at a time, without pause, on all cores. It records percentiles
// of the time that a call takes.
func measureLatency(rec *recorder, model *crf.Model, sequences []crf.Sequence) {
	const (
		goroutines = 64
		stagger    = 31 // Each goroutine starts this many sentences after the one before.
	)
	previous := runtime.GOMAXPROCS(runtime.NumCPU())
	defer runtime.GOMAXPROCS(previous)

	times := make([][]float64, goroutines)
	errs := make([]error, goroutines)
	var group sync.WaitGroup
	for g := range goroutines {
		group.Go(func() {
			times[g], errs[g] = timeEachSentence(model, sequences, stagger*g)
		})
	}
	group.Wait()
	check(errors.Join(errs...))

	all := slices.Concat(times...)
	slices.Sort(all)
	quantile := func(share float64) float64 { return all[int(share*float64(len(all)))] }
	rec.figures["latency/median"] = quantile(0.5)
	rec.figures["latency/p99"] = quantile(0.99)
	rec.figures["latency/p99.9"] = quantile(0.999)
}

// timeEachSentence tags every sequence once, starting from the given one, and returns the seconds of each call.
func timeEachSentence(model *crf.Model, sequences []crf.Sequence, first int) ([]float64, error) {
	var times []float64
	for k := range sequences {
		sequence := sequences[(first+k)%len(sequences)]
		began := time.Now()
		if _, err := model.Tag(sequence); err != nil {
			return nil, err
		}
		times = append(times, time.Since(began).Seconds())
	}
	return times, nil
}
