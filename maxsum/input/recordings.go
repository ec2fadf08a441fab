package input

import (
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
	"github.com/trellis/trellis/maxsum/summary"
)

// These columns have a meaning of their own. Their names match in any case.
const (
	recordingColumn = "recording"
	labelColumn     = "label"
	stepColumn      = "step"
)

// ReadRecordings reads recordings that have a row for each frame, in order of time.
//
// In CSV, the column recording names each row's recording, and the column label gives its label, which is empty or
// NA for background. Both may be absent. The other columns are features.
//
// A missing value becomes NaN: an empty cell, NaN, NA or the like. A row of empty cells between two frames is a frame
// too, so that later rows keep their numbers, unless there is a column recording.
//
// A file in .npy or JSON, or in CSV without the column recording, is one recording, which is named after the file.
func ReadRecordings(r io.Reader, name string, opts Options) ([]summary.Recording, error) {
	s, err := openSource(r, name)
	if err != nil {
		return nil, err
	}
	defaultName := tableExtension.ReplaceAllString(filepath.Base(name), "")
	if s.format == formatCSV {
		return readCSVRecordings(s, defaultName, opts)
	}

	frames, err := readMatrix(s, opts, tableRules{null: nullIsRefused, allowsMissing: !opts.Complete})
	if err != nil {
		return nil, err
	}
	return []summary.Recording{{Name: defaultName, Frames: frames}}, nil
}

func readCSVRecordings(s source, defaultName string, opts Options) ([]summary.Recording, error) {
	t, err := openTable(s.in, s.name, opts, recordingColumn, labelColumn)
	if err != nil {
		return nil, err
	}
	featuresAt, featureNames, err := featureColumns(t)
	if err != nil {
		return nil, err
	}

	c := recordingCollector{
		table:       t,
		featuresAt:  featuresAt,
		nameAt:      t.columnUnlessIgnored(recordingColumn),
		labelAt:     t.columnUnlessIgnored(labelColumn),
		defaultName: defaultName,
		byName:      map[string]*partialRecording{},
		labels:      interner{},
		gaps:        newGapCounter(t),
	}
	if err := t.eachRow(c.addRow); err != nil {
		return nil, err
	}

	t.describe(append(featuresAt, c.nameAt, c.labelAt)...)

	var recordings []summary.Recording
	for _, partial := range c.recordings {
		recordings = append(recordings, summary.Recording{
			Name:     partial.name,
			Frames:   mat.NewDense(partial.frames, len(featuresAt), partial.numbers.take()),
			Features: featureNames,
			Labels:   nilIfAllEmpty(partial.labels.take()),
		})
	}
	return recordings, nil
}

// featureColumns returns the indices and the names of the columns that hold features. Without a header every column
// does, and names is nil.
func featureColumns(t *table) (indices []int, names []string, err error) {
	for k := range t.width {
		if !t.hasHeader() {
			indices = append(indices, k)
			continue
		}

		name := t.header.cells[k]
		isIndex := k == 0 && t.hasIndexColumn()
		hasOwnMeaning := strings.EqualFold(name, recordingColumn) || strings.EqualFold(name, labelColumn)
		if t.opts.ignores(name) || isIndex || hasOwnMeaning {
			continue
		}
		if name == "" {
			return nil, nil, t.errorf(t.header, "column %d has no name", k+1)
		}
		indices = append(indices, k)
		names = append(names, name)
	}

	if len(indices) == 0 {
		return nil, nil, t.errorf(t.header, "there is no feature column")
	}
	return indices, names, nil
}

// A recordingCollector sorts the rows of a table into recordings. The rows of one recording need not be together.
type recordingCollector struct {
	table *table

	// These are indices of columns. nameAt and labelAt are −1 if there is no such column.
	featuresAt []int
	nameAt     int
	labelAt    int

	defaultName string
	recordings  []*partialRecording // These are in the order of their first rows.
	byName      map[string]*partialRecording
	labels      interner
	gaps        *gapCounter
}

// A partialRecording holds the frames of one recording that have been read so far.
type partialRecording struct {
	name    string
	frames  int
	numbers pile[float64]
	labels  pile[string]
}

// addRow adds a row to the recording that it belongs to, after any empty frames that come before it.
func (c *recordingCollector) addRow(r row) error {
	recording, err := c.recordingOf(r)
	if err != nil {
		return err
	}
	if gaps := c.gaps.before(r); gaps > 0 && c.nameAt < 0 && !c.table.opts.Complete {
		c.table.emptyRows = 0 // They are not skipped here.
		empty := row{cells: make([]string, c.table.width), line: r.line}
		for range gaps {
			if err := c.addFrame(recording, empty); err != nil {
				return err
			}
		}
	}
	return c.addFrame(recording, r)
}

func (c *recordingCollector) addFrame(recording *partialRecording, r row) error {
	t := c.table
	recording.frames++
	if err := t.checkGrowth(r, recording.frames, len(c.featuresAt)); err != nil {
		return err
	}

	if c.labelAt >= 0 {
		t.warnOfLineBreak(r, c.labelAt)
		label := r.cells[c.labelAt]
		if label == "NA" { // This is how R writes a label that is not there.
			label = ""
		}
		recording.labels.add(c.labels.intern(label))
	}
	for _, k := range c.featuresAt {
		if isMissing(r.cells[k]) && !t.opts.Complete {
			recording.numbers.add(math.NaN())
			continue
		}
		x, err := t.number(r, k, refuseInfinity)
		if errors.Is(err, errNotNumber) {
			text := textio.Quote(r.cells[k])
			return t.errorf(r, "%s holds the text %s, and %w", t.describeColumn(k), text, ErrTextColumn)
		}
		if err != nil {
			return err
		}
		recording.numbers.add(x)
	}
	return nil
}

// recordingOf returns the recording that a row belongs to, and starts it if the row is its first.
func (c *recordingCollector) recordingOf(r row) (*partialRecording, error) {
	name := c.defaultName
	if c.nameAt >= 0 {
		name = r.cells[c.nameAt]
		if name == "" {
			return nil, c.table.emptyCellError(r, c.nameAt)
		}
	}

	recording := c.byName[name]
	if recording == nil {
		recording = &partialRecording{name: name}
		c.byName[name] = recording
		c.recordings = append(c.recordings, recording)
	}
	return recording, nil
}

// nilIfAllEmpty returns nil if every label is empty, since such a recording has not been labelled.
func nilIfAllEmpty(labels []string) []string {
	if slices.ContainsFunc(labels, func(label string) bool { return label != "" }) {
		return labels
	}
	return nil
}
