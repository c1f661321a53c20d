package bridge

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/kgen-project/kgen/core"
	"github.com/kgen-project/kgen/internal/skip"
)

// A nodeRequest is a core.Request in JSON. An input's content is base64, so that any encoding arrives intact.
type nodeRequest struct {
	Choices core.Choices `json:"choices"`
	Inputs  []core.Input `json:"inputs"`
	// Root says that the inputs are a folder's files, and their names its paths. It may be a node's file system.
	Root bool     `json:"root"`
	Fix  []string `json:"fix"`
	// Added names the inputs that were given beside the folder.
	Added []string `json:"added"`
}

func onNode(answer func(core.Request) (*core.Result, error)) func(nodeRequest) (*core.Result, error) {
	return func(r nodeRequest) (*core.Result, error) {
		request := core.Request{Inputs: r.Inputs}
		if r.Root {
			request = r.ofFolder()
		}
		request.Choices, request.Fix = r.Choices, r.Fix
		return answer(request)
	}
}

// ofFolder sorts a folder's files. Whatever is at its top, or in no node's file system, is read or named as skipped.
func (r nodeRequest) ofFolder() core.Request {
	// The standard library's one file system in memory. It does not link package testing.
	root := fstest.MapFS{}
	for _, input := range r.Inputs {
		root[path.Clean("/" + input.Name)[1:]] = &fstest.MapFile{Data: input.Content, Mode: 0o644}
	}
	var request core.Request
	isRoot := core.IsNodeRoot(root)
	for _, input := range r.Inputs {
		isWanted := core.IsConfigName(input.Name) || slices.Contains(r.Added, input.Name)
		switch {
		case isRoot && strings.Contains(strings.TrimPrefix(input.Name, "/"), "/"):
		case !core.IsSecretName(path.Base(input.Name)) && input.IsLog():
			log, _ := core.ReadLog(input.Name, bytes.NewReader(input.Content)) // Bytes cannot fail to be read.
			request.Logs = append(request.Logs, log)
		case !isRoot && isWanted:
			request.Inputs = append(request.Inputs, input)
		case isWanted:
			request.Skipped = append(request.Skipped, core.Skipped{Name: input.Name, Reason: skip.AtTopOfRoot})
		case !isRoot && !core.IsAsideName(input.Name):
			request.Skipped = append(request.Skipped, core.Skipped{Name: input.Name, Reason: skip.UnusualName})
		}
	}
	if isRoot || len(request.Inputs)+len(request.Logs) == 0 {
		request.Root = root
	}
	return request
}
