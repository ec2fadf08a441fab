package modelfile

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/crf/internal/template"
	"github.com/trellis/trellis/crf/internal/weights"
	"github.com/trellis/trellis/internal/container"
	"github.com/trellis/trellis/internal/dict"
	"github.com/trellis/trellis/internal/textio"
)

// A model of Wapiti is text. Older files lack the TYPE and the A.
//
//	#mdl#TYPE#N
//	#rdr#P/C/A    and then P patterns
//	#qrk#L        and then L labels
//	#qrk#O        and then O names, whose rows of weights lie one after another
//	index=value   for each of the N weights that are not 0
const wapitiMagic = "#mdl#"

var (
	wapitiModelLine    = regexp.MustCompile(`^#mdl#(?:(\d+)#)?(\d+)$`)
	wapitiPatternsLine = regexp.MustCompile(`^#rdr#(\d+)/\d+(?:/(\d+))?$`)
	wapitiListLine     = regexp.MustCompile(`^#qrk#(\d+)$`)
)

// wapitiMEMM is the TYPE between 0, for maximum entropy, and 2, for a CRF. Wapiti decodes those two alike.
const wapitiMEMM = 1

func readWapiti(data []byte) (*Model, error) {
	f := newTextFile(data)
	numbers, err := f.nextNumbers(wapitiModelLine)
	if err != nil {
		return nil, err
	}
	modelType, count := numbers[0], numbers[1]
	switch {
	case modelType == wapitiMEMM:
		return nil, invalid.Errorf("model of Wapiti: it is a MEMM, which is normalised at each item, and not a CRF")
	case modelType > wapitiMEMM+1:
		return nil, f.damaged("Wapiti has no type of model %d", modelType)
	}

	m, err := f.nextPatternsAndLabels()
	if err != nil {
		return nil, err
	}
	names, err := f.nextList()
	if err != nil {
		return nil, err
	}

	rows := placeRows(m, names)
	var indices []int64
	for range count {
		index, err := f.addNextWeight(m, rows)
		if err != nil {
			return nil, err
		}
		indices = append(indices, index)
	}
	if hasRepeat(names) || hasRepeat(indices) {
		return nil, container.Damaged("a feature or a weight comes twice")
	}
	if err := f.end(); err != nil {
		return nil, err
	}
	return m.finish(), nil
}

// hasRepeat reports whether some value comes twice. It reorders the values.
func hasRepeat[T cmp.Ordered](values []T) bool {
	slices.Sort(values)
	return len(slices.Compact(values)) < len(values)
}

func (f *textFile) nextPatternsAndLabels() (*foreignModel, error) {
	numbers, err := f.nextNumbers(wapitiPatternsLine)
	if err != nil {
		return nil, err
	}
	count, linesAreSequences := numbers[0], numbers[1] != 0
	if linesAreSequences {
		return nil, invalid.Errorf("model of Wapiti: it was trained with --me, to classify each line by itself")
	}

	patterns, err := f.nextStrings(count)
	if err != nil {
		return nil, err
	}
	labels, err := f.nextList()
	if err != nil {
		return nil, err
	}

	// The template keeps its lines, which must not keep the whole file in memory.
	for k := range patterns {
		patterns[k] = strings.Clone(patterns[k])
	}
	return newForeignModel(labels, template.Source{Syntax: template.Wapiti, Lines: patterns})
}

// nextNumbers takes a line of the given form, and returns the number in each of its groups, or 0 for none.
func (f *textFile) nextNumbers(form *regexp.Regexp) ([]int, error) {
	line, err := f.next()
	if err != nil {
		return nil, err
	}
	groups := form.FindStringSubmatch(line)
	if groups == nil {
		return nil, f.damaged("%s is not the heading that a model of Wapiti has here", textio.Quote(line))
	}

	numbers := make([]int, len(groups)-1)
	for k, digits := range groups[1:] {
		numbers[k], err = strconv.Atoi(cmp.Or(digits, "0"))
		if err != nil {
			return nil, f.damaged("the number in %s is too large", textio.Quote(line))
		}
	}
	return numbers, nil
}

// nextList takes a count, and that many strings.
func (f *textFile) nextList() ([]string, error) {
	numbers, err := f.nextNumbers(wapitiListLine)
	if err != nil {
		return nil, err
	}
	return f.nextStrings(numbers[0])
}

// nextStrings takes so many lines of the form "length:bytes,". The strings share their memory with the file.
func (f *textFile) nextStrings(count int) ([]string, error) {
	var list []string
	for range count {
		digits, rest, _ := bytes.Cut(f.rest, []byte(":"))
		length, err := strconv.Atoi(dict.View(digits))
		if err != nil || length < 0 || length > len(rest) {
			f.line++
			return nil, f.damaged("the file is cut short, or a name lacks its length")
		}

		f.rest = rest[length:]
		after, err := f.next()
		if err != nil {
			return nil, err
		}
		if after != "," {
			return nil, f.damaged("a name does not have the length that it claims")
		}
		list = append(list, dict.View(rest[:length]))
	}
	return list, nil
}

// A placedRow is a row with the index of the weight that follows its last.
type placedRow struct {
	row row
	end int64
}

// placeRows returns the rows of the names, in the order of their weights. A name that starts with * has two.
func placeRows(m *foreignModel, names []string) []placedRow {
	rows := make([]placedRow, 0, len(names))
	var end int64
	place := func(r row) {
		end += int64(m.cells(r.kind))
		rows = append(rows, placedRow{row: r, end: end})
	}

	for _, name := range names {
		scoresLabel, scoresMove := template.WapitiKinds(name)
		if scoresLabel {
			place(row{name: name, kind: weights.State})
		}
		if scoresMove {
			place(row{name: name, kind: weights.Edge})
		}
	}
	return rows
}

// addNextWeight takes a line "index=value", adds that weight to the model, and returns its index. The value is decimal
// or hexadecimal.
func (f *textFile) addNextWeight(m *foreignModel, rows []placedRow) (int64, error) {
	line, err := f.next()
	if err != nil {
		return 0, err
	}
	indexText, valueText, _ := strings.Cut(line, "=")
	index, indexErr := strconv.ParseInt(indexText, 10, 64)
	value, valueErr := strconv.ParseFloat(valueText, 64)
	if indexErr != nil || valueErr != nil {
		return 0, f.damaged("%s is not an index and a weight", textio.Quote(line))
	}

	k := sort.Search(len(rows), func(k int) bool { return rows[k].end > index })
	if index < 0 || k == len(rows) {
		return 0, f.damaged("no feature has the weight %d", index)
	}
	first := rows[k].end - int64(m.cells(rows[k].row.kind))
	return index, m.add(&rows[k].row, int(index-first), value)
}
