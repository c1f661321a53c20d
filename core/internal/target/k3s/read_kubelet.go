package k3s

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/distribution"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// kubelet returns what the options amount to. config is the path of config.yaml.
func (r *reading) kubelet(config string) kubelet.Inputs {
	own := r.defaults(r.release, r.Facts.Init, r.dataFolder())
	in := kubelet.Inputs{Distribution: own, WholeCommand: true}
	var named, folder *distribution.Option
	args := r.options["kubelet-arg"]
	for i, arg := range args {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(arg.Value, "--"), "=")
		word := arg.Flag("--" + name + "=" + cmp.Or(value, guide.If(!hasValue, "true")))
		switch plain := strings.TrimRight(name, "+-"); {
		case distribution.IsTemplate(arg.Value):
			r.Skip(arg.Word.Span, "This flag", "it is a template", false)
			continue
		case r.installer == choice.RKE2 && slices.Contains(strings.Fields("logtostderr alsologtostderr stderrthreshold log-file log-file-max-size"), name):
			continue // RKE2 takes these for its own logging of the kubelet.
		case name == "config":
			named = &distribution.Option{Value: value, Word: word}
		case name == "config-dir":
			folder = &distribution.Option{Value: value, Word: word}
		case plain == "eviction-hard" && plain != name && r.release < withDropIns:
			word = arg.Derived("--eviction-hard=" + kubelet.FlagText(plain, thresholds()) + "," + value)
		case plain != name:
			word = arg.Derived("--" + plain + "=" + value)
		case !hasValue && i < len(args)-1 && r.release >= withDropIns:
			r.Note(distribution.Note{
				Kind: distribution.Surprise, At: arg.Word.Span, Fix: "Write " + word.Text[len("--"):] + ".", Edits: []edit.Op{edit.ReplaceFlag(word.Text, word)},
				Message: "From " + withDropIns.String() + ", some releases of " + r.name + " lose the item after one that has no value.",
			})
		}
		if r.release < withDropIns || name != "config" && name != "config-dir" {
			in.Args = append(in.Args, word)
		}
	}
	r.readKubeletFiles(&in, named, folder)
	in.Args = append(r.derivedFlags(in), in.Args...)
	if own.At = r.at; r.at.File == nil && len(in.DropIns) > 0 {
		own.At = distribution.Top(in.DropIns[0])
	} else if r.at.File == nil {
		own.At = (&source.File{Name: strings.TrimPrefix(config, "/")}).Span(0, 0)
	}
	if r.Facts.Role == choice.Worker || r.value("service-cidr") != "" {
		own.Computed["clusterDNS"] = "from the cluster's service range"
	}
	own.AddFlag = func(flag string) []edit.Op { return r.addFlag(config, flag) }
	return in
}

// readKubeletFiles reads the files that kubelet-arg names, and the drop-ins. From 1.32, k3s copies the named files into its drop-in folder.
func (r *reading) readKubeletFiles(in *kubelet.Inputs, named, folder *distribution.Option) {
	var file *tree.Doc
	if named != nil {
		file = r.KubeletFile(named.Value, named.Word.Span)
	}
	dir := r.dataFolder() + dropInDir
	var inFolder []*tree.Doc
	if folder != nil && path.Clean(folder.Value) != dir {
		inFolder = r.DropIns(folder.Value)
	}
	found := slices.DeleteFunc(r.DropIns(dir), func(doc *tree.Doc) bool {
		name := strings.TrimPrefix(doc.Span.File.Path, dir+"/")
		isCopy := named != nil && name == "10-cli-config.conf" || inFolder != nil && strings.HasPrefix(name, "20-cli-config-dir/")
		return isCopy || name == "00-"+string(r.installer)+"-defaults.conf" && len(r.Loose) == 0 || file != nil && doc.Span.File == file.Span.File
	})
	if r.release < withDropIns {
		in.Config, in.DropIns, in.Distribution.Place = file, inFolder, file
		for _, doc := range found {
			r.Note(distribution.Note{
				Kind: distribution.Ignored, At: distribution.Top(doc), Fix: "Give its settings in kubelet-arg, or name the file there with config.",
				Message: r.name + " gives the kubelet drop-ins only from " + withDropIns.String() + ".",
			})
		}
		return
	}
	before := func(name string) int {
		return len(slices.DeleteFunc(slices.Clone(found), func(doc *tree.Doc) bool {
			return cmp.Or(guide.If(strings.HasPrefix(doc.Span.File.Path, dir), strings.TrimPrefix(doc.Span.File.Path, dir+"/")), path.Base(doc.Span.Name())) > name
		}))
	}
	first, second := before("10-cli-config.conf"), before("20-cli-config-dir")
	in.DropIns = slices.Concat(found[:first], guide.If(file != nil, []*tree.Doc{file}), found[first:second], inFolder, found[second:])
	if len(in.DropIns) > 0 {
		in.Distribution.Place = in.DropIns[len(in.DropIns)-1]
	}
	in.Distribution.NewPlace = func(fields any) []edit.Op {
		return []edit.Op{edit.CreateFile(dir+"/90-kgen.conf", edit.Render(kubelet.Header())+edit.Render(fields))}
	}
}

