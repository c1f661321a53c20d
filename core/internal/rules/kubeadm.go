package rules

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/stable"
	"github.com/kgen-project/kgen/core/internal/suggest"
	"github.com/kgen-project/kgen/core/internal/tree"
)

var kubeadmAPIUnsupported = Rule{
	ID: "kubeadm-api-unsupported", Title: "kubeadm does not read the file's apiVersion", Severity: Error,
	Fix: "Convert the file with \"kgen migrate\".",
	Messages: Messages{
		Refusals: []string{
			"your configuration file uses an old API spec", `is registered for version "kubeadm.k8s.io ... in scheme "cmd/kubeadm`,
		},
		Files: kubeadmFiles,
	},
	Check: eachKubeadmDoc(func(p *Pass, file *kubeadm.File, doc *kubeadm.Doc) {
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
	}),
}

var kubeadmAPIDeprecated = Rule{
	ID: "kubeadm-api-deprecated", Title: "The file's apiVersion is deprecated", Severity: Warning,
	Fix:      "Convert the file with \"kgen migrate\".",
	Messages: Messages{Remarks: []string{"your configuration file uses a deprecated API spec"}, Files: kubeadmFiles},
	IsAdvice: true,
	Check: eachKubeadmDoc(func(p *Pass, _ *kubeadm.File, doc *kubeadm.Doc) {
		if _, _, last := doc.API.Span(); p.Release.KubeadmDeprecates(doc.API) {
			p.Report(Finding{
				At: doc.At("apiVersion"), Message: fmt.Sprintf("%s is deprecated, and kubeadm %s no longer reads it.", doc.API.APIVersion(), last+1),
				Fix: fmt.Sprintf("Convert the file to %s; \"kgen migrate\" does that.", p.Release.KubeadmAPI().APIVersion()),
			})
		}
	}),
}

var kubeadmDocument = Rule{
	ID: "kubeadm-document", Title: "kubeadm refuses or skips a document", Severity: Error,
	Fix: "Give each document its own apiVersion and kind, with a \"---\" line between them.",
	Messages: Messages{
		Refusals: []string{
			"kind and apiVersion is mandatory information", "no InitConfiguration or ClusterConfiguration kind was found",
		},
		Files: kubeadmFiles,
	},
	Check: eachKubeadmFile(func(p *Pass, file *kubeadm.File) {
		if !file.Embedded {
			p.checkKubeadmDocuments(file)
		}
	}),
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
	stable.Sort(all, func(a, b *tree.Doc) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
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
	Fix: "Set kubernetesVersion to the release that is installed.",
	Messages: Messages{
		Refusals: []string{
			"this version of kubeadm only supports deploying clusters", "the kubelet version is higher than the control plane version",
		},
		Files: kubeadmFiles,
	},
	Check: eachKubeadmFile(func(p *Pass, file *kubeadm.File) {
		asked, ok := node.ReleaseIn(file.Version)
		if !ok || asked == p.Release || file.Embedded {
			return
		}
		finding := Finding{At: file.Version.Span, Severity: Warning, Fix: fmt.Sprintf("Set kubernetesVersion to the v%s release that is installed.", p.Release)}
		finding.Message = fmt.Sprintf("kubernetesVersion asks for %s, but the node's release is %s.", asked, p.Release)
		if asked < p.Release-1 && !p.hasRun() {
			finding.Severity, finding.Message = Error, fmt.Sprintf("kubernetesVersion asks for %s, but kubeadm %s sets up nothing older than %s.", asked, p.Release, p.Release-1)
		}
		p.Report(finding)
	}),
}

var kubeadmNetworking = Rule{
	ID: "kubeadm-networking", Title: "The cluster's address ranges do not fit together", Severity: Error,
	Fix:      "Give pods and services separate ranges, and take the tenth service address for clusterDNS.",
	Messages: Messages{Refusals: []string{"podSubnet: Invalid value", "serviceSubnet: Invalid value"}, Files: kubeadmFiles},
	Check: func(p *Pass) {
		for _, file := range p.Kubeadm {
			doc := file.Doc(kubeadm.Cluster, kubeadm.Master)
			if doc == nil || file.Embedded {
				continue
			}
			services, pods := p.ranges(doc, "serviceSubnet", choice.DefaultServiceCIDR), p.ranges(doc, "podSubnet", "")
			if slices.ContainsFunc(pods, func(pod netip.Prefix) bool { return slices.ContainsFunc(services, pod.Overlaps) }) {
				p.Report(Finding{
					At: doc.At("networking", "podSubnet"), Severity: Warning, Fix: "Choose ranges that do not overlap.",
					Message: fmt.Sprintf("podSubnet overlaps serviceSubnet (%s), so a pod and a service can get the same address.", services[0]),
				})
			}
			for _, k := range p.Kubelets {
				if served, _ := p.servedRanges(); k.Plan == file || k.Plan == nil && len(p.Kubeadm) == 1 && served == nil {
					p.checkClusterDNS(k, doc.At("networking", "serviceSubnet"), services)
				}
			}
		}
		if given, _, _ := strings.Cut(p.Facts.ServiceCIDR, ","); len(p.Kubeadm) == 0 && given == p.Facts.ServiceCIDR {
			for _, k := range p.Kubelets {
				if services, err := netip.ParsePrefix(given); err == nil {
					p.checkClusterDNS(k, source.Span{}, []netip.Prefix{services})
				}
			}
		}
	},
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
	right := kubelet.DNSAddress(services[0].String())
	// Any other address may be a server of the user's own.
	severity := Warning
	if servers[0] == kubelet.DNSAddress(choice.DefaultServiceCIDR) {
		severity = Error
	}
	p.Report(Finding{
		At: k.Anchor("clusterDNS"), Severity: severity, Related: []Related{{at, "the service range"}},
		Message: fmt.Sprintf("clusterDNS is %s, outside serviceSubnet %s, so pods do not reach the cluster's DNS service.", servers[0], services[0]),
		Fix:     fmt.Sprintf("Set clusterDNS to %s.", right), Edits: k.Set("clusterDNS", []string{right}), ChangesBehaviour: true,
	})
}
