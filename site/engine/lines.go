package engine

import (
	"bytes"
	"encoding/binary"
)

// The layout of the runtime's function table, which has held since Go 1.20.
// The types pcHeader and _func in package runtime define it.
const (
	tableMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	headerFunctionCount = 8
	headerFileTables    = 40 // The index of file names, and after it the names.
	headerValueTables   = 56
	headerFunctions     = 64

	functionStackSizes = 16
	functionFiles      = 20
	functionLines      = 24
	functionDataCount  = 28
	functionFirstFile  = 32
	functionFirstLine  = 36
	functionData       = 44
)

// dropLineNumbers zeroes the file names and line numbers in a program's memory, which the
// linker has no flag for. Only stack traces read them, and those still name each function.
// The tables that the collector and recover need stay as they are, and nothing moves.
//
// A table in any other layout is left alone, at the price of a larger engine.
func dropLineNumbers(memory []byte) {
	if bytes.Count(memory, []byte(tableMagic)) != 1 {
		return
	}
	table := memory[bytes.Index(memory, []byte(tableMagic)):]
	clear(table[word(table, headerFileTables):word(table, headerValueTables)])

	// Functions share equal value tables, so all are cleared and the needed ones put back.
	values := table[word(table, headerValueTables):word(table, headerFunctions)]
	original := bytes.Clone(values)
	clear(values)
	keep := func(offset int) {
		if offset != 0 {
			copy(values[offset:], valueTable(original[offset:]))
		}
	}

	functions := table[word(table, headerFunctions):]
	for i := range word(table, headerFunctionCount) {
		function := functions[word(functions, 8*i+4):]
		keep(word(function, functionStackSizes))
		for j := range word(function, functionDataCount) {
			keep(word(function, functionData+4*j))
		}
		for _, field := range []int{functionFiles, functionLines, functionFirstFile, functionFirstLine} {
			clear(function[field : field+4])
		}
	}
}

func word(data []byte, offset int) int {
	return int(binary.LittleEndian.Uint32(data[offset:]))
}

// valueTable returns the table that starts some data: pairs of numbers, until a later pair would start with zero.
func valueTable(data []byte) []byte {
	end := 0
	for end == 0 || data[end] != 0 {
		for range 2 {
			_, size := binary.Uvarint(data[end:])
			end += size
		}
	}
	return data[:end+1]
}
