package input

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/internal/textio"
	"github.com/trellis/trellis/maxsum"
)

// ReadProblem reads a problem in JSON, or just its dissimilarities in any form that [ReadMatrix] takes. The
// dissimilarities have a row for each step, unless [Options.Transpose] is set.
//
// The JSON object has the key dissimilarity, where "inf", Infinity or null forbids a state at a step. It may also have
// the keys initial, transition, lambda and beta. Missing weights are those of [maxsum.NewProblem]. Other keys are
// skipped with a warning, unless they look like a misspelling of one of these, which is an error.
func ReadProblem(r io.Reader, name string, opts Options) (p maxsum.Problem, err error) {
	s, err := openSource(r, name)
	if err != nil {
		return maxsum.Problem{}, err
	}
	file, err := readProblemFile(s, opts)
	if err != nil {
		return maxsum.Problem{}, err
	}

	if opts.Transpose && file.dissimilarity != nil {
		file.dissimilarity = mat.DenseCopyOf(file.dissimilarity.T())
	}
	p = maxsum.NewProblem(file.dissimilarity, file.initial, file.transition)
	if file.lambda != nil {
		p.Lambda = *file.lambda
	}
	if file.beta != nil {
		p.Beta = *file.beta
	}

	if err := p.Check(); err != nil {
		return maxsum.Problem{}, s.fault(err)
	}
	return p, nil
}

// A problemFile holds the parts of a problem as a file gives them. A part that the file leaves out is nil.
type problemFile struct {
	dissimilarity *mat.Dense
	initial       []float64
	transition    *mat.Dense
	lambda        *float64
	beta          *float64
}

// readProblemFile reads a JSON object, or a matrix that holds only the dissimilarities.
func readProblemFile(s source, opts Options) (problemFile, error) {
	forbidden := math.Inf(1)
	dissimilarities := tableRules{null: forbidden, checkSize: opts.checkDissimilarities}

	if s.format != formatJSONObject {
		opts.CheckSize = dissimilarities.checkSize
		m, err := readMatrix(s, opts, dissimilarities)
		return problemFile{dissimilarity: m}, err
	}

	parser := problemParser{
		dissimilarities: dissimilarities,
		probabilities:   tableRules{null: 0, checkSize: opts.checkProbabilities},
	}
	if err := readJSON(s, parser.readObject); err != nil {
		return problemFile{}, err
	}

	opts.describe(s.name, "a problem in JSON")
	if unknown := parser.unknownKeys; len(unknown) > 0 {
		opts.warn(s.errorf("these keys are skipped: %s; a problem has only %s",
			textio.QuoteAll(unknown), strings.Join(problemKeys, ", ")))
	}
	return parser.file, nil
}

// problemKeys are the keys of a problem's JSON object.
var problemKeys = []string{"dissimilarity", "initial", "transition", "lambda", "beta"}

// A problemParser fills a problemFile from a JSON object.
type problemParser struct {
	file            problemFile
	dissimilarities tableRules
	probabilities   tableRules
	unknownKeys     []string
}

// readObject reads the whole object. Keys match in any case, and with spaces around them.
func (p *problemParser) readObject(r *jsonReader) error {
	if _, err := r.token(); err != nil { // This is the opening brace.
		return err
	}

	seen := map[string]bool{}
	for r.more() {
		token, err := r.token()
		if err != nil {
			return err
		}
		key := strings.ToLower(textio.Trim(fmt.Sprint(token)))
		if seen[key] {
			return fmt.Errorf("the key %q comes twice", key)
		}

		if slices.Contains(problemKeys, key) {
			seen[key] = true
			err = p.readValue(r, key)
		} else {
			p.unknownKeys = append(p.unknownKeys, fmt.Sprint(token))
			err = skipUnknownKey(r, key)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", textio.Quote(key), err)
		}
	}

	if _, err := r.token(); err != nil { // This is the closing brace.
		return err
	}
	switch {
	case seen["dissimilarity"]:
		return nil
	case len(p.unknownKeys) > 0:
		return fmt.Errorf(`the key "dissimilarity" is missing; these are unknown: %s`, textio.QuoteAll(p.unknownKeys))
	default:
		return errors.New(`the key "dissimilarity" is missing`)
	}
}

// readValue reads the value of one of the problemKeys.
func (p *problemParser) readValue(r *jsonReader, key string) error {
	first, err := r.token()
	if err != nil {
		return err
	}
	if first == nil {
		return nil // A value of null is the same as leaving the key out.
	}

	switch key {
	case "dissimilarity":
		p.file.dissimilarity, err = r.matrix(first, p.dissimilarities)
	case "initial":
		p.file.initial, err = r.vector(first, p.probabilities)
	case "transition":
		p.file.transition, err = r.matrix(first, p.probabilities)
	case "lambda":
		p.file.lambda, err = toWeight(first)
	case "beta":
		p.file.beta, err = toWeight(first)
	}
	return err
}

func toWeight(value any) (*float64, error) {
	weight, err := toNumber(value, nullIsRefused)
	return &weight, err
}

// skipUnknownKey skips the value of a key that is not one of the problemKeys. It returns an error instead if the key
// seems meant to have an effect.
func skipUnknownKey(r *jsonReader, key string) error {
	for _, known := range problemKeys {
		if isMisspelling(key, known) {
			return fmt.Errorf("no such key; is it %q?", known)
		}
	}
	if key == "max_states" || key == "k" {
		return errors.New("a limit on the states is an option, and not a key of the file")
	}
	return r.skipValue()
}

// isMisspelling reports whether key is the known key with a few letters added, lost or changed in one place.
func isMisspelling(key, known string) bool {
	// A third of the letters may differ, but no more than three.
	allowed := min(3, len(known)/3)

	// Strip what the two have in common at each end, to leave the place where they differ.
	for key != "" && known != "" && key[0] == known[0] {
		key = key[1:]
		known = known[1:]
	}
	for key != "" && known != "" && key[len(key)-1] == known[len(known)-1] {
		key = key[:len(key)-1]
		known = known[:len(known)-1]
	}

	// Changing a letter of a very short key makes another word: "meta" is no misspelling of "beta".
	changed := key != "" && known != ""
	if changed && allowed <= 1 {
		return false
	}
	return max(len(key), len(known)) <= allowed
}
