package corpus

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis/trellis/crf"
)

// docs/data.md states the rules of this file. In the examples, ⇥ is a tab.

// formatsByExtension has the extensions that decide the format.
var formatsByExtension = map[string]Format{
	".crfsuite": CRFsuite,
	".conllu":   CoNLLU,
	".conllup":  CoNLLU,
	".jsonl":    JSONLines,
	".ndjson":   JSONLines,
	".json":     JSONLines,
}

// detectFormat works out the format from the file's name, its first rows and the options.
func detectFormat(s *sample, opts *Options) (Format, error) {
	extension := path.Ext(strings.TrimSuffix(strings.ToLower(s.lines.Name), ".gz"))
	format := formatsByExtension[extension]
	namedAsColumns := extension == ".conll" || extension == ".cols"
	if extension == ".conllu" && isFarFromCoNLLU(s) {
		format = Columns
	}
	if format == Detect {
		format = formatByFirstRow(s, extension, opts)
	}
	if format == Detect {
		format = formatByLabels(s.tokens(), namedAsColumns, opts)
	}

	if err := s.lines.Err(); err != nil {
		return Detect, err
	}
	if format == Detect {
		return Detect, s.errorAt(row{}, fmt.Errorf(
			"%w: the label could be first, as in CRFsuite's format, or last, as in columns", ErrAmbiguous))
	}
	return format, nil
}

// objectStart matches the start of a JSON object, up to its first colon.
var objectStart = regexp.MustCompile(`^\s*\{\s*"[^"]*"\s*:`)

// formatByFirstRow returns the format of a file that shows it in its first row, and otherwise Detect.
func formatByFirstRow(s *sample, extension string, opts *Options) Format {
	rows := s.first(1)
	if len(rows) == 0 {
		return Detect
	}

	first := rows[0].text
	hasCSVDelimiter := strings.ContainsAny(first, ",;") && !strings.Contains(first, "\t")
	switch {
	case objectStart.MatchString(first):
		return JSONLines
	case plusHeader.MatchString(first):
		return CoNLLU
	case opts.Delimiter == ',' || opts.Delimiter == ';', first == "sep=," || first == "sep=;":
		return CSV
	case extension == ".csv" && hasCSVDelimiter:
		return CSV
	case startsWithHeader(s, extension == ".csv", opts):
		return CSV
	case looksLikeCoNLLU(s.tokens()):
		return CoNLLU
	default:
		return Detect
	}
}

// startsWithHeader reports whether a file starts with a header of CSV, or has one below a title if it may.
//
// A table with tabs can be read as columns too, which have other numbers. So it stays columns for a template that reads
// more than the word, unless that is a model's that was trained on named columns.
func startsWithHeader(s *sample, mayHaveTitle bool, opts *Options) bool {
	header := s.first(1)[0]
	if mayHaveTitle {
		header = findHeader(s, opts.Delimiter)
	}
	_, delimiter := splitHeader(header.text, opts.Delimiter)
	keepsColumns := delimiter == '\t' && !readsOnlyWord(opts.Template) && opts.earlier().Field == ""
	return isCSVHeader(header.text, opts.Delimiter) && !keepsColumns
}

// isFarFromCoNLLU reports whether a file that is named as CoNLL-U has at most half of its columns, as those of
// WikiNEuRal do. One that lacks only a field or two is more likely damaged.
func isFarFromCoNLLU(s *sample) bool {
	if rows := s.first(1); len(rows) == 0 || plusHeader.MatchString(rows[0].text) {
		return false
	}
	rows := s.tokens()
	isWide := func(fields []string) bool { return 2*len(fields) > len(standardFields) }
	return len(rows) > 0 && !slices.ContainsFunc(splitRows(rows, splitSpaces), isWide)
}

// looksLikeCoNLLU reports whether the first of some rows could start a sentence of CoNLL-U. It must have ten fields.
// Its ID must be 1, a range or an empty node, and its HEAD must be a number or _.
//
//	1⇥Hello⇥hello⇥INTJ⇥UH⇥_⇥0⇥root⇥_⇥_
func looksLikeCoNLLU(rows []row) bool {
	if len(rows) == 0 {
		return false
	}
	fields := splitTabs(rows[0].text, len(standardFields))
	if len(fields) != len(standardFields) {
		return false
	}

	id := fields[slices.Index(standardFields, "id")]
	head := fields[slices.Index(standardFields, "head")]
	_, headIsNumber := parseIndex(head)
	return (id == "1" || isRangeOrEmptyNode(id)) && (head == noValue || headIsNumber)
}

