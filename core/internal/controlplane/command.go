// Package controlplane reads the command lines of the API server, the controller manager and the scheduler,
// from kubeadm's extraArgs and from static pods.
package controlplane

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// A Command is the arguments that one place gives to one program.
type Command struct {
	Program catalog.Component
	Doc     *tree.Doc
	Words   []Word
	// IsManifest is true for a static pod, and false for extraArgs.
	IsManifest bool
	// Version is a manifest's image tag, and Runs the release that it names. Either may be missing.
	Version *tree.Node
	Runs    catalog.Release
	// IsOpaque is true for a manifest that starts the program in a way that hides its arguments, as through a shell.
	IsOpaque bool
}

// A Word is one argument as the program gets it.
type Word struct {
	Text string
	Span source.Span
	// Keys lead from the document's root to the entry or item that it comes from.
	Keys []string
}

// FromKubeadm returns a command for each program that the document has extraArgs for.
func FromKubeadm(doc *kubeadm.Doc) (commands []*Command) {
	if doc.Kind != kubeadm.Cluster && doc.Kind != kubeadm.Master {
		return nil
	}
	for i, section := range [...]string{"apiServer", "controllerManager", "scheduler"} {
		keys := doc.Path(section, "extraArgs")
		if doc.Root.Get(keys...) == nil && doc.API < catalog.V1Beta1 {
			keys = doc.Path(section + "ExtraArgs")
		}
		var words []Word
		add := func(key, name string, value *tree.Node, span source.Span) {
			// kubeadm refuses any other value, and its own rules say so.
			if name != "" && (value == nil || value.Kind != tree.Map && value.Kind != tree.List) {
				words = append(words, Word{"--" + name + "=" + scalarText(value), span, append(slices.Clip(keys), key)})
			}
		}
		entries := doc.Root.EntriesAt(keys...)
		last := map[string]int{}
		for at, entry := range entries {
			last[entry.Key] = at
		}
		for at, entry := range entries {
			if last[entry.Key] == at {
				add(entry.Key, entry.Key, entry.Value, entry.KeySpan.Through(entry.Value.Span))
			}
		}
		for at, item := range doc.Root.ItemsAt(keys...) {
			add(strconv.Itoa(at), item.Get("name").Text(), item.Get("value"), item.Span)
		}
		if words != nil {
			commands = append(commands, &Command{Program: catalog.Components()[i], Doc: doc.Doc, Words: words})
		}
	}
	return commands
}

func scalarText(value *tree.Node) string {
	if value == nil || value.Scalar == nil {
		return ""
	}
	return fmt.Sprint(value.Scalar)
}

// PodName returns the namespace and name of the pod that a document defines, or "" if it is no pod.
func PodName(doc *tree.Doc) string {
	name, namespace := doc.Root.Get("metadata", "name").Text(), doc.Root.Get("metadata", "namespace").Text()
	if doc.Root.Get("kind").Text() != "Pod" || name == "" {
		return ""
	}
	if namespace == "" {
		namespace = "default"
	}
	return namespace + "/" + name
}

// FromPod returns a command for each container of a pod that runs one of the programs.
func FromPod(doc *tree.Doc) (commands []*Command) {
	if doc.Root.Get("kind").Text() != "Pod" {
		return nil
	}
	for i, container := range doc.Root.ItemsAt("spec", "containers") {
		var words []Word
		for _, list := range [...]string{"command", "args"} {
			for at, item := range container.ItemsAt(list) {
				words = append(words, Word{scalarText(item), item.Span, []string{"spec", "containers", strconv.Itoa(i), list, strconv.Itoa(at)}})
			}
		}
		if command := readContainer(container.Get("image"), words); command != nil {
			command.Doc = doc
			commands = append(commands, command)
		}
	}
	return commands
}

func readContainer(image *tree.Node, words []Word) *Command {
	reference, _, _ := strings.Cut(image.Text(), "@")
	name, tag, _ := strings.Cut(path.Base(reference), ":")
	for _, program := range catalog.Components() {
		isOwnImage := slices.Contains([]string{"", "-amd64", "-arm64"}, strings.TrimPrefix(name, string(program))) && strings.HasPrefix(name, string(program))
		// A wrapper such as go-runner or hyperkube may come first, with flags of its own.
		start := slices.IndexFunc(words, func(word Word) bool {
			return path.Base(word.Text) == string(program) && !strings.ContainsAny(word.Text, "= ")
		})
		if !isOwnImage && start != 0 && (start < 0 || !strings.HasPrefix(name, "hyperkube")) {
			continue
		}
		command := &Command{Program: program, IsManifest: true, IsOpaque: start < 0}
		if start >= 0 {
			command.Words = words[start+1:]
		}
		// Any other image, such as a second scheduler's, has versions and arguments of its own.
		if release, err := catalog.ParseRelease(tag); err == nil {
			command.Runs, command.Version = release, &tree.Node{Kind: tree.String, Scalar: tag, Span: image.Span}
		} else if strings.HasPrefix(tag, "v0.") || image != nil && !isOwnImage && !strings.HasPrefix(name, "hyperkube") {
			return nil
		}
		return command
	}
	return nil
}
