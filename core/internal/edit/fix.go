package edit

// A Fix is the edits that put one finding right.
type Fix struct {
	// Summary says what the edits do, in the imperative: "Remove --network-plugin".
	Summary string
	Ops     []Op
	// ChangesBehaviour is true if a node that works would work differently afterwards.
	ChangesBehaviour bool
}

// NewFix returns a fix, or nil if there are no ops.
func NewFix(summary string, ops ...Op) *Fix {
	if len(ops) == 0 {
		return nil
	}
	return &Fix{Summary: summary, Ops: ops}
}

// Risky marks the fix, which may be nil, as one that changes behaviour, and returns it.
func (f *Fix) Risky() *Fix {
	if f != nil {
		f.ChangesBehaviour = true
	}
	return f
}
