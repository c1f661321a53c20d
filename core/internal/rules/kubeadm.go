package rules

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/tree"
)

func kubeadmRules() []*Rule {
	return []*Rule{
		&kubeadmAPIUnsupported, &kubeadmAPIDeprecated, &kubeadmDocument, &kubeadmUnknownKey, &kubeadmWrongType,
		&kubeadmWrongDocument, &kubeadmFeatureGate, &kubeadmVersionSkew, &kubeadmNetworking, &kubeadmExtraArg,
		&kubeadmJoinIgnores, &kubeadmPatchIgnored, &kubeadmOverrides, &kubeadmSharedResolver, &kubeadmPreflight, &kubeadmInstanceConfig,
	}
}

var kubeadmAPIUnsupported = Rule{
	ID: "kubeadm-api-unsupported", Title: "kubeadm does not read the file's apiVersion", Severity: Error,
	Why:    "Each kubeadm reads one or two versions of its format. Its own \"config migrate\" needs a binary for each step, and drops the KubeletConfiguration document.",
	Fix:    "Convert the file with \"kgen migrate\".",
	Log:    "your configuration file uses an old API spec: \"kubeadm.k8s.io/v1beta2\". Please use kubeadm v1.22 instead and run 'kubeadm config migrate'",
	Source: "Measured on kubeadm; kubernetes/kubernetes, cmd/kubeadm/app/util/config/common.go",
	Check: func(p *Pass) {
		p.eachKubeadmDoc(func(file *kubeadm.File, doc *kubeadm.Doc) {
			if file.Embedded || p.Release.KubeadmReads(doc.API) {
				return
			}
			right := p.Release.KubeadmAPI().APIVersion()
			finding := Finding{At: doc.At("apiVersion"), Fix: fmt.Sprintf("Convert the file to %s; \"kgen migrate\" does that.", right)}
			switch first, _, last := doc.API.Span(); {
			case first == 0:
				finding.Message = fmt.Sprintf("%q is no version of kubeadm's format.", brief(doc.Body.Get("apiVersion").Text()))
				finding.Fix = fmt.Sprintf("Write apiVersion: %s.", right)
				finding.Edits = []edit.Op{edit.Set(doc.Doc, right, "apiVersion")}
			case p.Release < first:
				finding.Message = fmt.Sprintf("kubeadm %s does not read %s, which came with %s.", p.Release, doc.API.APIVersion(), first)
				finding.Fix = fmt.Sprintf("Write the file in %s.", right)
				finding.Edits = []edit.Op{edit.Set(doc.Doc, right, "apiVersion")}
			default:
				finding.Message = fmt.Sprintf("kubeadm %s no longer reads %s: the last to do so was %s.", p.Release, doc.API.APIVersion(), last)
			}
			p.Report(finding)
		})
	},
}

var kubeadmAPIDeprecated = Rule{
	ID: "kubeadm-api-deprecated", Title: "The file's apiVersion is deprecated", Severity: Warning,
	Why:    "kubeadm warns for some releases, and then stops reading the version. v1beta3 is gone in 1.37.",
	Fix:    "Convert the file with \"kgen migrate\".",
	Log:    "your configuration file uses a deprecated API spec: \"kubeadm.k8s.io/v1beta3\"",
	Source: "Measured on kubeadm, 1.17 to 1.37",
	Check: func(p *Pass) {
		p.eachKubeadmDoc(func(_ *kubeadm.File, doc *kubeadm.Doc) {
			if _, _, last := doc.API.Span(); p.Release.KubeadmDeprecates(doc.API) {
				p.Report(Finding{
					At: doc.At("apiVersion"), Message: fmt.Sprintf("%s is deprecated, and kubeadm %s no longer reads it.", doc.API.APIVersion(), last+1),
					Fix: fmt.Sprintf("Convert the file to %s; \"kgen migrate\" does that.", p.Release.KubeadmAPI().APIVersion()),
				})
			}
		})
	},
}

