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

// MaxWords bounds one command line, whose arguments are compared with each other. No program has half as many flags.
const MaxWords = 500

// A Command is the arguments that one place gives to one program.
type Command struct {
	Program catalog.Component
	Doc     *tree.Doc
	Words   []*Word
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
		if words := readExtraArgs(doc.Root.Get(keys...), keys); words != nil {
			commands = append(commands, &Command{Program: catalog.Components()[i], Doc: doc.Doc, Words: words})
		}
	}
	return commands
}

// readExtraArgs takes a map or a list. It leaves out what kubeadm itself refuses, such as an item without a name.
func readExtraArgs(args *tree.Node, keys []string) (words []*Word) {
	if args == nil {
		return nil
	}
	for i := range args.Entries {
		// Of repeated keys, the last counts.
		if entry := &args.Entries[i]; (i < len(args.Entries)-MaxWords || args.Entry(entry.Key).Value == entry.Value) && entry.Value.Kind < tree.List {
			words = append(words, &Word{"--" + entry.Key + "=" + scalarText(entry.Value), entry.KeySpan, below(keys, entry.Key)})
		}
	}
	for i, item := range args.Items {
		if name := item.Get("name").Text(); name != "" {
			words = append(words, &Word{"--" + name + "=" + scalarText(item.Get("value")), item.Span, below(keys, strconv.Itoa(i))})
		}
	}
	return words
}

func below(keys []string, key string) []string { return append(slices.Clip(keys), key) }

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
		var words []*Word
		for _, list := range [...]string{"command", "args"} {
			for at, item := range container.ItemsAt(list) {
				words = append(words, &Word{scalarText(item), item.Span, []string{"spec", "containers", strconv.Itoa(i), list, strconv.Itoa(at)}})
			}
		}
		if command := readContainer(container.Get("image"), words); command != nil {
			command.Doc = doc
			commands = append(commands, command)
		}
	}
	return commands
}

func readContainer(image *tree.Node, words []*Word) *Command {
	reference, _, _ := strings.Cut(image.Text(), "@")
	name, tag, _ := strings.Cut(path.Base(reference), ":")
	name = strings.TrimSuffix(strings.TrimSuffix(name, "-amd64"), "-arm64")
	command := &Command{Program: catalog.Component(name), IsManifest: true, IsOpaque: true}
	// A wrapper such as go-runner or hyperkube may come first, with flags of its own.
	for i, word := range words {
		program := path.Base(word.Text)
		if IsComponent(program) && word.Text[0] != '-' && !strings.Contains(word.Text, " ") && (i == 0 || program == name || name == "hyperkube") {
			command.Program, command.Words, command.IsOpaque = catalog.Component(program), words[i+1:], false
			break
		}
	}
	release, err := catalog.ParseRelease(tag)
	// An image such as a second scheduler's has versions and arguments of its own.
	if !IsComponent(string(command.Program)) || err != nil && (strings.HasPrefix(tag, "v0.") || image != nil && !IsComponent(name)) {
		return nil
	}
	if err == nil {
		command.Runs, command.Version = release, &tree.Node{Kind: tree.String, Scalar: tag, Span: image.Span}
	}
	return command
}

// IsComponent reports whether a name is that of one of the programs.
func IsComponent(name string) bool {
	return slices.Contains(catalog.Components(), catalog.Component(name))
}
