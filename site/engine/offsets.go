package engine

import (
	"encoding/binary"
	"slices"
)

// Go's compiler reaches most of the stack by adding in 64 bits:
//
//	ADDRESS  i64.extend_i32_u  i64.const N  i64.add  i32.wrap_i64  VALUE  store offset=M
//
// A load or a store can add by itself, as in "ADDRESS  VALUE  store offset=N+M". The two differ only past 4 GiB, where there is no memory.

// foldOffsets moves each such sum into its load or store.
func foldOffsets(code []instruction) []instruction {
	out := code[:0]
	for _, in := range code {
		if in.op >= opFirstLoad && in.op <= opLastStore {
			end := len(out)
			if in.op >= opFirstStore {
				end = startOfValue(out)
			}
			if sum := out[max(end-4, 0):end]; isSum(sum) {
				in.operand += sum[1].operand
				in.encoded = binary.AppendUvarint(slices.Clone(in.encoded[:2]), uint64(in.operand)) // After the alignment.
				out = slices.Delete(out, end-4, end)
			}
		}
		out = append(out, in)
	}
	return out
}

func isSum(code []instruction) bool {
	return len(code) == 4 && code[0].op == opExtend && code[1].op == opI64Const && code[1].operand >= 0 && code[2].op == opI64Add && code[3].op == opWrap
}

// startOfValue returns where the code for the value on top of the stack starts, or 0 unless that is plain arithmetic.
func startOfValue(code []instruction) int {
	wanted := 1
	for at, in := range slices.Backward(code) {
		switch op := in.op; {
		case op == opLocalGet, op == opGlobalGet, op == opI32Const, op == opI64Const:
			if wanted--; wanted == 0 {
				return at
			}
		case op >= opFirstLoad && op < opFirstStore, op == opLocalTee, op == opI32IsZero, op == opI64IsZero, op == opWrap, op == opExtend:
			// One value in, one out.
		case op > opI64IsZero && op <= 0x5a, op >= opI64Add && op <= 0x8a: // Comparisons and arithmetic of two i64.
			wanted++
		default:
			return 0
		}
	}
	return 0
}
