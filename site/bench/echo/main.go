//go:build js && wasm

// Command echo is the yardstick for the engine's load time: the least that a Go
// WebAssembly program with the same interface can do.
package main

import (
	"encoding/json"
	"syscall/js"
)

func main() {
	js.Global().Set("kgen", js.FuncOf(func(_ js.Value, args []js.Value) any {
		var value any
		if err := json.Unmarshal([]byte(args[1].String()), &value); err != nil {
			panic(err)
		}
		answer, err := json.Marshal(value)
		if err != nil {
			panic(err)
		}
		return string(answer)
	}))
	select {}
}
