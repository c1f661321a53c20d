package rules

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

var kubeadmInvalidValue = Rule{
	ID: "kubeadm-invalid-value", Title: "kubeadm refuses a value", Severity: Error,
	Why:    "kubeadm validates addresses, names, paths, tokens and lists of choices before it does anything.",
	Fix:    "Write the value in the form that the finding gives.",
	Log:    "apiServer.certSANs: Invalid value: \"lb.example.test:6443\": altname is not a valid IP address, DNS label or a DNS label with subdomain wildcards",
	Source: "Measured on kubeadm, 1.17 to 1.37",
	Check: eachKubeadmValue(func(p *Pass, file *kubeadm.File, doc *kubeadm.Doc, value kubeadm.Value) {
		// The kubelet's rule may have said that it cannot use the socket either.
		if ok, form := kubeadmTakes(p.Release, doc, value); !ok && !p.hasErrorAt(value.At) {
			p.reportKubeadm(file, value.At, describeKubeadmValue(value)+", which kubeadm refuses.", "Write "+form+".")
		} else if value.Path == "kubernetesVersion" && !file.Embedded && !p.hasRun() && isBelowOldest(p.Release, value.Text) && !p.hasErrorOf("kubeadm-version-skew") {
			p.reportKubeadm(file, value.At, describeKubeadmValue(value)+", older than kubeadm "+p.Release.String()+" sets up.", "Write the version that is installed.")
		}
	}),
}

// eachKubeadmBeta is for the documents of v1beta1 and later, whose values were measured.
func eachKubeadmBeta(check func(*Pass, *kubeadm.File, *kubeadm.Doc)) func(*Pass) {
	return eachKubeadmDoc(func(p *Pass, file *kubeadm.File, doc *kubeadm.Doc) {
		if file.Embedded || doc.API >= catalog.V1Beta1 && slices.Contains(catalog.KubeadmAPIs(), doc.API) {
			check(p, file, doc)
		}
	})
}

func eachKubeadmValue(check func(*Pass, *kubeadm.File, *kubeadm.Doc, kubeadm.Value)) func(*Pass) {
	return eachKubeadmBeta(func(p *Pass, file *kubeadm.File, doc *kubeadm.Doc) {
		for _, value := range doc.Values() {
			check(p, file, doc, value)
		}
	})
}

// reportKubeadm only warns about a release that was not measured, and about a manifest, whose commands may edit the file before kubeadm reads it.
func (p *Pass) reportKubeadm(file *kubeadm.File, at source.Span, message, fix string) {
	finding := Finding{At: at, Message: message, Fix: fix}
	if file.Embedded || !p.Release.KubeadmValuesMeasured() {
		finding.Severity = Warning
	}
	p.Report(finding)
}

func (p *Pass) hasErrorAt(at source.Span) bool {
	return slices.ContainsFunc(p.findings, func(f Finding) bool { return f.At == at && f.Severity == Error })
}