// derivedFlags returns the kubelet's flags that come from other keys than kubelet-arg.
func (r *reading) derivedFlags(in kubelet.Inputs) (words []source.Word) {
	given := kubelet.ParseArgs(r.release, in.Args)
	for pair := range slices.Chunk(strings.Fields(`node-name hostname-override node-ip node-ip node-label node-labels node-taint register-with-taints
		resolv-conf resolv-conf protect-kernel-defaults protect-kernel-defaults cluster-dns cluster-dns cluster-domain cluster-domain
		container-runtime-endpoint container-runtime-endpoint`), 2) {
		key, flag, options := pair[0], r.release.Flag(pair[1]), r.options[pair[0]]
		options = slices.DeleteFunc(slices.Clone(options), func(option distribution.Option) bool {
			return distribution.IsTemplate(option.Value) || option.Value == ""
		})
		// From 1.32, k3s writes a key that has a field into its own drop-in, which the user's drop-ins override.
		if len(options) == 0 || flag == nil || slices.ContainsFunc(in.DropIns, func(doc *tree.Doc) bool { return doc.Root.Get(flag.Field) != nil }) {
			continue
		}
		last, value := options[len(options)-1], r.value(key)
		if winner := kubelet.LastUse(given, flag.Name); winner != nil {
			if winner.Words[0].Syntax != source.SyntaxDerived && winner.Value != value {
				r.Note(distribution.Note{
					Kind: distribution.Ignored, At: last.Word.Span, IsUnsure: key != "node-label", Fix: "Keep one of the two.",
					Message: "The kubelet does not get " + key + ": " + flag.Name + " in kubelet-arg takes its place.",
				})
			}
			continue
		}
		switch key {
		case "node-label":
			for _, option := range options[:len(options)-1] {
				words = append(words, option.Derived("--node-labels="+option.Value))
			}
		case "node-taint", "node-ip", "cluster-dns":
			for _, option := range slices.Backward(options[:len(options)-1]) {
				value = option.Value + "," + value
			}
		case "container-runtime-endpoint":
			value, r.Facts.Runtime = "unix://"+strings.TrimPrefix(value, "unix://"), cmp.Or(r.Facts.Runtime, cri.Owner(value))
			r.Skip(last.Word.Span, "The runtime's file", "it is not that of "+r.name+", so check it by name", false)
		}
		words = append(words, last.Derived("--"+flag.Name+"="+value))
	}
	if r.value("docker") == "true" {
		r.Facts.Runtime = cmp.Or(r.Facts.Runtime, choice.Docker)
	}
	r.Facts.Runtime = cmp.Or(r.Facts.Runtime, choice.Containerd)
	return words
}

// addFlag puts a flag after the others, so that it counts.
func (r *reading) addFlag(config, flag string) []edit.Op {
	if args := r.options["kubelet-arg"]; len(args) > 0 {
		return []edit.Op{edit.AddFlag(args[len(args)-1].Word, flag)}
	}
	item := strings.TrimPrefix(flag, "--")
	if len(r.docs) == 0 {
		return []edit.Op{edit.CreateFile(config+".d/90-kgen.yaml", render.Entry("kubelet-arg+", []string{item}))}
	}
	doc := r.docs[len(r.docs)-1]
	return []edit.Op{edit.AppendFlag(doc, flag, item, "kubelet-arg"+guide.If(doc.Root.Entry("kubelet-arg+") != nil, "+"))}
}
