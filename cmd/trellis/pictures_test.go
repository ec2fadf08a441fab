package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
)

// writeFilm writes the folder film. Its twelve grey frames are dark, mid, light and dark again, three of each.
func writeFilm(t *testing.T) {
	testkit.Must(t, os.Mkdir("film", 0o755))
	for k, grey := range []byte{0, 2, 4, 120, 122, 124, 240, 242, 244, 0, 2, 4} {
		picture := image.NewGray(image.Rect(0, 0, 8, 6))
		copy(picture.Pix, bytes.Repeat([]byte{grey}, len(picture.Pix)))
		var file bytes.Buffer
		testkit.Must(t, png.Encode(&file, picture))
		writeFiles(t, map[string]string{fmt.Sprintf("film/$a&%d.png", k): file.String()})
	}
}

func TestKeyFramesOfAFolder(t *testing.T) {
	testkit.Slow(t)
	inFolder(t)
	writeFilm(t)
	writeFiles(t, map[string]string{"it's.MP4": "\x00", "film.mov": "\x00"})
	runSteps(t,
		succeeds("select film --contiguous --states 4 --sheet s.svg --json",
			`"states":[1,4,7,10]`, `"files":["$a&1.png","$a&4.png","$a&7.png","$a&10.png"]`),
		succeeds("select film --states 3 --sheet s.png", "3-5", "$a&4.png"),
		succeeds("select film --points --sheet s.jpg"),

		fails("select folder", "has no .jpg"),
		fails("select it's.MP4", `ffmpeg -i 'it'\''s.MP4' -vf fps=2`),
		fails("summarize film", "trellis select chooses"),
		fails("summarize frames.csv --train film.mov", "ffmpeg -i film.mov"),

		isMisuse("select problem.json --sheet s.png", "needs a folder"),
		isMisuse("select problem.json --contiguous", "--points"),
		isMisuse("select film --sheet s.gif", ".png, .jpg or .svg"),
		isMisuse("select film --sheet film/s.png", "among the frames"),
		isMisuse("select film --contiguous --solver messages"),
		isMisuse("select film --transpose"),
	)
	if text := textOfSVG(t, "s.svg"); !strings.HasPrefix(text, "$a&1.png|for frames 0-2|$a&4.png|for frames 3-5|") {
		t.Errorf("the sheet's text is %s", text)
	}

	// The first row of the sheet has the dark key frame and the mid one.
	sheet, err := png.Decode(strings.NewReader(contents(t, "s.png")))
	testkit.Must(t, err)
	for x, want := range map[int]uint32{100: 2, 500: 122} {
		if red, _, _, _ := sheet.At(x, 100).RGBA(); red>>8 != want {
			t.Errorf("at x = %d the sheet has the grey %d, want %d", x, red>>8, want)
		}
	}

	writeFiles(t, map[string]string{"film/cut.jpg": "\xff\xd8", "film/table.csv": "x\n1\n2\n"})
	runSteps(t,
		fails("select film", "cut.jpg: it cannot be read"),
		succeeds("select film --points", "for 2 steps"),
	)
}