func lastKey(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

func describeKubeadmValue(value kubeadm.Value) string {
	if key := lastKey(value.Path); key == "token" || key == "tlsBootstrapToken" || key == "certificateKey" {
		// A secret with one wrong letter is still a secret.
		return value.Path + " has the wrong form"
	}
	verb, text := " is ", source.Mask(value.Text[:min(len(value.Text), 400)])
	if value.IsItem {
		verb = " has "
	}
	return brief(value.Path) + verb + strconv.Quote(text[:min(len(text), 80)])
}

func oneOf(text string, choices ...string) (ok bool, form string) {
	return slices.Contains(choices, text), listWords(choices, "or")
}

// kubeadmTakes reports whether kubeadm takes a value, and if not, the form that it wants.
func kubeadmTakes(release catalog.Release, doc *kubeadm.Doc, value kubeadm.Value) (ok bool, form string) {
	text, key := value.Text, lastKey(value.Path)
	if text == "" && !value.IsItem && value.Path != "bootstrapTokens.token" && key != "expires" && key != "timeAdded" {
		return true, ""
	}
	switch key {
	case "token", "tlsBootstrapToken":
		return kubeadm.IsToken(text), "6 and 16 lower-case letters or digits with a dot between, as \"kubeadm token generate\" prints"
	case "usages":
		return oneOf(text, "signing", "authentication")
	case "groups":
		return kubeadm.IsTokenGroup(text), "system:bootstrappers: and a name in lower case"
	case "expires", "timeAdded":
		_, err := time.Parse(time.RFC3339, text)
		return err == nil, "a time such as 2030-01-02T03:04:05Z"
	case "certificateKey":
		return kubeadm.IsHex256(text) || !release.KubeadmChecksCertificateKey(), "64 hexadecimal digits, as \"kubeadm certs certificate-key\" prints"
	case "name":
		return value.Path != "nodeRegistration.name" || kubelet.IsDomain(strings.ToLower(strings.TrimSpace(text))), "a DNS name: letters, digits, '-' and '.'"
	case "dnsDomain":
		return kubelet.IsDomain(text), "a DNS name in lower case, such as cluster.local"
	case "criSocket":
		return kubeadmTakesSocket(release, text), "unix:// and the socket's absolute path"
	case "advertiseAddress":
		address, ok := kubelet.ParseIP(text)
		isUsable := address.IsGlobalUnicast() || address.IsLoopback() || address.IsUnspecified()
		return ok && isUsable, "one of the node's IP addresses, not a link-local one, with no port or prefix length"
	case "bindPort":
		return text == "0" || kubeadm.IsPort(text), "a port from 1 to 65535"
	case "controlPlaneEndpoint":
		return kubeadm.IsEndpoint(text), "HOST or HOST:PORT in lower case, with no https://"
	case "apiServerEndpoint":
		_, _, ok := kubeadm.SplitHostPort(text)
		return ok, "HOST:PORT, with no https://"
	case "certSANs":
		text = strings.ToLower(text)
		fallthrough
	case "serverCertSANs", "peerCertSANs":
		return kubeadm.IsCertName(text), "an IP address or a DNS name in lower case, with no port"
	case "imageRepository":
		return kubeadm.IsRepository(text) || !release.KubeadmChecksRepositories(), "HOST[:PORT][/PATH] in lower case, with no https://, tag or final slash"
	case "kubernetesVersion":
		return doc.Kind != kubeadm.Cluster || kubeadm.IsVersion(text), "a version with three numbers, such as v" + release.String() + ".0"
	case "certificatesDir", "dataDir", "caFile", "certFile", "keyFile", "directory":
		return text[:min(len(text), 1)] == "/" || key == "directory" && doc.Kind != kubeadm.Upgrade, "an absolute path"
	case "caCertPath":
		return strings.HasPrefix(text, "/") && strings.HasSuffix(text, ".crt"), "an absolute path that ends in .crt"
	case "kubeConfigPath":
		address, err := url.Parse(text)
		return err == nil && (address.Scheme == "" || address.Scheme == "https"), "a file's path or an https:// URL"
	case "endpoints", "httpEndpoints":
		address, err := url.Parse(text)
		if doc.Has("etcd", "external", "caFile") || doc.Has("etcd", "external", "certFile") {
			return err == nil && address.Scheme == "https", "an https:// URL, since etcd has certificates"
		}
		return err == nil && address.Scheme != "", "a URL such as https://192.0.2.5:2379"
	case "imagePullPolicy":
		if release.KubeadmChecksPullPolicy() {
			return oneOf(text, "Always", "IfNotPresent", "Never")
		}
	case "encryptionAlgorithm":
		return oneOf(text, release.KubeadmAlgorithms()...)
	case "unmountFlags":
		return oneOf(text, "MNT_FORCE", "MNT_DETACH", "MNT_EXPIRE", "UMOUNT_NOFOLLOW")
	case "skipPhases":
		// A fragment's kind is a guess.
		if doc.Kind != kubeadm.Upgrade && (doc.API != "" || doc.Prefix != nil) {
			command := strings.ToLower(strings.TrimSuffix(doc.Kind, "Configuration"))
			return kubeadmTakesPhase(release.KubeadmPhases(command), command, text)
		}
	}
	return true, ""
}

// isBelowOldest reports whether a version comes before the first final release of the previous minor.
func isBelowOldest(release catalog.Release, version string) bool {
	major, rest, _ := strings.Cut(strings.TrimPrefix(version, "v"), ".")
	rest, patch, _ := strings.Cut(rest, ".")
	minor, err := strconv.Atoi(rest)
	return err == nil && (major == "0" || major == "1" && (minor < int(release-1) || minor == int(release-1) && strings.HasPrefix(patch, "0-")))
}

func kubeadmTakesSocket(release catalog.Release, text string) bool {
	if release.KubeadmAddsSocketScheme() && !strings.HasPrefix(text, "unix") {
		text = "unix://" + text
	}
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "unix" || address.Scheme == "" && !release.KubeadmAddsSocketScheme() && strings.HasPrefix(address.Path, "/"))
}

func kubeadmTakesPhase(phases []string, command, text string) (ok bool, form string) {
	if slices.Contains(phases, text) {
		return true, ""
	}
	if at := slices.IndexFunc(phases, func(phase string) bool { return strings.HasSuffix(phase, "/"+text) }); at >= 0 {
		return false, phases[at]
	}
	if near := suggest.Nearest(text, phases); near != "" {
		return false, near
	}
	return false, "a phase that \"kubeadm " + command + " --help\" lists"
}