var kubeadmDocument = Rule{
	ID: "kubeadm-document", Title: "kubeadm refuses or skips a document", Severity: Error,
	Why:    "Every document in kubeadm's file needs an apiVersion and a kind that go together, and each kind may appear once. A missing \"---\" line merges two documents into one.",
	Fix:    "Give each document its own apiVersion and kind, with a \"---\" line between them.",
	Log:    "invalid configuration: kind and apiVersion is mandatory information that must be specified",
	Source: "Measured on kubeadm",
	Check: func(p *Pass) {
		for _, file := range p.Kubeadm {
			if !file.Embedded {
				p.checkKubeadmDocuments(file)
			}
		}
	},
}

func (p *Pass) checkKubeadmDocuments(file *kubeadm.File) {
	all := slices.Concat(file.Kubelets, file.Others)
	for _, doc := range file.Docs {
		all = append(all, doc.Doc)
		kinds := kubeadm.Kinds(doc.API)
		if len(kinds) == 0 || slices.Contains(kinds, doc.Kind) || doc.Kind == "" {
			continue
		}
		finding := Finding{At: doc.At(), Message: fmt.Sprintf("%s has no kind %s.%s", doc.API.APIVersion(), brief(doc.Kind), suggest.Hint(doc.Kind, kinds))}
		finding.Fix = "Use one of " + strings.Join(kinds, ", ") + "."
		if doc.Kind == kubelet.Kind {
			finding.Message = fmt.Sprintf("%s has no kind KubeletConfiguration: that belongs to %s.", doc.API.APIVersion(), kubelet.APIVersion)
			finding.Fix, finding.Edits = "Write apiVersion: "+kubelet.APIVersion+".", []edit.Op{edit.Set(doc.Doc, kubelet.APIVersion, "apiVersion")}
		} else if near := suggest.Nearest(doc.Kind, kinds); near != "" && doc.Kind != kubeadm.Master && doc.Kind != kubeadm.Node {
			finding.Fix, finding.Edits = "Write kind: "+near+".", []edit.Op{edit.Set(doc.Doc, near, "kind")}
		}
		p.Report(finding)
	}
	slices.SortFunc(all, func(a, b *tree.Doc) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	seen := map[string]*tree.Doc{}
	for _, doc := range all {
		kind := doc.Root.Get("kind").Text()
		switch first := seen[kind]; {
		case slices.Contains(file.Kubelets, doc) && first == nil:
		case kind == "" || doc.Root.Get("apiVersion") == nil:
			p.Report(Finding{At: doc.Root.Span, Message: "This document lacks apiVersion or kind, so kubeadm refuses the file."})
		case first != nil:
			p.Report(Finding{
				At: doc.Root.Entry("kind").KeySpan, Message: fmt.Sprintf("The file has a second %s, and kubeadm refuses that.", brief(kind)),
				Fix: "Merge the two documents.", Related: []Related{{first.Root.Entry("kind").KeySpan, "the first one"}},
			})
		}
		if kind != "" && seen[kind] == nil {
			seen[kind] = doc
		}
		p.checkJoinedDocuments(doc)
	}
}

// checkJoinedDocuments finds a header in the middle of a document.
func (p *Pass) checkJoinedDocuments(doc *tree.Doc) {
	seen := map[string]bool{}
	for _, entry := range doc.Root.Entries {
		if seen[entry.Key] && (entry.Key == "apiVersion" || entry.Key == "kind") && entry.KeySpan.Column() == 1 {
			p.Report(Finding{
				At: entry.KeySpan, Message: "A second document starts here with no \"---\" line, so kubeadm takes both for one, of the later kind.",
				Fix: "Put a \"---\" line above this one.", Edits: []edit.Op{insertBefore(entry.KeySpan, "---"+lineEnd(doc.Span.File))},
			})
			return
		}
		seen[entry.Key] = true
	}
}

// hasRun reports whether the node already has its kubelet's config file, so that its kubeadm file may be a record of the past.
func (p *Pass) hasRun() bool {
	return p.IsRoot && slices.ContainsFunc(p.Kubelets, func(k *node.Kubelet) bool { return k.Superseded })
}

var kubeadmVersionSkew = Rule{
	ID: "kubeadm-version-skew", Title: "kubernetesVersion is too far from the release", Severity: Error,
	Why:    "kubeadm sets up a control plane of its own minor or the one before, and a kubelet must not be newer than its control plane.",
	Fix:    "Set kubernetesVersion to the release that is installed.",
	Log:    "this version of kubeadm only supports deploying clusters with the control plane version >= 1.33.0",
	Source: "Measured on kubeadm",
	Check: func(p *Pass) {
		for _, file := range p.Kubeadm {
			asked, ok := node.ReleaseIn(file.Version)
			if !ok || asked == p.Release || file.Embedded {
				continue
			}
			finding := Finding{At: file.Version.Span, Severity: Warning, Fix: fmt.Sprintf("Set kubernetesVersion to the v%s release that is installed.", p.Release)}
			finding.Message = fmt.Sprintf("kubernetesVersion asks for %s, but the node's release is %s.", asked, p.Release)
			if asked < p.Release-1 && !p.hasRun() {
				finding.Severity, finding.Message = Error, fmt.Sprintf("kubernetesVersion asks for %s, but kubeadm %s sets up nothing older than %s.", asked, p.Release, p.Release-1)
			}
			p.Report(finding)
		}
	},
}

var kubeadmNetworking = Rule{
	ID: "kubeadm-networking", Title: "The cluster's address ranges do not fit together", Severity: Error,
	Why:    "Pods and services need ranges of their own, and the kubelet's clusterDNS must be an address in the service range, or a cache on the node.",
	Fix:    "Give pods and services separate ranges, and take the tenth service address for clusterDNS.",
	Log:    "networking.podSubnet: Invalid value: couldn't parse subnet",
	Source: "Measured on kubeadm",
	Check: func(p *Pass) {
		p.eachKubeadmDoc(func(file *kubeadm.File, doc *kubeadm.Doc) {
			if doc.Body != file.Cluster() || file.Embedded {
				return
			}
			services, pods := p.ranges(doc, "serviceSubnet", choice.DefaultServiceCIDR), p.ranges(doc, "podSubnet", "")
			if slices.ContainsFunc(pods, func(pod netip.Prefix) bool { return slices.ContainsFunc(services, pod.Overlaps) }) {
				p.Report(Finding{
					At: doc.At("networking", "podSubnet"), Severity: Warning, Fix: "Choose ranges that do not overlap.",
					Message: fmt.Sprintf("podSubnet overlaps serviceSubnet (%s), so a pod and a service can get the same address.", services[0]),
				})
			}
			for _, k := range p.Kubelets {
				if k.Plan == file || k.Plan == nil && len(p.Kubeadm) == 1 {
					p.checkClusterDNS(k, doc.At("networking", "serviceSubnet"), services)
				}
			}
		})
		if given, _, _ := strings.Cut(p.Facts.ServiceCIDR, ","); len(p.Kubeadm) == 0 && given == p.Facts.ServiceCIDR {
			for _, k := range p.Kubelets {
				if services, err := netip.ParsePrefix(given); err == nil {
					p.checkClusterDNS(k, source.Span{}, []netip.Prefix{services})
				}
			}
		}
	},
}

func (p *Pass) ranges(doc *kubeadm.Doc, key, fallback string) []netip.Prefix {
	text := cmp.Or(doc.Body.Get("networking", key).Text(), fallback)
	if text == "" || kubeadm.IsPlaceholder(text) {
		return nil
	}
	var ranges []netip.Prefix
	for part := range strings.SplitSeq(text, ",") {
		prefix, err := netip.ParsePrefix(strings.TrimSpace(part))
		if err != nil || len(ranges) == 2 {
			p.Report(Finding{At: doc.At("networking", key), Message: fmt.Sprintf("%s is %q, which kubeadm refuses.", key, brief(text)), Fix: "Write a range such as 10.244.0.0/16, or one of each IP family."})
			return nil
		}
		ranges = append(ranges, prefix)
	}
	return ranges
}

func (p *Pass) checkClusterDNS(k *node.Kubelet, at source.Span, services []netip.Prefix) {
	servers := k.Strings("clusterDNS")
	if len(services) == 0 || len(servers) == 0 || !k.Setting("clusterDNS").Written() {
		return
	}
	for _, server := range servers {
		address, ok := kubelet.ParseIP(server)
		if !ok || address.IsLinkLocalUnicast() || slices.ContainsFunc(services, func(r netip.Prefix) bool { return r.Contains(address) }) {
			return
		}
	}
	right := services[0].Masked().Addr()
	for range 10 {
		right = right.Next()
	}
	// Any other address may be a server of the user's own.
	severity := Warning
	if servers[0] == "10.96.0.10" {
		severity = Error
	}
	p.Report(Finding{
		At: k.Anchor("clusterDNS"), Severity: severity, Related: []Related{{at, "the service range"}},
		Message: fmt.Sprintf("clusterDNS is %s, outside serviceSubnet %s, so pods do not reach the cluster's DNS service.", servers[0], services[0]),
		Fix:     fmt.Sprintf("Set clusterDNS to %s.", right), Edits: k.Set("clusterDNS", []string{right.String()}), ChangesBehaviour: true,
	})
}

var kubeadmExtraArg = Rule{
	ID: "kubeadm-extra-arg", Title: "kubeadm writes an extra argument that the kubelet cannot read", Severity: Error,
	Why:    "kubeadm checks nothing in kubeletExtraArgs. It puts two dashes before each name, and joins the flags with spaces and no quoting.",
	Fix:    "Write the name without dashes, and the value without spaces.",
	Log:    "bad flag syntax: ----max-pods=50",
	Source: "Measured on kubeadm",
	Check: func(p *Pass) {
		p.eachKubeadmDoc(func(_ *kubeadm.File, doc *kubeadm.Doc) {
			for _, arg := range doc.ExtraArgs() {
				nameKeys, valueKeys := append(slices.Clip(arg.Keys), "name"), append(slices.Clip(arg.Keys), "value")
				isItem := doc.Root.Get(arg.Keys[:len(arg.Keys)-1]...).Kind == tree.List
				if !isItem {
					valueKeys = arg.Keys
				}
				if name := strings.TrimLeft(arg.Name, "-"); name != arg.Name {
					finding := Finding{At: arg.Span, Message: fmt.Sprintf("kubeadm adds the dashes itself, so %s in kubeletExtraArgs becomes --%[1]s.", brief(arg.Name)), Fix: "Write " + name + "."}
					if finding.Edits = []edit.Op{edit.Rename(doc.Doc, name, arg.Keys...)}; isItem {
						finding.Edits = []edit.Op{edit.Set(doc.Doc, name, nameKeys...)}
					}
					p.Report(finding)
				}
				if len(strings.Fields(arg.Value)) > 1 && !kubeadm.IsPlaceholder(arg.Value) && !strings.ContainsAny(arg.Value, `"'`) {
					finding := Finding{At: arg.Span, Message: fmt.Sprintf("The value of %s in kubeletExtraArgs has a space, where systemd splits it in two.", brief(arg.Name)), Fix: "Remove the spaces."}
					if joined := strings.ReplaceAll(arg.Value, ", ", ","); !strings.Contains(joined, " ") {
						finding.Edits = []edit.Op{edit.Set(doc.Doc, joined, valueKeys...)}
					}
					p.Report(finding)
				}
			}
		})
	},
}

const usualPatchDir = "/etc/kubernetes/patches"

var kubeadmJoinIgnores = Rule{
	ID: "kubeadm-join-ignores-document", Title: "\"kubeadm join\" ignores the KubeletConfiguration document", Severity: Error,
	Why:    "A joining node takes its kubelet settings from the cluster's ConfigMap. What is particular to one node goes in a patch, or before 1.25 in kubeletExtraArgs.",
	Fix:    "Move the settings to a kubeletconfiguration patch, and name its folder in patches.directory.",
	Log:    "WARNING: Ignored YAML document with GroupVersionKind kubelet.config.k8s.io/v1beta1, Kind=KubeletConfiguration",
	Source: "kubernetes/kubeadm#2465",
	Check: func(p *Pass) {
		for _, file := range p.Kubeadm {
			join := file.Doc(kubeadm.Join)
			if join == nil || file.Doc(kubeadm.Init) != nil || len(file.Kubelets) == 0 {
				continue
			}
			doc := file.Kubelets[0]
			finding := Finding{
				At: doc.Root.Span, Related: []Related{{join.At(), "this makes it a file for joining"}},
				Message: "With a JoinConfiguration, kubeadm ignores the KubeletConfiguration document and takes the cluster's settings.",
			}
			dir := cmp.Or(join.PatchDir().Text(), usualPatchDir)
			patch := path.Join(dir, "kubeletconfiguration+strategic.yaml")
			switch {
			case file.Initializes():
				finding.Severity = Warning
			case !p.Release.HasKubeletPatches():
				finding.Fix = "Give the settings as flags, in nodeRegistration.kubeletExtraArgs."
			case join.API.HasPatchesField() && path.IsAbs(dir) && !p.Exists(patch) && len(file.Patches) == 0:
				text := strings.TrimLeft(strings.TrimPrefix(doc.Span.Text(), "---"), " \r\n")
				finding.Fix = fmt.Sprintf("Move the settings to the patch %s, and set patches.directory: %s.", patch, dir)
				finding.Edits = []edit.Op{edit.CreateFile(patch, text), edit.Set(join.Doc, dir, "patches", "directory"), edit.Replace(doc.Span, "")}
			}
			p.Report(finding)
		}
	},
}

var kubeadmPatchIgnored = Rule{
	ID: "kubeadm-patch-ignored", Title: "kubeadm does not apply a kubelet patch", Severity: Error,
	Why: "kubeadm applies patches only from the folder that patches.directory or --patches names, only if their names have the form " +
		"kubeletconfiguration[suffix][+strategic|merge|json].yaml, and only from 1.25. It is silent about the rest.",
	Fix:    "Name the file kubeletconfiguration+strategic.yaml, and its folder in patches.directory.",
	Source: "Measured on kubeadm, 1.22 to 1.37",
	Check: func(p *Pass) {
		for _, fault := range p.faults(node.MisnamedPatch) {
			right := path.Join(path.Dir(fault.At.File.Path), "kubeletconfiguration+strategic.yaml")
			finding := Finding{
				At: fault.At, Message: fmt.Sprintf("kubeadm skips %s: a kubelet patch's name starts with kubeletconfiguration and ends in .yaml or .json.", fileName(fault.At.File)),
				Fix: "Rename it to " + path.Base(right) + ".", Related: []Related{{fault.Other, "the folder is named here"}},
			}
			if !p.Exists(right) {
				finding.Edits = []edit.Op{edit.RenameFile(fault.At.File, right)}
			}
			p.Report(finding)
		}
		for _, fault := range p.faults(node.MissingPatchDir) {
			finding := Finding{At: fault.At, Severity: Warning, Fix: "Create the folder, or remove patches.directory."}
			finding.Message = fmt.Sprintf("patches.directory names %s, which is not there. kubeadm fails if it is missing on the node.", fault.Path)
			p.Report(finding)
		}
		for _, file := range p.Kubeadm {
			if len(file.Patches) > 0 {
				p.checkPatches(file, file.Patches[0])
			}
		}
	},
}

func (p *Pass) checkPatches(file *kubeadm.File, patch *tree.Doc) {
	if !p.Release.HasKubeletPatches() {
		p.Report(Finding{
			At: patch.Root.Span, Fix: "Give the settings as flags, in nodeRegistration.kubeletExtraArgs.",
			Message: fmt.Sprintf("kubeadm %s ignores the patch target kubeletconfiguration, which came with %s.", p.Release, catalog.First(catalog.Release.HasKubeletPatches)),
		})
		return
	}
	dir := path.Dir(cmp.Or(patch.Span.File.Path, usualPatchDir+"/"))
	for _, doc := range file.Docs {
		if named := doc.PatchDir().Text(); doc.Kind != kubeadm.Init && doc.Kind != kubeadm.Join || named != "" && (!file.Embedded || path.Clean(named) == dir) {
			continue
		}
		finding := Finding{
			At: doc.At("patches"), Message: fmt.Sprintf("%s has no patches.directory that names %s, so kubeadm does not apply the kubelet patch there.", doc.Kind, dir),
			Fix: fmt.Sprintf("Set patches.directory: %s.", dir), Related: []Related{{patch.Root.Span, "the patch"}},
		}
		if file.Embedded || doc.API.HasPatchesField() {
			finding.Edits = []edit.Op{edit.Set(doc.Doc, dir, doc.Path("patches", "directory")...)}
		}
		if !file.Embedded {
			finding.Severity, finding.ChangesBehaviour, finding.Message = Warning, true, finding.Message+" That is unless it is run with --patches."
		}
		p.Report(finding)
	}
}

var kubeadmOverrides = Rule{
	ID: "kubeadm-overrides-setting", Title: "kubeadm overrides a setting of the KubeletConfiguration document", Severity: Error,
	Why:    "kubeadm gives the kubelet nodeRegistration.criSocket as its endpoint, by a flag or from 1.34 by a patch, whatever containerRuntimeEndpoint says.",
	Fix:    "Name the runtime's socket in criSocket alone.",
	Source: "Measured on kubeadm 1.33 and 1.34",
	Check: func(p *Pass) {
		for _, k := range p.Kubelets {
			if k.Plan == nil || k.Inputs.Config == nil {
				continue
			}
			entry, socket := k.Inputs.Config.Root.Entry("containerRuntimeEndpoint"), k.Inputs.Kubeadm
			if entry == nil || entry.Value.Text() == "" || socket.CRISocket == "" || cri.SocketPath(entry.Value.Text()) == cri.SocketPath(socket.CRISocket) {
				continue
			}
			finding := Finding{
				At: entry.KeySpan, Message: fmt.Sprintf("containerRuntimeEndpoint is ignored: kubeadm gives the kubelet criSocket, %s.", socket.CRISocket),
				Related: []Related{{socket.CRISocketSpan, "this wins"}},
			}
			if cri.SocketPath(socket.CRISocket) == cri.SocketPath(p.runtimeEndpoint()) {
				finding.Fix, finding.Edits = "Remove containerRuntimeEndpoint.", []edit.Op{edit.Delete(k.Inputs.Config, entry.Key)}
			}
			p.Report(finding)
		}
	},
}

var kubeadmSharedResolver = Rule{
	ID: "kubeadm-shared-resolver", Title: "One node's resolvConf is in the cluster-wide settings", Severity: Warning,
	Why:    "kubeadm gives the KubeletConfiguration document to every node that joins. On one without systemd-resolved the file does not exist, and no pod starts.",
	Fix:    "Remove resolvConf: kubeadm fills it in on each node that runs systemd-resolved.",
	Log:    "open /run/systemd/resolve/resolv.conf: no such file or directory",
	Source: "Measured on kubeadm; kubernetes/kubeadm#949",
	Check: func(p *Pass) {
		for _, file := range p.Kubeadm {
			for _, doc := range file.Kubelets {
				if entry := doc.Root.Entry("resolvConf"); entry != nil && entry.Value.Text() == resolvedPath && file.Initializes() {
					p.Report(Finding{
						At: entry.KeySpan, Message: "resolvConf names systemd-resolved's file for every node of the cluster, those without it included.",
						Edits: []edit.Op{edit.Delete(doc, entry.Key)}, ChangesBehaviour: true,
					})
				}
			}
		}
	},
}

var kubeadmPreflight = Rule{
	ID: "kubeadm-preflight", Title: "kubeadm's preflight refuses a host that the kubelet is set to accept", Severity: Warning,
	Why:    "kubeadm's checks do not read the kubelet's settings. Swap fails them up to 1.22, and cgroup v1 from 1.35.",
	Fix:    "List the check in nodeRegistration.ignorePreflightErrors.",
	Log:    "[ERROR Swap]: running with swap on is not supported. Please disable swap",
	Source: "Measured on kubeadm; kubernetes/kubernetes, CHANGELOG-1.35.md",
	Check: func(p *Pass) {
		for _, k := range p.Active() {
			if doc := k.PlanDoc; doc == nil || doc.Kind == kubeadm.Cluster || k.Plan.Embedded || doc.API < catalog.V1Beta2 {
				continue
			}
			if p.Facts.Swap.OnHost() && p.Release.SwapFailsPreflight() {
				p.checkPreflight(k.PlanDoc, "Swap", "swap")
			}
			if p.Facts.Cgroup == choice.CgroupV1 && p.Release.CgroupV1FailsPreflight() {
				p.checkPreflight(k.PlanDoc, "SystemVerification", "cgroup v1")
			}
		}
	},
}

func (p *Pass) checkPreflight(doc *kubeadm.Doc, check, cause string) {
	keys := []string{"nodeRegistration", "ignorePreflightErrors"}
	if slices.ContainsFunc(cmp.Or(doc.Body.Get(keys...), &tree.Node{}).Items, func(item *tree.Node) bool { return strings.EqualFold(item.Text(), check) }) {
		return
	}
	p.Report(Finding{
		At: doc.At("nodeRegistration"), Message: fmt.Sprintf("The host has %s, so kubeadm %s stops at its %s check, unless it is run with --ignore-preflight-errors.", cause, p.Release, check),
		Fix: fmt.Sprintf("Add %s to nodeRegistration.ignorePreflightErrors.", check), Edits: []edit.Op{edit.Append(doc.Doc, check, keys...)}, ChangesBehaviour: true,
	})
}

var kubeadmInstanceConfig = Rule{
	ID: "kubeadm-instance-config", Title: "A kubeadm node lacks instance-config.yaml", Severity: Warning,
	Why:    "From 1.34 kubeadm keeps the node's runtime endpoint in this file, and from 1.37 its commands fail without it.",
	Fix:    "Create " + node.InstanceConfigPath + " with the node's containerRuntimeEndpoint.",
	Source: "kubernetes/kubernetes#138645; not measured",
	Check: func(p *Pass) {
		if !p.IsRoot || !p.Release.NeedsInstanceConfig() || !p.passesKubeadmFlags() || p.Exists(node.InstanceConfigPath) || p.Facts.Installer != choice.Kubeadm {
			return
		}
		for _, k := range p.Active() {
			endpoint, _ := k.Endpoint()
			text := edit.Render(edit.Pairs{{Key: "containerRuntimeEndpoint", Value: cmp.Or(endpoint, p.runtimeEndpoint())}})
			p.Report(Finding{
				At: p.Service.Lookup("KUBELET_KUBEADM_ARGS").Span, Edits: []edit.Op{edit.CreateFile(node.InstanceConfigPath, text)},
				Message: fmt.Sprintf("%s is not there, and \"kubeadm upgrade\" of %s needs it.", node.InstanceConfigPath, p.Release),
			})
		}
	},
}
