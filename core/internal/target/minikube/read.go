package minikube

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/distribution"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/target"
	"github.com/kgen-project/kgen/core/internal/tree"
)

const startFlags = `addons apiserver-ips apiserver-name apiserver-names apiserver-port auto-pause-interval base-image binary-mirror cert-expiration cni container-runtime
	cpus cri-socket disk-size dns-domain dns-servers docker-env docker-opt driver extra-config extra-disks feature-gates gpus host-only-cidr
	host-only-nic-type hyperkit-vpnkit-sock hyperkit-vsock-ports hyperv-external-adapter hyperv-virtual-switch image-mirror-country image-repository
	insecure-registry iso-url kubernetes-version kvm-network kvm-numa-count kvm-qemu-uri listen-address memory mount-9p-version mount-gid mount-ip
	mount-msize mount-options mount-port mount-string mount-type mount-uid namespace nat-nic-type network nfs-share nfs-shares-root nodes output ports
	preload-source qemu-firmware-path registry-mirror service-cluster-ip-range socket-vmnet-client-path socket-vmnet-path ssh-ip-address ssh-key ssh-port
	ssh-user static-ip subnet trace uuid wait wait-timeout alsologtostderrthreshold bootstrapper log_backtrace_at log_dir log_file log_file_max_size
	profile stderrthreshold user v vmodule vm-driver network-plugin auto-update-drivers cache-images delete-on-failure disable-coredns-log
	disable-driver-mounts disable-metrics disable-optimizations dns-proxy download-only dry-run embed-certs force force-systemd ha host-dns-resolver
	hyperv-use-external-switch install-addons interactive keep-context kvm-gpu kvm-hidden mdns mount native-ssh no-kubernetes no-vtx-check preload rosetta
	vm vmnet-offloading add_dir_header alsologtostderr help legacy_stderr_threshold_behavior logtostderr one_output rootless skip-audit skip_headers
	skip_log_headers enable-default-cni c d g m n o b p h`

const (
	extraPrefix = "--extra-config=kubelet."
	// section is the part of a profile that is about Kubernetes.
	section = "KubernetesConfig"
)

func isProfile(file *source.File) bool {
	return strings.HasPrefix(file.Text, "{") && strings.Contains(file.Text, `"`+section+`"`)
}

func claims(file *source.File, _ bool) bool {
	program, _, _ := strings.Cut(file.Text, " ")
	return isProfile(file) || path.Base(program) == "minikube"
}

// A start is one command, or the profile that stores one.
type start struct {
	*distribution.Setup
	at source.Span
	// options has the last value of each, by its long name. extras are those of --extra-config, as component.key=value.
	options map[string]distribution.Option
	extras  []distribution.Option
	addFlag func(flag string) []edit.Op
}

func read(s *distribution.Setup) {
	for _, file := range s.Loose {
		one := &start{Setup: s, at: file.All().Trim(), options: map[string]distribution.Option{}}
		if !isProfile(file) {
			one.readCommand(file)
		} else if docs := s.Parse(file, tree.JSON); len(docs) == 0 {
			continue
		} else if docs[0].Root.Entry(section) == nil {
			s.Skip(one.at, "This file", "it is not one profile, as ~/.minikube/profiles/NAME/config.json is", true)
			continue
		} else {
			one.readProfile(docs[0])
		}
		s.Kubelets = append(s.Kubelets, one.kubelet())
	}
}

func (s *start) readCommand(file *source.File) {
	command := service.FromCommandOf("minikube", file.All())
	for _, word := range command.Unknown {
		if strings.Contains(word.Text, "kubelet") {
			s.Skip(word.Span, "This argument", "it is filled in later", true)
		}
	}
	options, _ := distribution.Options(command.Args, "start")
	known := strings.Fields(startFlags)
	for _, option := range options {
		switch {
		case option.Name == "extra-config":
			option.Word.Prefix = extraPrefix
			s.extras = append(s.extras, option)
		case !slices.Contains(known, option.Name) && strings.HasPrefix(strings.TrimLeft(option.Word.Span.Text(), `"'`), "--"):
			s.NoteUnknown(option.Word.Span, option.Name, known, true, nil)
		default:
			s.options[cmp.Or(guide.If(option.Name == "c", "container-runtime"), option.Name)] = option
		}
	}
	if len(command.Args) > 0 {
		last := command.Args[len(command.Args)-1]
		last.Prefix = extraPrefix
		s.addFlag = func(flag string) []edit.Op { return []edit.Op{edit.AddFlag(last, flag)} }
	}
}

