package engine

import "slices"

// Go's compiler gives a function one loop, which starts with a table of jumps:
//
//	loop  block block block  local.get 0  br_table ...  end PART  end PART  end PART  end
//
// Every jump sets local 0 and restarts the loop, even one that goes forward and could leave a block instead.
// Browsers take each for a turn of a hot loop, and so compile hundreds of functions again while the page waits.

// shortenJumps makes forward jumps direct. It leaves a function of any other shape as it is.
func shortenJumps(code []instruction) []instruction {
	j := jumper{code: make([]instruction, 0, len(code))}
	for _, in := range code {
		if !j.add(in) {
			return code
		}
	}
	if j.table == nil {
		return code
	}
	return returnInPlace(j.code)
}

// A jumper copies a function's instructions. It knows a block by the number of its first instruction.
type jumper struct {
	code []instruction
	// open holds the blocks around the present instruction, the innermost last.
	open []int
	loop int
	// table holds the block that the loop's br_table leaves for each value of local 0.
	table []int
}

// add copies one instruction. It reports false if the function relies on local 0 for more than the next jump.
func (j *jumper) add(in instruction) bool {
	switch in.op {
	case opBlock, opLoop, opIf:
		j.open = append(j.open, len(j.code))
	case opEnd:
		j.open = j.open[:max(len(j.open)-1, 0)]
		if last := j.last(2); last != nil && last[0].op == opIf && last[0].operand == noResult && last[1].op == opBr && last[1].operand > 0 {
			j.replaceLast(2, indexed(opBrIf, last[1].operand-1))
			return true
		}
	case opLocalGet:
		if in.operand == 0 && !j.mayReadLocal() {
			return false
		}
	case opBrTable:
		if !j.readTable(in.labels) {
			return false
		}
	case opBr, opBrIf:
		if j.table != nil && j.target(in.operand) == j.loop {
			return j.jump(in)
		}
	}
	j.code = append(j.code, in)
	return true
}

// mayReadLocal reports whether local 0 is as it would be without shortened jumps: there are none yet,
// or it has just been set, as for a call through a pointer.
func (j *jumper) mayReadLocal() bool {
	last := j.last(2)
	return j.table == nil || last != nil && last[0].op == opLocalSet && last[0].operand == 0 && last[1].op == opI32Const
}

// readTable takes note of the table at the start of the loop, and reports false for any other.
func (j *jumper) readTable(labels []int) bool {
	at := len(j.code) - 1
	if j.table != nil || at < 0 || j.code[at].op != opLocalGet || j.code[at].operand != 0 {
		return false
	}
	for at--; at >= 0 && j.code[at].op == opBlock; {
		at--
	}
	if at < 0 || j.code[at].op != opLoop {
		return false
	}
	j.loop = at
	for _, label := range labels {
		j.table = append(j.table, j.target(label))
	}
	return slices.Min(j.table) > j.loop
}

// jump copies a branch to the loop, or else leaves the block that the table would.
func (j *jumper) jump(in instruction) bool {
	last := j.last(2)
	if in.op != opBr || last == nil || last[0].op != opI32Const || last[0].operand < 0 || last[1].op != opLocalSet || last[1].operand != 0 {
		return false
	}
	if at := slices.Index(j.open, j.table[min(last[0].operand, len(j.table)-1)]); at >= 0 {
		j.replaceLast(2, indexed(opBr, len(j.open)-1-at))
	} else {
		j.code = append(j.code, in)
	}
	return true
}

// target returns the block that a label names, or -1 for the function itself.
func (j *jumper) target(label int) int {
	if label >= len(j.open) {
		return -1
	}
	return j.open[len(j.open)-1-label]
}

func (j *jumper) last(count int) []instruction {
	if len(j.code) < count {
		return nil
	}
	return j.code[len(j.code)-count:]
}

func (j *jumper) replaceLast(count int, with instruction) {
	j.code = append(j.code[:len(j.code)-count], with)
}
