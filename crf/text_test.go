package crf_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/trellis/trellis/crf"
)

func tokensOf(seq crf.Sequence) []string {
	var tokens []string
	for _, item := range seq.Items {
		tokens = append(tokens, item.Columns[0])
	}
	return tokens
}

func TestRawTextIsSplit(t *testing.T) {
	for _, c := range []struct {
		split      func(string) crf.Sequence
		text, want string
	}{
		{crf.Words, " Zoë didn't pay 3.50\u00a0€,\te-mail!\r\n", "Zoë|didn't|pay|3.50|€|,|e|-|mail|!"},
		{crf.Words, "\ufeff東京 タワー \u200b", "東|京|タワー"},
		{crf.Words, "Oslo\u202f! Lima\u200f,", "Oslo|!|Lima|,"},
		{crf.Words, " \n", ""},
		{crf.Characters, "e\u0301t 👩‍🔬🇳🇴", "e\u0301|t|👩‍🔬|🇳🇴"},
	} {
		if got := strings.Join(tokensOf(c.split(c.text)), "|"); got != c.want {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
		}
	}
}

func TestASpanOfRawTextHasItsBytes(t *testing.T) {
	got, err := echoModel(t, "O", "B_é", "I_é").Spans(crf.Words("Ærø:  B_é \t I_é."))
	must(t, err)
	want := []crf.Span{{Type: "é", Start: 2, End: 4, Text: "B_é \t I_é", ByteStart: 8, ByteEnd: 19}}
	for k := range got {
		got[k].Probability = 0
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

// The tokens must lie at their offsets, and nothing that can be seen may lie between them.
func FuzzText(f *testing.F) {
	f.Add("Ada left  Oslo.\xff\xc3 \u0301é\xe2\x82")
	f.Fuzz(func(t *testing.T, text string) {
		isSeen := func(r rune) bool { return !unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf) }
		for _, seq := range []crf.Sequence{crf.Words(text), crf.Characters(text)} {
			end := 0
			for k, token := range tokensOf(seq) {
				bytes := seq.Offsets[k]
				if text[bytes[0]:bytes[1]] != token || strings.ContainsFunc(text[end:bytes[0]], isSeen) {
					t.Fatalf("%q is at %v, after %d", token, bytes, end)
				}
				end = bytes[1]
			}
			if strings.ContainsFunc(text[end:], isSeen) {
				t.Errorf("%q is lost", text[end:])
			}
		}
	})
}
