package input

import (
	"io"

	"github.com/trellis/trellis/internal/textio"
)

// A Group holds recordings of one task. Steps[k] lists the steps of the recording named Recordings[k].
type Group struct {
	Name       string
	Recordings []string
	Steps      [][]string
}

// ReadSteps reads CSV that has the columns recording and step, with a row for each step in order. An empty step is
// skipped. groupBy names a column that divides the recordings into groups. If groupBy is empty, there is one group.
func ReadSteps(r io.Reader, name, groupBy string, opts Options) ([]Group, error) {
	t, err := openTable(r, name, opts, recordingColumn, stepColumn)
	if err != nil {
		return nil, err
	}
	for _, column := range []string{recordingColumn, stepColumn, groupBy} {
		if column != "" && t.column(column) < 0 {
			return nil, t.errorf(t.header, "the header has no column %s", textio.Quote(column))
		}
	}

	c := stepCollector{
		table:       t,
		recordingAt: t.column(recordingColumn),
		stepAt:      t.column(stepColumn),
		groupAt:     -1,
		groupIndex:  map[string]int{},
		lists:       map[recordingKey]*pile[string]{},
		steps:       interner{},
	}
	if groupBy != "" {
		c.groupAt = t.column(groupBy)
	}
	if err := t.eachRow(c.addStep); err != nil {
		return nil, err
	}
	t.describe(c.recordingAt, c.stepAt, c.groupAt)
	return c.finish(), nil
}

// A recordingKey identifies a recording. Recordings in different groups may have the same name.
type recordingKey struct {
	group     string
	recording string
}

// A stepCollector sorts the rows of a table into groups and recordings.
type stepCollector struct {
	table *table

	// These are indices of columns. groupAt is −1 if there is only one group.
	recordingAt int
	stepAt      int
	groupAt     int

	groups     []Group // Their Steps are filled in by finish.
	groupIndex map[string]int
	lists      map[recordingKey]*pile[string]
	steps      interner
}

// addStep adds a row's step to the list of the row's recording.
func (c *stepCollector) addStep(r row) error {
	key := recordingKey{recording: r.cells[c.recordingAt]}
	grouped := c.groupAt >= 0
	if grouped {
		key.group = r.cells[c.groupAt]
	}
	if key.recording == "" || grouped && key.group == "" {
		return c.table.errorf(r, "the recording, or its group, has no name")
	}

	c.table.warnOfLineBreak(r, c.stepAt)

	list := c.lists[key]
	if list == nil {
		list = c.startRecording(key)
	}
	if step := r.cells[c.stepAt]; step != "" {
		list.add(c.steps.intern(step))
	}
	return c.table.checkGrowth(r, list.len(), 1)
}

// startRecording adds a recording to its group, which may be new too, and returns the recording's empty list of steps.
func (c *stepCollector) startRecording(key recordingKey) *pile[string] {
	index, seen := c.groupIndex[key.group]
	if !seen {
		index = len(c.groups)
		c.groupIndex[key.group] = index
		c.groups = append(c.groups, Group{Name: key.group})
	}
	group := &c.groups[index]
	group.Recordings = append(group.Recordings, key.recording)

	list := new(pile[string])
	c.lists[key] = list
	return list
}

// finish returns the groups with their steps.
func (c *stepCollector) finish() []Group {
	for k := range c.groups {
		group := &c.groups[k]
		for _, recording := range group.Recordings {
			list := c.lists[recordingKey{group: group.Name, recording: recording}]
			group.Steps = append(group.Steps, list.take())
		}
	}
	return c.groups
}
