package rules

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/node"
)

// DockerSettingLost is the id of the rule that [LostFromDocker] reports under.
const DockerSettingLost = "docker-setting-lost"

var dockerSettingLost = Rule{
	ID: DockerSettingLost, Title: "A setting of Docker's does not reach the new runtime", Severity: Error,
	Fix: "Give the new runtime the same setting; \"kgen migrate\" does that where it can.",
	Check: func(p *Pass) {
		if p.Docker != nil && p.Given.Runtime != "" && p.Given.Runtime != choice.Docker {
			p.checkLostFromDocker(p.Docker)
		}
	},
}

// LostFromDocker returns a finding for each setting that pods have under Docker, and lack under the node's runtime.
func LostFromDocker(n *node.Node, docker *cri.Runtime) []Finding {
	p := newPass(n, &dockerSettingLost)
	p.checkLostFromDocker(docker)
	return p.findings
}

// A handover compares Docker with the runtime that takes its place.
type handover struct {
	*Pass
	docker, next *cri.Runtime
	// name is the next runtime's, for a sentence.
	name string
}

func (p *Pass) checkLostFromDocker(docker *cri.Runtime) {
	h := handover{Pass: p, docker: docker, next: &cri.Runtime{Name: p.Facts.Runtime}, name: p.Facts.Runtime.Title()}
	if len(p.Runtimes) > 0 {
		h.next = p.Runtimes[0]
	}
	h.checkDaemonFileRead()
	h.checkPodNetwork()
	h.checkEnvironment()
	h.checkRegistries()
	h.checkRuntimes()
	h.checkDataRoot()
	h.checkContainerDefaults()
	h.checkKubeletService()
}

// checkDaemonFileRead reports a daemon.json that does not parse: the running Docker may have read it before it broke.
func (h handover) checkDaemonFileRead() {
	for _, fault := range h.Faults {
		if fault.Kind == node.BadSyntax && path.Base(fault.At.Name()) == "daemon.json" {
			h.Report(Finding{
				At: fault.At, Message: fmt.Sprintf("daemon.json does not parse, so none of its settings reaches %s.", h.name),
				Fix: "Correct it before the kubelet leaves Docker.",
			})
		}
	}
}

// checkPodNetwork reports pods that get their addresses without CNI, which is all that the next runtime has.
func (h handover) checkPodNetwork() {
	plugin, has := h.docker.Docker.NetworkPlugin, h.next.Effective()
	dir := cmp.Or(has["containerd.cni.conf_dir"].Text(), has["cri-o.network.network_dir"].Text(), cri.CNIConfDir)
	isNetwork := func(name string) bool {
		return slices.Contains([]string{".conf", ".conflist", ".json"}, path.Ext(name)) && !strings.Contains(name, "loopback")
	}
	finding := Finding{At: plugin.At, Fix: fmt.Sprintf("Before pods start, install a CNI network add-on, or describe the network in %s.", dir)}
	switch {
	case has["containerd.cni.conf_template"].Text() != "":
		return // containerd writes the network's file itself, from the node's pod range.
	case plugin.Value == "kubenet":
		finding.Message = fmt.Sprintf("Pods get their network from kubenet, which %s does not have.", h.name)
	case plugin.Value == "" && !slices.ContainsFunc(h.Names(dir), isNetwork):
		finding.Message = fmt.Sprintf("With no network plugin, pods are on Docker's own bridge. %s needs a CNI network, and none was found.", h.name)
	default:
		return
	}
	h.Report(finding)
}

// either picks the wording for the next runtime.
func (h handover) either(containerd, crio string) string {
	if h.next.Name == choice.CRIO {
		return crio
	}
	return containerd
}

var errNoRuntimeFile = errors.New("the runtime has no file that can be edited")

