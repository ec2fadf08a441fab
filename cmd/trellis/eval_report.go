package main

import "github.com/trellis/trellis/crf"

// confusionsShown is how many of the commonest confusions eval reports.
const confusionsShown = 10

// An evalReport is what eval --json prints. The scores are null if no item has a label.
type evalReport struct {
	Accuracy         *float64               `json:"accuracy"`
	AllSpans         *tallyReport           `json:"all_spans"` // It is null unless the labels mark spans.
	Confusions       []confusionReport      `json:"confusions"`
	F1               *float64               `json:"f1"`
	Labels           map[string]tallyReport `json:"labels"`
	SequenceAccuracy *float64               `json:"sequence_accuracy"`
	Sequences        int                    `json:"sequences"`
	Spans            map[string]tallyReport `json:"spans"`
	Tokens           int                    `json:"tokens"`
	UnseenLabels     []string               `json:"unseen_labels"`
}

// A tallyReport scores one label, or one type of span.
type tallyReport struct {
	Correct   int     `json:"correct"`
	F1        float64 `json:"f1"`
	Precision float64 `json:"precision"`
	Predicted int     `json:"predicted"`
	Recall    float64 `json:"recall"`
	True      int     `json:"true"`
}

// A confusionReport counts the items with one true label that were given another.
type confusionReport struct {
	Count     int    `json:"count"`
	Predicted string `json:"predicted"`
	True      string `json:"true"`
}

func newEvalReport(scores crf.Scores, unseenLabels []string) evalReport {
	report := evalReport{
		Confusions:   []confusionReport{},
		Labels:       talliesByName(scores.Labels),
		Sequences:    scores.Sequences,
		Spans:        talliesByName(scores.Spans),
		Tokens:       scores.Tokens,
		UnseenLabels: unseenLabels,
	}
	if scores.Tokens > 0 {
		report.Accuracy = &scores.Accuracy
		report.SequenceAccuracy = &scores.SequenceAccuracy
		report.F1 = &scores.F1
	}
	if scores.MarksSpans && scores.Tokens > 0 {
		allSpans := newTallyReport(scores.AllSpans)
		report.AllSpans = &allSpans
	}
	for _, confusion := range commonestConfusions(scores) {
		report.Confusions = append(report.Confusions, confusionReport{
			Count:     confusion.Count,
			Predicted: confusion.Predicted,
			True:      confusion.True,
		})
	}
	return report
}

func newTallyReport(tally crf.Tally) tallyReport {
	return tallyReport{
		Correct:   tally.Correct,
		F1:        tally.F1(),
		Precision: tally.Precision(),
		Predicted: tally.Predicted,
		Recall:    tally.Recall(),
		True:      tally.True,
	}
}

func talliesByName(tallies []crf.Tally) map[string]tallyReport {
	byName := map[string]tallyReport{}
	for _, tally := range tallies {
		byName[tally.Name] = newTallyReport(tally)
	}
	return byName
}

func commonestConfusions(scores crf.Scores) []crf.Confusion {
	return scores.Confusions[:min(confusionsShown, len(scores.Confusions))]
}

// printScores prints the result of eval as text.
func printScores(c *console, scores crf.Scores) {
	f1Title := "mean F1 of the labels"
	if scores.MarksSpans {
		f1Title = "F1 of the spans"
	}
	c.printTable(
		row{"tokens", scores.Tokens},
		row{"accuracy", scores.Accuracy},
		row{"sequences", scores.Sequences},
		row{"sequence accuracy", scores.SequenceAccuracy},
		row{f1Title, scores.F1},
	)

	printTallies(c, "label", scores.Labels)
	if scores.MarksSpans {
		total := scores.AllSpans
		total.Name = "(all)"
		printTallies(c, "span", append(scores.Spans, total))
	}
	if len(scores.Confusions) > 0 {
		printConfusions(c, commonestConfusions(scores))
	}
}

func printTallies(c *console, title string, tallies []crf.Tally) {
	rows := []row{{title, "precision", "recall", "F1", "true", "predicted"}}
	for _, tally := range tallies {
		rows = append(rows, row{tally.Name, tally.Precision(), tally.Recall(), tally.F1(), tally.True, tally.Predicted})
	}
	c.printf("\n")
	c.printTable(rows...)
}

func printConfusions(c *console, confusions []crf.Confusion) {
	rows := []row{{"true", "taken for", "times"}}
	for _, confusion := range confusions {
		rows = append(rows, row{confusion.True, confusion.Predicted, confusion.Count})
	}
	c.printf("\n")
	c.printTable(rows...)
}
