package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/trellis/trellis/internal/textio"
	"github.com/trellis/trellis/maxsum"
	"github.com/trellis/trellis/maxsum/frames"
	"github.com/trellis/trellis/maxsum/input"
)

var (
	videoName = regexp.MustCompile(`(?i)\.(mp4|m4v|mov|mkv|webm|avi|wmv|flv|mpe?g|m2ts|mts|ogv|3gp|gif|y4m)$`)
	// plainPath matches a path that a shell takes as it stands.
	plainPath = regexp.MustCompile(`^[\w./-]+$`)
)

// refuseVideo returns an error that says what to do, if a file has the name of a video.
func refuseVideo(path string) error {
	info, err := os.Stat(path)
	isVideo := err == nil && !info.IsDir() && videoName.MatchString(path)
	if !isVideo {
		return nil
	}
	quoted := path
	if !plainPath.MatchString(path) {
		quoted = "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	const format = "%s is a video, which Trellis does not decode; for its key frames, run: " +
		"mkdir frames && ffmpeg -i %s -vf fps=2,scale=640:-2 -start_number 0 frames/%%05d.jpg && trellis select frames"
	return fmt.Errorf(format, path, quoted)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// findPictures returns the paths of the frames if the input is a folder of pictures, and otherwise nil.
func (cmd *selectCommand) findPictures() ([]string, error) {
	if !isFolder(cmd.Input) {
		return nil, refuseVideo(cmd.Input)
	}
	_, noTables := input.Files(cmd.Input)
	if cmd.KeyFrames.Points && noTables == nil && cmd.KeyFrames.Sheet == "" {
		return nil, nil // With --points, a table in the folder is the input, whatever lies beside it.
	}

	pictures, err := frames.Files(cmd.Input)
	if err == nil && pictures == nil {
		return nil, fmt.Errorf("%s is a folder, and has no .jpg, .jpeg or .png file", cmd.Input)
	}
	return pictures, err
}

// readPictures reads a folder of frames. It refuses one that is too large for the solver's options before it starts.
func (cmd *selectCommand) readPictures(c *console, pictures []string, solverOpts maxsum.Options) (*video, error) {
	if cmd.Transpose || cmd.Ignore != nil {
		return nil, usageErrorf("--transpose and --ignore are for tables, and %s has pictures", cmd.Input)
	}
	opts, err := cmd.KeyFrames.options()
	if err != nil {
		return nil, err
	}
	if err := solverOpts.CheckSize(len(pictures), opts.Candidates(len(pictures))); err != nil {
		return nil, inFile(cmd.Input, err)
	}

	points, err := frames.Read(c.ctx, pictures)
	if err != nil {
		return nil, err
	}
	c.logRead(fmt.Sprintf("%s as %s, in the order of their names", cmd.Input, textio.Count(len(pictures), "picture")))
	return &video{points: points, opts: opts, pictures: pictures}, nil
}

// namesOf returns the names of some frames' files, or nil if the video has no pictures.
func (v *video) namesOf(frames []int) []string {
	if v.pictures == nil {
		return nil
	}
	names := make([]string, len(frames))
	for k, frame := range frames {
		names[k] = filepath.Base(v.pictures[frame])
	}
	return names
}
