package main

import (
	"time"

	"github.com/trellis/trellis/crf"
)

// A trainReport is what train --json prints. Folds and the two means are there only after cross-validation, and the
// other keys only if a model was trained. DevAccuracy also needs --dev, and DevF1 --dev-metric f1.
type trainReport struct {
	Candidates   *int         `json:"candidates,omitempty"`
	Converged    *bool        `json:"converged,omitempty"`
	DevAccuracy  *float64     `json:"dev_accuracy,omitempty"`
	DevF1        *float64     `json:"dev_f1,omitempty"`
	Evaluations  *int         `json:"evaluations,omitempty"`
	Features     *int         `json:"features,omitempty"`
	Folds        []foldReport `json:"folds,omitempty"`
	Iterations   *int         `json:"iterations,omitempty"`
	Labels       *int         `json:"labels,omitempty"`
	Loss         *float64     `json:"loss,omitempty"`
	MeanAccuracy *float64     `json:"mean_accuracy,omitempty"`
	MeanF1       *float64     `json:"mean_f1,omitempty"`
	Seconds      *float64     `json:"seconds,omitempty"`
}

// A foldReport scores one fold under a model that was trained on the other folds.
type foldReport struct {
	Accuracy float64 `json:"accuracy"`
	F1       float64 `json:"f1"`
	Tokens   int     `json:"tokens"`
}

// addFolds adds the scores of a cross-validation to the report.
func (r *trainReport) addFolds(scores []crf.Scores) {
	var meanAccuracy, meanF1 float64
	for _, fold := range scores {
		r.Folds = append(r.Folds, foldReport{Accuracy: fold.Accuracy, F1: fold.F1, Tokens: fold.Tokens})
		meanAccuracy += fold.Accuracy / float64(len(scores))
		meanF1 += fold.F1 / float64(len(scores))
	}
	r.MeanAccuracy = &meanAccuracy
	r.MeanF1 = &meanF1
}

// addModel adds a trained model to the report.
func (r *trainReport) addModel(model *crf.Model, result crf.Result, elapsed time.Duration) {
	features := model.Len()
	labels := len(model.Labels())
	seconds := elapsed.Seconds()

	r.Candidates = &result.Candidates
	r.Converged = &result.Converged
	r.Evaluations = &result.Evaluations
	r.Features = &features
	r.Iterations = &result.Iterations
	r.Labels = &labels
	r.Loss = &result.Loss
	r.Seconds = &seconds
}

// printFolds prints as text what addFolds added.
func (r *trainReport) printFolds(c *console) {
	rows := []row{{"fold", "tokens", "accuracy", "F1"}}
	for k, fold := range r.Folds {
		rows = append(rows, row{k + 1, fold.Tokens, fold.Accuracy, fold.F1})
	}
	rows = append(rows, row{"mean", "", *r.MeanAccuracy, *r.MeanF1})
	c.printTable(rows...)
}

// printModel prints as text what addModel added, and the scores on any development data.
func (r *trainReport) printModel(c *console) {
	rows := []row{
		{"loss", *r.Loss},
		{"iterations", *r.Iterations},
		{"evaluations", *r.Evaluations},
		{"converged", *r.Converged},
		{"features", *r.Features},
		{"candidates", *r.Candidates},
		{"labels", *r.Labels},
		{"seconds", *r.Seconds},
	}
	if r.DevAccuracy != nil {
		rows = append(rows, row{"dev_accuracy", *r.DevAccuracy})
	}
	if r.DevF1 != nil {
		rows = append(rows, row{"dev_f1", *r.DevF1})
	}
	c.printTable(rows...)
}

// An iterationLog shows the progress of training, and keeps it for --plot.
type iterationLog struct {
	console        *console
	quiet          bool
	hasDevelopment bool // Whether each iteration has a score on development data.
	metric         crf.Metric

	iterations []crf.Progress
	lastShown  time.Time
}

// scoreTitle names the score on the development data.
func (l *iterationLog) scoreTitle() string {
	if l.metric == crf.SpanF1 {
		return "development F1"
	}
	return "development accuracy"
}

// score returns an iteration's score on the development data.
func (l *iterationLog) score(p crf.Progress) float64 {
	if l.metric == crf.SpanF1 {
		return p.F1
	}
	return p.Accuracy
}

// add records an iteration. It shows the first one, and after that at most one a second.
func (l *iterationLog) add(p crf.Progress) {
	l.iterations = append(l.iterations, p)
	if l.quiet || time.Since(l.lastShown) < time.Second {
		return
	}
	l.lastShown = time.Now()

	l.console.logf("iteration %4d  loss %-14.4f %6.1f s", p.Iteration, p.Loss, p.Elapsed.Seconds())
	if l.hasDevelopment {
		l.console.logf("  %s %.4f", l.scoreTitle(), l.score(p))
	}
	if p.Dual {
		l.console.logf("  (dual start; the loss is an estimate)")
	}
	l.console.logf("\n")
}
