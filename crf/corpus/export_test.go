package corpus

// SetLimit lowers the limit on one sequence, so that a test can reach it quickly.
func (r *Reader) SetLimit(lines, bytes int) { r.limit = sequenceSize{lines: lines, bytes: bytes} }

// SetPartBytes sets the size at which a part takes no more sequences.
func (r *Reader) SetPartBytes(bytes int) { r.partBytes = bytes }