func (h handover) checkRegistries() {
	present := h.next.Registries()
	for _, registry := range h.docker.Registries().Sorted() {
		if present.Serve(registry) {
			continue
		}
		edits, err := h.addRegistry(present, registry)
		finding := Finding{At: registry.From.At, Edits: edits}
		lost := "Docker's mirrors"
		switch first := registry.Endpoints[0]; {
		case registry.Host == cri.DockerHub:
		case first.SkipVerify:
			lost = "Docker's entry in insecure-registries"
		default:
			lost = "Docker's certificates in " + path.Dir(first.From.At.File.Path)
		}
		finding.Message = fmt.Sprintf("For %s, %s lacks %s.", registry.Host, h.name, lost)
		place := h.either("a hosts.toml under config_path", cri.CRIORegistriesDir)
		finding.Fix = fmt.Sprintf("Describe %s in %s.", registry.Host, place) + whyByHand(err)
		h.Report(finding)
	}
	for _, item := range h.docker.Docker.Values("insecure-registries") {
		host := cri.InsecureHost(item)
		switch network, err := netip.ParsePrefix(host); {
		case cri.IsHostName(host):
		case err != nil:
			h.Report(Finding{
				At: item.At, Message: fmt.Sprintf("%s in insecure-registries is neither a host nor a range, so %s cannot be given it.", brief(host), h.name),
				Fix: "Write it as HOST or HOST:PORT, or remove it.",
			})
		case !network.Addr().IsLoopback() || h.next.Containerd == nil: // containerd does not verify the node's own addresses either.
			h.Report(Finding{
				At: item.At, Message: fmt.Sprintf("Docker pulls insecurely from all of %s, and %s takes only single hosts.", host, h.name),
				Fix: "Give each registry in that range " + h.either("a hosts.toml with skip_verify or http://.", "insecure = true."),
			})
		}
	}
}

func (h handover) addRegistry(present cri.Registries, registry cri.Registry) ([]edit.Op, error) {
	switch {
	case h.next.Containerd != nil:
		return h.moveToHosts(h.next.Containerd, registry)
	case h.next.CRIO != nil:
		return cri.AddCRIORegistry(present, registry)
	}
	return nil, errNoRuntimeFile
}

func (h handover) checkRuntimes() {
	has := h.next.Effective()
	for _, runtime := range h.docker.Docker.Runtimes() {
		program, present := runtime.Path.Text(), has[cri.BinaryName(runtime.Name)].Text()
		// A name without a folder is looked up in PATH.
		isSame := present == program || path.Base(present) == program || present == path.Base(program)
		if runtime.IsPlain && isSame {
			continue
		}
		finding := Finding{
			At: runtime.Path.At, Message: fmt.Sprintf("Docker has the runtime %s, and %s has no such handler.", runtime.Name, h.name),
			Fix: fmt.Sprintf("Add the handler %s to %s, with Docker's program.", runtime.Name, h.name),
		}
		switch {
		case !runtime.IsPlain && h.next.HasHandler(runtime.Name):
			continue
		case !runtime.IsPlain:
			finding.Fix += whyByHand(errors.New("a handler takes no runtimeArgs, so it needs its own shim or a wrapper script"))
		case h.next.HasHandler(runtime.Name):
			finding.Message = fmt.Sprintf("Docker's runtime %s is %s, and %s's is another program.", runtime.Name, program, h.name)
			finding.Fix = "Make sure that the handler does for pods what Docker's runtime did."
		default:
			finding.Edits = h.addHandler(runtime.Name, program)
		}
		h.Report(finding)
	}
	chosen, present := h.docker.Docker.DefaultRuntime(), cmp.Or(has[cri.DefaultHandlerName].Text(), "runc")
	if chosen.Text() == "" || chosen.Text() == present {
		return
	}
	finding := Finding{
		At:      chosen.At,
		Message: fmt.Sprintf("Pods run with Docker's default runtime %s, and %s would run them with %s.", chosen.Text(), h.name, present),
		Fix:     fmt.Sprintf("Set %s = %q in %s's file.", h.either("default_runtime_name", "default_runtime"), chosen.Text(), h.name),
	}
	if h.next.HasHandler(chosen.Text()) && (present == "runc" || present == "crun") {
		finding.Edits = h.next.DefaultHandler().Set(chosen.Text())
	}
	h.Report(finding)
}

func (h handover) addHandler(name, program string) []edit.Op {
	c := h.next.Containerd
	switch {
	case len(h.next.Docs) == 0, c == nil && h.next.CRIO == nil:
		return nil
	case c == nil && !path.IsAbs(program):
		return nil // CRI-O does not search PATH for runtime_path.
	case c == nil:
		return []edit.Op{edit.Set(h.next.Docs[len(h.next.Docs)-1], program, "crio", "runtime", "runtimes", name, "runtime_path")}
	}
	var edits []edit.Op
	// On 1.x a file's handlers replace the built-in one.
	if runc := c.RuntimeType("runc"); !runc.Written() {
		edits = runc.Set(catalog.RuncType)
	}
	runtimeType := c.RuntimeType(name)
	options := slices.Concat(runtimeType.Keys[:len(runtimeType.Keys)-1], []string{"options", "BinaryName"})
	return slices.Concat(edits, runtimeType.Set(catalog.RuncType), []edit.Op{edit.Set(runtimeType.Doc, program, options...)})
}

