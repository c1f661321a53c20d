package engine

import (
	"encoding/binary"
	"slices"
)

// Gzip finds a repetition only within 32 KB. Many functions differ in little but their operands,
// such as the copies of a generic one, and stand far apart.

// groupTwins moves each function next to the first with the same run of branches and calls. Go calls through a table, whose order stays.
// It leaves a module alone unless it can read every place that names a function.
func groupTwins(sections map[int][]byte, bodies [][]byte) [][]byte {
	order, ok := twinOrder(bodies)
	if !ok || sections[startSection] != nil {
		return bodies
	}
	// Imported functions come first among the numbers, and keep theirs.
	imported, ok := countImports(sections[importSection])
	places := make([]int, len(order))
	for place, old := range order {
		places[old] = place
	}
	renumber := func(old int) int {
		if old < imported || old-imported >= len(places) {
			return old
		}
		return imported + places[old-imported]
	}
	types, hasTypes := reorderTypes(sections[functionSection], order)
	exports, hasExports := renumberExports(sections[exportSection], renumber)
	table, hasTable := renumberTable(sections[elementSection], renumber)
	if !ok || !hasTypes || !hasExports || !hasTable {
		return bodies
	}
	sections[functionSection], sections[exportSection], sections[elementSection] = types, exports, table
	grouped := make([][]byte, len(order))
	for place, old := range order {
		grouped[place] = rewrite(bodies[old], func(code []instruction) []instruction {
			for at, in := range code {
				if in.op == opCall {
					code[at] = indexed(opCall, renumber(in.operand))
				}
			}
			return code
		})
	}
	return grouped
}

// twinOrder returns the bodies' present places, in their new order.
func twinOrder(bodies [][]byte) ([]int, bool) {
	var groups [][]int
	groupOf := map[string]int{}
	for place, body := range bodies {
		f, ok := readFunction(body)
		if !ok {
			return nil, false
		}
		var outline []byte
		for _, in := range f.code {
			if in.op >= opIf && in.op <= opCall && in.op != opEnd {
				outline = append(outline, in.op)
			}
		}
		group, found := groupOf[string(outline)]
		if !found {
			group, groups = len(groups), append(groups, nil)
			groupOf[string(outline)] = group
		}
		groups[group] = append(groups[group], place)
	}
	return slices.Concat(groups...), true
}

const functionKind = 0

// countImports reports false if anything but functions is imported.
func countImports(section []byte) (int, bool) {
	in := reader{rest: section}
	count := in.unsigned()
	for at := 0; at < count && !in.failed; at++ {
		in.bytes(in.unsigned())
		in.bytes(in.unsigned())
		in.expect(functionKind)
		in.unsigned()
	}
	return count, in.isDone()
}

func reorderTypes(section []byte, order []int) ([]byte, bool) {
	in := reader{rest: section}
	types := in.list()
	if !in.isDone() || len(types) != len(order) {
		return nil, false
	}
	return appendList(nil, order, func(old int) int { return types[old] }), true
}

func renumberExports(section []byte, renumber func(int) int) ([]byte, bool) {
	in := reader{rest: section}
	count := in.unsigned()
	out := binary.AppendUvarint(nil, uint64(count))
	for ; count > 0 && !in.failed; count-- {
		name, kind, index := in.bytes(in.unsigned()), in.byte(), in.unsigned()
		if kind == functionKind {
			index = renumber(index)
		}
		out = binary.AppendUvarint(append(appendSized(out, name), kind), uint64(index))
	}
	return out, in.isDone()
}

// renumberTable takes one list of functions, at a constant place in the table.
func renumberTable(section []byte, renumber func(int) int) ([]byte, bool) {
	in := reader{rest: section}
	in.expect(1, 0, opI32Const)
	in.signed()
	in.expect(opEnd)
	head := slices.Clone(section[:len(section)-len(in.rest)])
	return appendList(head, in.list(), renumber), in.isDone()
}

func appendList(out []byte, items []int, convert func(int) int) []byte {
	out = binary.AppendUvarint(out, uint64(len(items)))
	for _, item := range items {
		out = binary.AppendUvarint(out, uint64(convert(item)))
	}
	return out
}
