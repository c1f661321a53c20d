// Package bridge gives the core's functions a JSON interface. It decides nothing:
// each operation decodes its request, calls the core and encodes the answer.
package bridge

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/kgen-project/kgen/core"
)

// Call answers one request. A failure is {"error": {"problem", "wayOut", "choices"}}.
// The answer to generate, check, explain and migrate is what the CLI prints with --format json.
func Call(operation string, request []byte) []byte {
	answer, err := run(operation, request)
	if err == nil {
		var encoded []byte
		if encoded, err = encode(answer); err == nil {
			return encoded
		}
	}
	refusal, ok := errors.AsType[*core.ChoiceError](err)
	if !ok {
		refusal = &core.ChoiceError{Problem: err.Error()}
	}
	encoded, _ := json.Marshal(map[string]any{"error": refusal}) // Strings always encode.
	return encoded
}

func run(operation string, request []byte) (any, error) {
	switch operation {
	case "generate":
		return decodeFor(request, core.Generate)
	case "check":
		return decodeFor(request, onNode(core.Check))
	case "explain":
		return decodeFor(request, onNode(core.Explain))
	case "migrate":
		return decodeFor(request, onNode(core.Migrate))
	case "apply":
		return decodeFor(request, onNode(core.Apply))
	case "compareReservations":
		return decodeFor(request, core.CompareReservations)
	case "containerSwap":
		return decodeFor(request, core.ContainerSwap)
	case "describe":
		return decodeFor(request, func(choices core.Choices) (any, error) {
			return map[string]any{"link": choices.Link(), "infos": core.DescribeChoices(choices)}, nil
		})
	case "parseLink":
		return decodeFor(request, func(link string) (any, error) {
			choices, problems := core.ParseLink(link)
			return map[string]any{"choices": choices, "problems": problems}, nil
		})
	case "readChoices":
		return decodeFor(request, onCluster(readChoices))
	case "previewMember":
		return decodeFor(request, onCluster(previewMember))
	case "archiveMember":
		return decodeFor(request, onCluster(archiveMember))
	case "editChoices":
		return decodeFor(request, editChoices)
	case "addPool":
		return decodeFor(request, addPool)
	case "writeChoices":
		return decodeFor(request, core.Choices.YAML)
	case "text":
		return decodeFor(request, func(input core.Input) (any, error) { return input.Text(), nil })
	case "mask":
		return decodeFor(request, func(texts []string) (any, error) {
			for i, text := range texts {
				texts[i] = core.Mask(text)
			}
			return texts, nil
		})
	case "archive":
		return decodeFor(request, func(files []core.File) (any, error) { return core.Archive(files, false), nil })
	case "shellSnippet":
		return decodeFor(request, func(files []core.File) (any, error) { return core.ShellSnippet(files), nil })
	}
	return nil, fmt.Errorf("the engine has no operation %q", operation)
}

func decodeFor[Request, Answer any](request []byte, answer func(Request) (Answer, error)) (any, error) {
	var decoded Request
	if err := json.Unmarshal(request, &decoded); err != nil {
		return nil, fmt.Errorf("the request cannot be read: %w", err)
	}
	return answer(decoded)
}

func encode(answer any) ([]byte, error) {
	if result, ok := answer.(*core.Result); ok {
		return result.JSON()
	}
	return json.Marshal(answer)
}
