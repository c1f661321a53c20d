package engine

// opposites pairs the comparisons of i64: eq and ne, then lt and ge, then gt and le, each signed and unsigned.
var opposites = map[byte]byte{0x51: 0x52, 0x52: 0x51, 0x53: 0x59, 0x59: 0x53, 0x54: 0x5a, 0x5a: 0x54, 0x55: 0x57, 0x57: 0x55, 0x56: 0x58, 0x58: 0x56}

// joinPairs replaces two instructions with one that does the same, or with none.
func joinPairs(code []instruction) []instruction {
	out := code[:0]
	for _, in := range code {
		if len(out) == 0 {
			out = append(out, in)
			continue
		}
		switch last := &out[len(out)-1]; {
		case in.op == opI32IsZero && opposites[last.op] != 0:
			*last = bare(opposites[last.op])
		case in.op == opI64IsZero && last.op == opExtend:
			*last = bare(opI32IsZero)
		case in.op == opWrap && last.op == opExtend, in.op == opLocalSet && last.op == opLocalGet && in.operand == last.operand:
			out = out[:len(out)-1]
		default:
			out = append(out, in)
		}
	}
	return out
}

func bare(op byte) instruction { return instruction{op: op, encoded: []byte{op}} }
