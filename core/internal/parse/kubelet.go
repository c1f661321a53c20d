package parse

import (
	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// AsKubelet reads one YAML document with the kubelet's own decoder, which shares no code with YAML.
// That decoder keeps no positions, so every value stands at the document's start.
func AsKubelet(span source.Span) (*tree.Node, error) {
	data, err := yaml.YAMLToJSON([]byte(span.Text()))
	if err != nil {
		return nil, fail(span, 0, err.Error())
	}
	doc, err := JSON((&source.File{Text: string(data)}).All())
	if err != nil {
		return nil, fail(span, 0, err.Error())
	}
	placeAt(doc.Root, span.Slice(0, 0))
	return doc.Root, nil
}

func placeAt(node *tree.Node, at source.Span) {
	node.Span = at
	for _, item := range node.Items {
		placeAt(item, at)
	}
	for i := range node.Entries {
		node.Entries[i].KeySpan = at
		placeAt(node.Entries[i].Value, at)
	}
}
