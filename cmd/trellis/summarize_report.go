package main

import (
	"fmt"
	"strings"

	"github.com/trellis/trellis/maxsum/summary"
)

// A summarizeReport is what summarize --json prints. Without labels, the scores, the truths and the baselines are null.
type summarizeReport struct {
	Baselines          *baselinesReport  `json:"baselines"`
	Beta               float64           `json:"beta"`
	Consensus          []string          `json:"consensus"`
	ConsensusF         *float64          `json:"consensus_f"`
	ConsensusPrecision *float64          `json:"consensus_precision"`
	ConsensusRecall    *float64          `json:"consensus_recall"`
	ConsensusTruth     *[]string         `json:"consensus_truth"`
	FrameAccuracy      *float64          `json:"frame_accuracy"`
	Lambda             float64           `json:"lambda"`
	MeanF              *float64          `json:"mean_f"`
	MeanPrecision      *float64          `json:"mean_precision"`
	MeanRecall         *float64          `json:"mean_recall"`
	Recordings         []recordingReport `json:"recordings"`
	StateNames         []string          `json:"state_names"`
}

// A recordingReport is the summary of one recording, with its score if the recording has labels.
type recordingReport struct {
	Cost      float64      `json:"cost"`
	F         *float64     `json:"f"`
	Name      string       `json:"name"`
	Optimal   bool         `json:"optimal"`
	Precision *float64     `json:"precision"`
	Recall    *float64     `json:"recall"`
	States    []int        `json:"states"`
	Steps     []stepReport `json:"steps"`
	Summary   []string     `json:"summary"`
	Truth     *[]string    `json:"truth"`
}

// A stepReport is one step of a summary. Unlike a [summary.Step], it includes its last row.
type stepReport struct {
	FirstRow int    `json:"first_row"`
	Label    string `json:"label"`
	LastRow  int    `json:"last_row"`
}

// A baselinesReport has the mean scores of three simpler ways to summarise.
type baselinesReport struct {
	FixedScript   scoreReport `json:"fixed_script"`
	NoTransitions scoreReport `json:"no_transitions"`
	Uniform       scoreReport `json:"uniform"`
}

// A scoreReport is a [summary.Score] in JSON.
type scoreReport struct {
	F         float64 `json:"f"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
}

func newScoreReport(score summary.Score) scoreReport {
	return scoreReport{F: score.F, Precision: score.Precision, Recall: score.Recall}
}

func newSummarizeReport(result *summarizeResult) summarizeReport {
	report := summarizeReport{
		Beta:       result.summaries[0].Beta,
		Consensus:  result.consensus.Alignment.Consensus,
		Lambda:     result.summaries[0].Lambda,
		StateNames: result.stateNames,
	}
	for k, recording := range result.recordings {
		described := newRecordingReport(recording, result.summaries[k], result.scoreOf(k))
		report.Recordings = append(report.Recordings, described)
	}
	if result.evaluation == nil {
		return report
	}

	report.FrameAccuracy = &result.evaluation.FrameAccuracy
	report.MeanF = &result.evaluation.Mean.F
	report.MeanPrecision = &result.evaluation.Mean.Precision
	report.MeanRecall = &result.evaluation.Mean.Recall
	report.ConsensusTruth = &result.consensus.Truth
	report.ConsensusF = &result.consensus.Score.F
	report.ConsensusPrecision = &result.consensus.Score.Precision
	report.ConsensusRecall = &result.consensus.Score.Recall
	report.Baselines = &baselinesReport{
		FixedScript:   newScoreReport(result.evaluation.Script),
		NoTransitions: newScoreReport(result.evaluation.NoTransitions),
		Uniform:       newScoreReport(result.evaluation.Uniform),
	}
	return report
}

// newRecordingReport describes a recording's summary. The score may be nil.
func newRecordingReport(recording summary.Recording, s summary.Summary, score *summary.Score) recordingReport {
	report := recordingReport{
		Cost:    s.Selection.Cost,
		Name:    recording.Name,
		Optimal: s.Selection.Optimal,
		States:  s.Selection.States,
		Steps:   []stepReport{},
		Summary: summary.Labels(s.Steps),
	}
	for _, step := range s.Steps {
		report.Steps = append(report.Steps, stepReport{FirstRow: step.Start, Label: step.Label, LastRow: step.End - 1})
	}
	if recording.Labels != nil {
		truth := summary.Labels(summary.Steps(recording.Labels))
		report.Truth = &truth
	}
	if score != nil {
		report.F = &score.F
		report.Precision = &score.Precision
		report.Recall = &score.Recall
	}
	return report
}

// printSummaries prints the result of summarize as text.
func printSummaries(c *console, result *summarizeResult) {
	for k, recording := range result.recordings {
		printSummary(c, recording.Name, result.summaries[k], result.scoreOf(k))
	}

	weights := row{"weights", describeWeights(result.summaries[0].Lambda, result.summaries[0].Beta)}
	consensus := row{"consensus", strings.Join(result.consensus.Alignment.Consensus, " > ")}
	if result.evaluation == nil {
		c.printTable(weights, consensus)
		return
	}

	c.printTable(weights, consensus, row{"its truth", strings.Join(result.consensus.Truth, " > ")})
	c.printf("\n")
	c.printTable(
		row{"", "precision", "recall", "F"},
		scoreRow("summaries, mean", result.evaluation.Mean),
		scoreRow("  without transitions", result.evaluation.NoTransitions),
		scoreRow("  uniform sampling", result.evaluation.Uniform),
		scoreRow("  fixed script", result.evaluation.Script),
		scoreRow("consensus", *result.consensus.Score),
	)
	c.printf("\n")
	c.printTable(row{"frame accuracy", result.evaluation.FrameAccuracy})
}

// printSummary prints the summary of one recording. The score may be nil.
func printSummary(c *console, name string, s summary.Summary, score *summary.Score) {
	proof := describeProof(s.Selection.Optimal, s.Selection.LowerBound)
	c.printf("%s: steps %d, states %d, %s", escape(name), len(s.Steps), len(s.Selection.States), proof)
	if score != nil {
		c.printf(", F %.2f", score.F)
	}
	c.printf("\n")

	var rows []row
	for _, step := range s.Steps {
		rows = append(rows, row{fmt.Sprintf("  rows %d-%d", step.Start, step.End-1), step.Label})
	}
	c.printTable(rows...)
	c.printf("\n")
}

func scoreRow(title string, score summary.Score) row {
	return row{title, score.Precision, score.Recall, score.F}
}
