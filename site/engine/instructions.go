package engine

import "encoding/binary"

// The opcodes that shrinking looks at.
const (
	opBlock      = 0x02
	opLoop       = 0x03
	opIf         = 0x04
	opEnd        = 0x0b
	opBr         = 0x0c
	opBrIf       = 0x0d
	opBrTable    = 0x0e
	opReturn     = 0x0f
	opCall       = 0x10
	opLocalGet   = 0x20
	opLocalSet   = 0x21
	opLocalTee   = 0x22
	opGlobalGet  = 0x23
	opFirstLoad  = 0x28
	opFirstStore = 0x36
	opLastStore  = 0x3e
	opI32Const   = 0x41
	opI64Const   = 0x42
	opI32IsZero  = 0x45
	opI64IsZero  = 0x50
	opI64Add     = 0x7c
	opWrap       = 0xa7
	opExtend     = 0xad

	// noResult is the type of a block that leaves nothing on the stack.
	noResult = 0x40
)

// An instruction is an opcode with its operands.
type instruction struct {
	op byte
	// operand is the first one, where that is a block's type, a label, a local, a function or a small constant that is not negative.
	// Of a load or a store it is the offset.
	operand int
	// labels are those of a br_table, with the default last.
	labels  []int
	encoded []byte
}

// instruction reads one of the instructions that Go's compiler writes. Any other makes the reader fail.
func (r *reader) instruction() instruction {
	start := r.rest
	in := instruction{op: r.byte()}
	switch op := in.op; {
	case op == opBlock, op == opLoop, op == opIf:
		in.operand = int(r.byte())
	case op == opBr, op == opBrIf, op == opCall, op >= opLocalGet && op <= opLocalTee:
		in.operand = r.unsigned()
	case op == opBrTable:
		in.labels = append(r.list(), r.unsigned())
	case op == opI32Const, op == opI64Const:
		in.operand = r.signed()
	case op == 0x43: // f32.const
		r.bytes(4)
	case op == 0x44: // f64.const
		r.bytes(8)
	case op == opGlobalGet, op == 0x24, op == 0x3f, op == 0x40: // Globals, the memory's size
		r.unsigned()
	case op == 0x11, op >= opFirstLoad && op <= opLastStore: // call_indirect, loads, stores
		r.unsigned()
		in.operand = r.unsigned()
	case op == 0xfc: // Conversions, and then memory.copy and memory.fill with the memories that they name.
		kind := r.unsigned()
		r.bytes(map[int]int{10: 2, 11: 1}[kind])
		r.failed = r.failed || kind > 7 && kind != 10 && kind != 11
	case op <= 0x01, op == 0x05, op == opEnd, op == opReturn, op == 0x1a, op == 0x1b, op >= 0x45 && op <= 0xc4:
	default:
		r.failed = true
	}
	in.encoded = start[:len(start)-len(r.rest)]
	return in
}

// indexed returns an instruction that names a label or a function.
func indexed(op byte, index int) instruction {
	return instruction{op: op, operand: index, encoded: binary.AppendUvarint([]byte{op}, uint64(index))}
}
