package modelfile

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/trellis/trellis/chain"
	"github.com/trellis/trellis/crf/internal/tagger"
	"github.com/trellis/trellis/crf/internal/template"
)

var (
	decoderNames = [...]string{tagger.Viterbi: "viterbi", tagger.Posterior: "posterior"}
	schemeNames  = [...]string{chain.NoScheme: "none", chain.BIO: "bio", chain.BIOES: "bioes"}
)

// writeText writes a line for each setting, line of the template, label and weight. Names are quoted, and
// values have all their digits.
func writeText(dst io.Writer, m *Model) error {
	w := bufio.NewWriter(dst)
	fmt.Fprintf(w, "decoder\t%s\n", decoderNames[m.Tagging.Decoder])
	fmt.Fprintf(w, "scheme\t%s\n", schemeNames[m.Tagging.Scheme])
	for line := range strings.Lines(m.Template.String()) {
		fmt.Fprintf(w, "template\t%q\n", strings.TrimSuffix(line, "\n"))
	}
	if m.Template.IsExtended() {
		writeLists(w, m.Template.Source().Lists)
	}
	for _, label := range m.Weights.Labels.Names() {
		fmt.Fprintf(w, "label\t%q\n", label)
	}
	for weight := range m.Weights.All() {
		value := strconv.FormatFloat(weight.Value, 'g', -1, 64)
		fmt.Fprintf(w, "weight\t%s\t%s\n", value, weight.Subject())
	}
	return w.Flush()
}

// writeLists writes a line for each entry of a template's word lists and clusters.
func writeLists(w io.Writer, lists []*template.List) {
	for _, list := range lists {
		entries, values := list.Entries()
		for k, entry := range entries {
			if list.Kind == template.Clusters {
				fmt.Fprintf(w, "cluster\t%q\t%q\t%q\n", list.Path, entry, values[k])
			} else {
				fmt.Fprintf(w, "list\t%q\t%q\n", list.Path, entry)
			}
		}
	}
}