func (s *start) readProfile(doc *tree.Doc) {
	s.at = doc.Root.Entry(section).KeySpan
	for pair := range slices.Chunk(strings.Fields(`KubernetesVersion kubernetes-version ContainerRuntime container-runtime FeatureGates feature-gates
		DNSDomain dns-domain ServiceCIDR service-cluster-ip-range`), 2) {
		if value := doc.Root.Get(section, pair[0]); value.Text() != "" {
			s.options[pair[1]] = distribution.Option{Value: value.Text(), Word: source.Word{Span: value.Span, Syntax: source.SyntaxDerived}}
		}
	}
	if mirrors := distribution.Items(doc, doc.Root.Entry("RegistryMirror")); len(mirrors) > 0 {
		s.options["registry-mirror"] = mirrors[0]
	}
	for _, item := range doc.Root.ItemsAt(section, "ExtraOptions") {
		s.extras = append(s.extras, distribution.Option{
			Value: item.Get("Component").Text() + "." + item.Get("Key").Text() + "=" + item.Get("Value").Text(),
			Word:  source.Word{Span: item.Span, Syntax: source.SyntaxExtraArgs, Within: doc.Span},
		})
	}
	s.addFlag = func(flag string) []edit.Op {
		name, value, _ := strings.Cut(flag[len("--"):], "=")
		item := edit.Pairs{{Key: "Component", Value: "kubelet"}, {Key: "Key", Value: name}, {Key: "Value", Value: value}}
		return []edit.Op{edit.AppendFlag(doc, flag, item, section, "ExtraOptions")}
	}
}

func (s *start) kubelet() kubelet.Inputs {
	version := s.options["kubernetes-version"]
	release := s.ReleaseBy(distribution.Version(version.Value, version.Word.Span))
	runtime := cri.Owner(strings.ReplaceAll(s.options["container-runtime"].Value, "-", ""))
	if mirror, isGiven := s.options["registry-mirror"]; isGiven && runtime != "" && runtime != choice.Docker {
		s.Note(distribution.Note{
			Kind: distribution.Ignored, At: mirror.Word.Span, Message: "minikube gives this mirror to Docker alone, and the runtime is " + runtime.Title() + ".",
			Fix: "Put the runtime's own file under ~/.minikube/files; kgen generate --installer minikube writes it.",
		})
	}
	s.Facts.Runtime = cmp.Or(s.Facts.Runtime, runtime)
	own := &kubelet.Distribution{
		Name: "minikube", At: s.at, IsLocal: true, AddFlag: s.addFlag, Computed: map[string]string{"containerRuntimeEndpoint": "the chosen runtime's"},
		Config: target.LocalDefaults() + "hairpinMode: hairpin-veth\nruntimeRequestTimeout: 15m\ncgroupDriver: systemd\n" +
			"authentication: {x509: {clientCAFile: /var/lib/minikube/certs/ca.crt}}\n",
	}
	if s.options["force-systemd"].Value != "true" {
		own.Computed["cgroupDriver"] = "by minikube's driver, and your computer's"
		own.Computed["failCgroupV1"] = "false, unless the cgroup driver is systemd"
	}
	in := kubelet.Inputs{Distribution: own, ViaKubeadm: true, WholeCommand: true, Args: s.flags()}
	in.Kubeadm = kubelet.KubeadmFacts{ServiceSubnet: s.options["service-cluster-ip-range"].Value, DNSDomain: s.options["dns-domain"].Value}
	if folder := kubelet.LastUse(kubelet.ParseArgs(release, in.Args), "config-dir"); folder != nil {
		if in.DropIns = s.DropIns(folder.Value); len(in.DropIns) > 0 {
			own.Place = in.DropIns[len(in.DropIns)-1]
		} else {
			s.Skip(folder.Span, folder.Value, "its files were not given", true)
		}
	}
	return in
}

// flags returns the kubelet's, of which each name counts once.
func (s *start) flags() (words []source.Word) {
	components := strings.Fields("kubelet kubeadm apiserver controller-manager scheduler etcd kube-proxy")
	gates, hasGates := s.options["feature-gates"]
	for _, extra := range s.extras {
		component, flag, _ := strings.Cut(extra.Value, ".")
		name, _, hasValue := strings.Cut(flag, "=")
		note := distribution.Note{Kind: distribution.Refused, At: extra.Word.Span, Fix: "Write component.name=value, such as kubelet.max-pods=200."}
		switch {
		case extra.Value == "true" || distribution.IsTemplate(extra.Value):
			continue // The value is filled in later.
		case !hasValue || !slices.Contains(components, component):
			note.Message = fmt.Sprintf("minikube stops on the --extra-config %.80s.", extra.Value) + guide.If(hasValue, suggest.Hint(component, components))
		case component != "kubelet" || name == "localStorageCapacityIsolation":
			continue // minikube writes that one into the kubelet's file.
		case name == "FailCgroupV1":
			note.Kind, note.Message = distribution.Ignored, "minikube writes FailCgroupV1 into the kubelet's file in this spelling, which is not the field's."
			note.IsUnsure, note.Fix = true, "Set failCgroupV1 in a drop-in."
		case name == "feature-gates" && hasGates:
			note.Kind, note.Message, note.Fix = distribution.Ignored, "--feature-gates takes the place of these gates.", "Give all gates with --feature-gates."
		default:
			words = append(words, extra.Flag("--"+flag))
			continue
		}
		s.Note(note)
	}
	// kubeadm gets its own gates instead.
	own := slices.DeleteFunc(strings.Split(gates.Value, ","), func(gate string) bool {
		name, _, _ := strings.Cut(gate, "=")
		return slices.Contains([]string{"", "IPv6DualStack", "PublicKeysECDSA", "RootlessControlPlane"}, name)
	})
	if text := "--feature-gates=" + strings.Join(own, ","); len(own) > 0 && strings.Join(own, ",") == gates.Value {
		gates.Word.Prefix = ""
		words = append(words, gates.Flag(text))
	} else if len(own) > 0 {
		words = append(words, gates.Derived(text))
	}
	return words
}