// formatByLabels chooses between CRFsuite's format, which has the label first, and columns, which have it last.
// It returns Detect if that is in doubt. namedAsColumns says that the file has a name such as train.conll.
func formatByLabels(rows []row, namedAsColumns bool, opts *Options) Format {
	fields := splitRows(rows, splitTabs)
	hasTabs := slices.ContainsFunc(fields, func(row []string) bool { return len(row) > 1 })
	hasTemplate := opts.Template != nil
	switch {
	case opts.LabelColumn != nil || opts.Delimiter == ' ':
		return Columns
	case len(rows) == 0 && !hasTemplate:
		return CRFsuite // Either would do for an empty file.
	case opts.tagging():
		return formatToTag(fields, namedAsColumns, opts.Model)
	case !hasTabs, hasTemplate && namedAsColumns:
		return Columns
	case listsAttributes(fields):
		if hasTemplate || namedAsColumns {
			return Detect
		}
		return CRFsuite
	case hasTemplate || namedAsColumns || startsWithWords(rows, fields):
		return Columns
	default:
		return Detect
	}
}

// formatToTag is formatByLabels for data that a model will tag. The model's labels show which end has the label,
// and a model without a template can read only CRFsuite's format.
func formatToTag(fields table, namedAsColumns bool, model *crf.Model) Format {
	labels := model.Labels()
	labelsFirst := most(fields.column(0), func(field string) bool { return slices.Contains(labels, unescape(field)) })
	labelsLast := most(fields.column(lastColumn), func(field string) bool { return slices.Contains(labels, field) })
	lacksFirst := len(fields) > 0 && fields[0][0] == ""

	switch {
	case labelsLast && !labelsFirst:
		return Columns
	case labelsFirst && listsAttributes(fields):
		return CRFsuite
	case model.Settings().Template != nil || namedAsColumns:
		return Columns
	case labelsFirst || lacksFirst || listsAttributes(fields):
		return CRFsuite
	default:
		return Columns
	}
}

// startsWithWords reports whether the rows have words first, after any numbers of the tokens, and labels last.
func startsWithWords(rows []row, fields table) bool {
	words := fields.column(0)
	if countsTokens(rows, fields) {
		words = fields.column(1)
	}
	labels := fields.column(lastColumn)
	return len(distinct(labels)) > 1 && variesAsWords(words, labels) && !most(labels, looksLikeAttribute)
}

// listsAttributes reports whether rows look like CRFsuite's format. One row is enough if it starts with @weight:,
// or ends in __BOS__ or __EOS__. Otherwise most rows must end in an attribute:
//
//	DET⇥w=The
//	NOUN⇥length:3
//
// A label may look like an attribute too, as Case=Nom does. So there must also be as many different attributes as
// first fields, unless the rows are ragged, as columns never are.
func listsAttributes(fields table) bool {
	var attributes []string
	for _, row := range fields {
		last := row[len(row)-1]
		if strings.HasPrefix(row[0], weightPrefix) || len(row) > 1 && (last == "__BOS__" || last == "__EOS__") {
			return true
		}
		for _, field := range row[1:] {
			if looksLikeAttribute(field) {
				attributes = append(attributes, field)
			}
		}
	}

	endsInAttribute := func(row []string) bool { return len(row) > 1 && looksLikeAttribute(row[len(row)-1]) }
	areMany := len(distinct(attributes)) >= len(distinct(fields.column(0)))
	return most(fields, endsInAttribute) && (areMany || isRagged(fields))
}

// isRagged reports whether over a fifth of the rows differ from the commonest width. Fewer may just be faulty.
func isRagged(fields table) bool {
	rowsByWidth := map[int]int{}
	mostAlike := 0
	for _, row := range fields {
		rowsByWidth[len(row)]++
		mostAlike = max(mostAlike, rowsByWidth[len(row)])
	}
	return 5*(len(fields)-mostAlike) > len(fields)
}

// looksLikeAttribute reports whether a field has a number after a colon, an escaped colon, or an equals sign but not at
// its start.
func looksLikeAttribute(field string) bool {
	_, value := cutValue(field)
	_, err := strconv.ParseFloat(value, 64)
	hasValue := err == nil
	return hasValue || strings.Contains(field, `\:`) || strings.Index(field, "=") > 0
}
