//go:build js && wasm

// Command wasm is kgen's engine for browsers. It defines one JavaScript function,
// kgen(operation, request), which takes JSON and returns JSON. Package bridge lists the operations.
package main

import (
	"syscall/js"

	"github.com/kgen-project/kgen/wasm/bridge"
)

func main() {
	js.Global().Set("kgen", js.FuncOf(func(_ js.Value, args []js.Value) any {
		args = append(args, js.Undefined(), js.Undefined())
		return string(bridge.Call(args[0].String(), []byte(args[1].String())))
	}))
	select {}
}
