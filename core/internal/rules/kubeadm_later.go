package rules

import (
	"cmp"
	"path"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
)

var kubeadmFailsLater = Rule{
	ID: "kubeadm-fails-later", Title: "kubeadm takes a value, and fails on it later", Severity: Error,
	Fix:      "Write the value that the finding asks for.",
	Messages: Messages{Refusals: []string{"2380: bind: cannot assign requested address"}, Files: kubeadmFiles},
	Check:    func(p *Pass) { p.eachKubeadmValue(checkLaterUse) },
}

func checkLaterUse(p *Pass, doc *kubeadm.Doc, value *kubeadm.Value) {
	const ownAddress = "Write the node's own address, or remove advertiseAddress."
	var choices string
	switch value.Key() {
	case "advertiseAddress":
		if value.Text == "1.2.3.4" {
			p.reportValue(value, p.refusalIn(doc), "the sample that kubeadm prints, so the control plane never comes up", ownAddress)
		} else if address, _ := kubelet.ParseIP(value.Text); address.IsLoopback() {
			p.reportValue(value, Warning, "which kubeadm refuses unless the loopback interface also has a routable address", ownAddress)
		}
	case "caCertHashes":
		if hash, ok := strings.CutPrefix(strings.ToLower(value.Text), "sha256:"); !ok || !kubeadm.IsHex256(hash) {
			p.reportValue(value, p.refusalIn(doc), "on which discovery fails", "Write sha256: and 64 hexadecimal digits.")
		}
	case "pathType":
		choices = "DirectoryOrCreate Directory FileOrCreate File Socket CharDevice BlockDevice"
	case "effect":
		choices = strings.Join(p.Release.Choices("registerWithTaints[].effect"), " ")
	}
	// A warning, as what Kubernetes does with these was not measured.
	if form := unlessAmong(value.Text, choices); form != "" && value.Text != "" {
		p.reportValue(value, Warning, "which Kubernetes does not know", "Write "+form+".")
	}
}

var kubeadmFileNotMounted = Rule{
	ID: "kubeadm-file-not-mounted", Title: "A control plane argument names a file that its pod cannot see", Severity: Error,
	Fix: "Add the file's folder to the component's extraVolumes.",
	Messages: Messages{
		Refusals: []string{
			"loading audit policy file: failed to read file path", "error opening encryption provider configuration file",
		},
		Files: manifestFiles,
	},
	Check: func(p *Pass) { p.eachKubeadmBeta(checkMounts) },
}

func checkMounts(p *Pass, doc *kubeadm.Doc) {
	if doc.Kind != kubeadm.Cluster {
		return
	}
	for _, component := range strings.Fields("apiServer controllerManager scheduler etcd.local") {
		for i, arg := range doc.Args(component + ".extraArgs") {
			if i >= maxSettings || !namesFile(doc, component, arg) || isMounted(doc, component, arg.Text) {
				continue
			}
			severity, outcome := Error, "so it cannot start"
			if arg.Path == "audit-log-path" {
				severity, outcome = Warning, "so the log is lost with the container"
			} else if doc.API == "" || strings.Contains(doc.Span.File.Text, "patches:") {
				severity, outcome = Warning, "unless a patch adds one"
			}
			fix := "Add " + brief(path.Dir(arg.Text)) + " to " + component + ".extraVolumes, as hostPath and mountPath."
			if component == "etcd.local" {
				fix = "Keep the file in the etcd folder of certificatesDir, or add a volume with a patch."
			}
			p.reportValue(arg, severity, "which no volume mounts in the pod of "+component+", "+outcome, fix)
		}
	}
}

// namesFile reports whether an argument is a file that the program reads as it starts, or the audit log.
func namesFile(doc *kubeadm.Doc, component string, arg *kubeadm.Value) bool {
	switch flag := arg.Path; {
	case !path.IsAbs(arg.Text) || kubeadm.IsPlaceholder(arg.Text) || flag == "log-file":
		return false
	case flag == "cloud-config":
		return cmp.Or(doc.Arg(component, "cloud-provider"), "external") != "external"
	default:
		return strings.HasSuffix(flag, "file") || strings.HasSuffix(flag, "config") ||
			isAmong(flag, "audit-log-path kubelet-certificate-authority kubelet-client-certificate kubelet-client-key")
	}
}

// isMounted reports whether a component's pod may see a file. Some of kubeadm's own mounts depend on the host, and count as there.
func isMounted(doc *kubeadm.Doc, component, file string) bool {
	const authorities = " /etc/pki /etc/ca-certificates /usr/share/ca-certificates /usr/local/share/ca-certificates"
	mounts := cmp.Or(doc.Text("certificatesDir"), catalog.CertificatesDir)
	switch component {
	case "apiServer":
		for _, key := range strings.Fields("caFile certFile keyFile") {
			mounts += " " + path.Dir(doc.Text("etcd.external."+key))
		}
		mounts += authorities
	case "controllerManager":
		mounts += authorities + " /etc/kubernetes/controller-manager.conf"
	case "scheduler":
		mounts = "/etc/kubernetes/scheduler.conf"
	default:
		mounts += "/etcd " + cmp.Or(doc.Text("etcd.local.dataDir"), "/var/lib/etcd")
	}
	all := strings.Fields(mounts + " /dev /proc /etc/ssl/certs")
	volumes := doc.Get(component + ".extraVolumes")
	for _, volume := range volumes.ItemsAt() {
		all = append(all, volume.Get("mountPath").Text())
	}
	for _, mount := range all {
		if kubeadm.IsPlaceholder(mount) || strings.HasPrefix(path.Clean(file)+"/", strings.TrimSuffix(path.Clean(mount), "/")+"/") {
			return true
		}
	}
	return kubeadm.IsPlaceholder(volumes.Text())
}
