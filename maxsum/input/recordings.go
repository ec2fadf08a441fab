package input

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
	"github.com/trellis/trellis/maxsum/summary"
)

const (
	recordingColumn = "recording"
	labelColumn     = "label"
	stepColumn      = "step"
)

var extension = regexp.MustCompile(`(?i)\.(csv|tsv|npy)(\.gz)?$`)

// ReadRecordings reads frames in time order, a row each.
//
// In CSV, the column recording names each row's recording, and label gives its
// label, which is empty for background. Both may be absent, and the other
// columns are features. Without the first, and in .npy or JSON, the file is one
// recording, named after it.
func ReadRecordings(r io.Reader, name string, opts Options) ([]summary.Recording, error) {
	s, err := sniff(r, name)
	if err != nil {
		return nil, err
	}
	own := extension.ReplaceAllString(filepath.Base(name), "")
	if s.kind == csvKind {
		t, err := openTable(s.in, name, opts, recordingColumn, labelColumn)
		if err != nil {
			return nil, err
		}
		return t.recordings(own)
	}
	frames, err := readMatrix(s, opts, math.NaN())
	if err != nil {
		return nil, err
	}
	return []summary.Recording{{Name: own, Frames: frames}}, nil
}

func (t *table) features() (columns []int, names []string, err error) {
	for k := range t.width {
		if t.header.cells == nil {
			columns = append(columns, k)
			continue
		}
		switch name := t.header.cells[k]; {
		case t.opts.Ignore != nil && t.opts.Ignore(name), k == 0 && t.hasIndex():
		case strings.EqualFold(name, recordingColumn), strings.EqualFold(name, labelColumn):
		case name == "":
			return nil, nil, t.errorf(t.header, "column %d has no name", k+1)
		default:
			columns, names = append(columns, k), append(names, name)
		}
	}
	if len(columns) == 0 {
		return nil, nil, t.errorf(t.header, "there is no feature column")
	}
	return columns, names, nil
}

// kept is like column, for one that may be ignored.
func (t *table) kept(name string) int {
	k := t.column(name)
	if k >= 0 && t.opts.Ignore != nil && t.opts.Ignore(t.header.cells[k]) {
		return -1
	}
	return k
}

func (t *table) recordings(own string) ([]summary.Recording, error) {
	columns, names, err := t.features()
	if err != nil {
		return nil, err
	}
	var all []summary.Recording
	var data []pile[float64]
	var labelsOf []pile[string]
	nameAt, labelAt, index, labels := t.kept(recordingColumn), t.kept(labelColumn), map[string]int{}, words{}
	err = t.each(func(r row) error {
		name := own
		if nameAt >= 0 {
			if name = r.cells[nameAt]; name == "" {
				return t.errorf(r, "%s is empty", t.describe(nameAt))
			}
		}
		n, seen := index[name]
		if !seen {
			n, index[name] = len(all), len(all)
			all = append(all, summary.Recording{Name: name, Features: names})
			data = append(data, pile[float64]{})
			labelsOf = append(labelsOf, pile[string]{})
		}
		if err := t.checkGrowth(r, data[n].len()/len(columns)+1, len(columns)); err != nil {
			return err
		}
		if labelAt >= 0 {
			labelsOf[n].add(labels.keep(r.cells[labelAt]))
		}
		for _, k := range columns {
			x, err := t.number(r, k, false)
			if errors.Is(err, errNotNumber) {
				return t.errorf(r, "%s holds the text %s, and %w", t.describe(k), textio.Quote(r.cells[k]), ErrTextColumn)
			} else if err != nil {
				return err
			}
			data[n].add(x)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for n := range all {
		rows := data[n].len() / len(columns)
		all[n].Frames = mat.NewDense(rows, len(columns), data[n].take())
		all[n].Labels = labelsOf[n].take()
		if !slices.ContainsFunc(all[n].Labels, func(label string) bool { return label != "" }) {
			all[n].Labels = nil
		}
	}
	return all, nil
}

// words keeps one copy of each text. A cell itself would keep its whole line in memory.
type words map[string]string

func (w words) keep(cell string) string {
	word, seen := w[cell]
	if !seen {
		word = strings.Clone(cell)
		w[word] = word
	}
	return word
}

// Files returns path, or if that is a folder the CSV and .npy files in it, in
// the order of their names.
func Files(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // opening it will say what is wrong
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && extension.MatchString(name) {
			files = append(files, filepath.Join(path, name))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("the folder %s has no .csv, .tsv or .npy file", path)
	}
	return files, nil
}

// A Group is recordings of one task, each a list of steps.
type Group struct {
	Name       string
	Recordings []string
	Steps      [][]string
}

// ReadSteps reads CSV with the columns recording and step, a row for each step
// in order. An empty step is skipped. groupBy names a column that divides the
// recordings into groups; if it is empty there is one group.
func ReadSteps(r io.Reader, name, groupBy string, opts Options) ([]Group, error) {
	t, err := openTable(r, name, opts, recordingColumn, stepColumn)
	if err != nil {
		return nil, err
	}
	var at [3]int
	for k, column := range []string{recordingColumn, stepColumn, groupBy} {
		if at[k] = t.column(column); at[k] < 0 && column != "" {
			return nil, textio.Errorf(name, t.header.line, "the header has no column %s", textio.Quote(column))
		}
	}
	var groups []Group
	groupIndex := map[string]int{}
	steps, lists := words{}, map[[2]string]*pile[string]{}
	err = t.each(func(r row) error {
		key := [2]string{"", r.cells[at[0]]}
		if groupBy != "" {
			key[0] = r.cells[at[2]]
		}
		if key[1] == "" || key[0] == "" && groupBy != "" {
			return t.errorf(r, "the recording, or its group, has no name")
		}
		if _, seen := groupIndex[key[0]]; !seen {
			groupIndex[key[0]], groups = len(groups), append(groups, Group{Name: key[0]})
		}
		g := &groups[groupIndex[key[0]]]
		list := lists[key]
		if list == nil {
			list = new(pile[string])
			lists[key] = list
			g.Recordings = append(g.Recordings, key[1])
		}
		if step := r.cells[at[1]]; step != "" {
			list.add(steps.keep(step))
		}
		return t.checkGrowth(r, list.len(), 1)
	})
	if err != nil {
		return nil, err
	}
	for n := range groups {
		g := &groups[n]
		for _, recording := range g.Recordings {
			g.Steps = append(g.Steps, lists[[2]string{g.Name, recording}].take())
		}
	}
	return groups, nil
}