// checkDataRoot has no edits: which folders are on the large disk is not in the files, and a wrong guess fills the root disk.
func (h handover) checkDataRoot() {
	root, own := h.docker.Effective()[cri.DataRootName], h.either(cri.ContainerdDataRoot, "/var/lib/containers")
	if h.next.Effective()[cri.DataRootName].Text() != "" || h.MountEntry(own).File != nil || h.Link(own).File != nil {
		return
	}
	finding := Finding{At: root.At}
	finding.Message = fmt.Sprintf("Docker keeps images and containers in %s, and %s would fill %s instead.", root.Text(), h.name, own)
	if link := h.Link(cri.DockerDataRoot); root.Text() == "" && link.File != nil {
		finding.At = link
		finding.Message = fmt.Sprintf("Docker's %s is a link to another folder, and %s would fill %s instead.", cri.DockerDataRoot, h.name, own)
	} else if root.Text() == "" {
		finding.At = h.MountEntry(cri.DockerDataRoot)
		finding.Message = fmt.Sprintf("Docker's %s has a mount of its own, and %s would fill %s instead.", cri.DockerDataRoot, h.name, own)
	}
	finding.Fix = fmt.Sprintf("Before pods start, set %s to a new folder on that disk, or mount one at %s. Do not share Docker's folder.",
		h.either("root in config.toml", "graphroot in /etc/containers/storage.conf"), own)
	if finding.At.File != nil {
		h.Report(finding)
	}
}

// A containerDefault is a key of daemon.json that changes every container, unless it has one of its usual values.
type containerDefault struct {
	key, fix string
	usual    []string
}

func (h handover) containerDefaults() []containerDefault {
	return []containerDefault{
		{"default-ulimits", h.either("Set LimitMEMLOCK=, LimitNOFILE= and their like in containerd's service, which containers inherit.",
			"Set default_ulimits under [crio.runtime]."), nil},
		{"default-shm-size", "Mount an emptyDir with medium: Memory at /dev/shm in the pods that need it.", nil},
		{"log-driver", "Collect the logs from /var/log/pods with an agent.", []string{"json-file", "local", "journald", "none"}},
		{"no-new-privileges", "Set allowPrivilegeEscalation: false in the pods.", nil},
		{"seccomp-profile", "Name the profile in the pods, as one of type Localhost.", []string{"builtin"}},
		{"selinux-enabled", h.either("Set enable_selinux = true in config.toml.", "Set selinux = true under [crio.runtime]."), nil},
		{"storage-driver", "Make sure that overlayfs works on the images' disk, or choose another " + h.either("snapshotter.", "driver."),
			[]string{"overlay", "overlay2", "overlayfs", "aufs"}},
		{"userns-remap", "Set hostUsers: false in the pods, where the release has user namespaces.", nil},
	}
}

// IsJudgedOnLeavingDocker reports whether [LostFromDocker] speaks for a key of daemon.json.
func IsJudgedOnLeavingDocker(key string) bool {
	judged := []string{"registry-mirrors", "insecure-registries", "runtimes", "default-runtime", "data-root", "graph", "proxies"}
	return slices.Contains(judged, key) ||
		slices.ContainsFunc(handover{next: &cri.Runtime{}}.containerDefaults(), func(d containerDefault) bool { return d.key == key })
}

func (h handover) checkContainerDefaults() {
	has := h.next.Effective()
	hasSELinux := has["containerd.enable_selinux"].Value == true || has["cri-o.runtime.selinux"].Value == true
	snapshotter := cmp.Or(has["containerd.containerd.snapshotter"].Text(), "overlay")
	for _, setting := range h.containerDefaults() {
		value := h.docker.Docker.Get(setting.key)
		switch table, isTable := value.Value.(map[string]any); {
		case isTable && len(table) == 0, value.Value == nil, value.Value == false, value.Value == "":
		case slices.Contains(setting.usual, value.Text()):
		case setting.key == "selinux-enabled" && hasSELinux:
		case setting.key == "storage-driver" && strings.HasPrefix(value.Text(), snapshotter):
		default:
			message := fmt.Sprintf("Docker applies %s to every container, and %s will not.", setting.key, h.name)
			h.Report(Finding{At: value.At, Message: message, Fix: setting.fix})
		}
	}
}
