package bridge

import (
	"path"
	"slices"
	"testing/fstest"

	"github.com/kgen-project/kgen/core"
)

// A nodeRequest is a core.Request in JSON. An input's content is base64, so that any encoding arrives intact.
type nodeRequest struct {
	Choices core.Choices `json:"choices"`
	Inputs  []core.Input `json:"inputs"`
	// Root says that the inputs are a folder's files, and their names its paths. It may be a node's file system.
	Root bool     `json:"root"`
	Fix  []string `json:"fix"`
}

func onNode(answer func(core.Request) (*core.Result, error)) func(nodeRequest) (*core.Result, error) {
	return func(r nodeRequest) (*core.Result, error) {
		request := core.Request{Choices: r.Choices, Inputs: r.Inputs, Fix: r.Fix}
		if r.Root {
			// The standard library's one file system in memory. It does not link package testing.
			root := fstest.MapFS{}
			for _, input := range r.Inputs {
				root[path.Clean("/" + input.Name)[1:]] = &fstest.MapFile{Data: input.Content, Mode: 0o644}
			}
			request.Inputs = slices.DeleteFunc(r.Inputs, func(input core.Input) bool { return !core.IsConfigName(input.Name) })
			if core.IsNodeRoot(root) || len(request.Inputs) == 0 {
				request.Root, request.Inputs = root, nil
			}
		}
		return answer(request)
	}
}
