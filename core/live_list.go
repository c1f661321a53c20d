package core

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/plan"
)

// ReadNodes reads a list of Nodes in JSON, as "kubectl get nodes -o json" prints it. It holds one Node's text at a time.
// A runtime, a version or a size that no choice can spell is left unknown.
func ReadNodes(list io.Reader) ([]LiveNode, error) {
	decoder := json.NewDecoder(list)
	nodes, err := decodeNodeList(decoder)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, fmt.Errorf("not a list of Nodes in JSON: after %d bytes: %w", decoder.InputOffset(), err)
	}
	return nodes, nil
}

func decodeNodeList(decoder *json.Decoder) (nodes []LiveNode, err error) {
	if err := expectDelimiter(decoder, '{'); err != nil {
		return nil, err
	}
	for decoder.More() {
		key, err := decoder.Token()
		switch {
		case err != nil:
		case key == "items":
			nodes, err = decodeNodeItems(decoder)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return nil, err
		}
	}
	if err = expectDelimiter(decoder, '}'); err == nil && nodes == nil {
		err = errors.New("it has no items")
	}
	return nodes, err
}

func decodeNodeItems(decoder *json.Decoder) ([]LiveNode, error) {
	if err := expectDelimiter(decoder, '['); err != nil {
		return nil, err
	}
	nodes := []LiveNode{}
	for decoder.More() {
		var object nodeObject
		if err := decoder.Decode(&object); err != nil {
			return nil, err
		}
		// The API server leaves the kind out of a list's items.
		if object.Kind != "" && object.Kind != "Node" || object.Metadata.Name == "" {
			return nil, fmt.Errorf("item %d is not a Node with a name", len(nodes)+1)
		}
		nodes = append(nodes, object.live())
	}
	return nodes, expectDelimiter(decoder, ']')
}

func expectDelimiter(decoder *json.Decoder, want json.Delim) error {
	token, err := decoder.Token()
	if err == nil && token != want {
		return fmt.Errorf("expected %s", want)
	}
	return err
}

// A nodeObject is the part of a Node that kgen uses.
type nodeObject struct {
	Kind     string
	Metadata struct {
		Name   string
		Labels map[string]string
	}
	Spec struct {
		Taints []struct{ Key, Value, Effect string }
	}
	Status struct {
		Capacity  struct{ CPU, Memory string }
		Addresses []struct{ Type, Address string }
		NodeInfo  struct{ KubeletVersion, ContainerRuntimeVersion, OperatingSystem string }
	}
}

func (o nodeObject) live() LiveNode {
	info, labels := o.Status.NodeInfo, o.Metadata.Labels
	n := LiveNode{
		Name: o.Metadata.Name, Kubernetes: spelt("kubernetes", info.KubeletVersion), OperatingSystem: info.OperatingSystem, Role: string(choice.Worker),
		CPUs: spelt("cpus", o.Status.Capacity.CPU), Memory: spelt("memory", o.Status.Capacity.Memory),
	}
	if n.Kubernetes == "" {
		n.Kubernetes = info.KubeletVersion
	}
	runtime, version, _ := strings.Cut(info.ContainerRuntimeVersion, "://")
	if n.Runtime = spelt("runtime", runtime); n.Runtime != "" {
		n.RuntimeVersion = spelt("runtime-version", version)
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		n.Labels = append(n.Labels, key+"="+labels[key])
		if key == "node-role.kubernetes.io/control-plane" || key == "node-role.kubernetes.io/master" {
			n.Role = string(choice.ControlPlane)
		}
	}
	for _, taint := range o.Spec.Taints {
		n.Taints = append(n.Taints, strings.TrimSuffix(taint.Key+"="+taint.Value, "=")+":"+taint.Effect)
	}
	for _, address := range o.Status.Addresses {
		if address.Type == "InternalIP" {
			n.Addresses = append(n.Addresses, address.Address)
		}
	}
	return n
}

// spelt returns a text in a choice's standard spelling, or "" if the choice cannot have it.
func spelt(name, text string) string {
	if standard, wayOut := plan.Table().Find(name).Standard(text); wayOut == "" {
		return standard
	}
	return ""
}
