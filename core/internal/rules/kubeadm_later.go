package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
)

var kubeadmFailsLater = Rule{
	ID: "kubeadm-fails-later", Title: "kubeadm takes a value, and fails on it later", Severity: Error,
	Why:    "\"kubeadm config validate\" passes these. The sample address of \"kubeadm config print\" ends in a timeout, since etcd cannot listen on it.",
	Fix:    "Write the value that the finding asks for.",
	Log:    "listen tcp 1.2.3.4:2380: bind: cannot assign requested address",
	Source: "Measured on kubeadm; kubernetes/kubeadm issue 1890",
	Check: eachKubeadmValue(func(p *Pass, file *kubeadm.File, _ *kubeadm.Doc, value kubeadm.Value) {
		const ownAddress = "Write the node's own address, or remove advertiseAddress."
		switch lastKey(value.Path) {
		case "advertiseAddress":
			if value.Text == "1.2.3.4" {
				p.reportKubeadm(file, value.At, describeKubeadmValue(value)+", the sample that kubeadm prints, so the control plane never comes up.", ownAddress)
			} else if address, ok := kubelet.ParseIP(value.Text); ok && address.IsLoopback() {
				p.Report(Finding{
					At: value.At, Severity: Warning, Fix: ownAddress,
					Message: describeKubeadmValue(value) + ", which kubeadm refuses unless the loopback interface also has a routable address.",
				})
			}
		case "caCertHashes":
			if format, hash, _ := strings.Cut(value.Text, ":"); !strings.EqualFold(format, "sha256") || !kubeadm.IsHex256(hash) {
				p.reportKubeadm(file, value.At, describeKubeadmValue(value)+", on which discovery fails.", "Write sha256: and 64 hexadecimal digits.")
			}
		case "pathType":
			p.warnUnlessOneOf(value, "which no pod may have", "DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice")
		case "effect":
			p.warnUnlessOneOf(value, "which no taint may have", "NoSchedule", "PreferNoSchedule", "NoExecute")
		}
	}),
}

// warnUnlessOneOf is for a value that kubeadm passes on to Kubernetes, whose refusal was not measured.
func (p *Pass) warnUnlessOneOf(value kubeadm.Value, problem string, choices ...string) {
	if ok, form := oneOf(value.Text, choices...); !ok && value.Text != "" {
		p.Report(Finding{At: value.At, Severity: Warning, Message: describeKubeadmValue(value) + ", " + problem + ".", Fix: "Write " + form + "."})
	}
}

var kubeadmFileNotMounted = Rule{
	ID: "kubeadm-file-not-mounted", Title: "A control plane argument names a file that its pod cannot see", Severity: Error,
	Why:    "The control plane runs in pods, which see only the certificates and what extraVolumes mounts. kubeadm waits in vain for one that cannot open a file.",
	Fix:    "Add the file's folder to the component's extraVolumes.",
	Log:    "loading audit policy file: failed to read file path",
	Source: "The mounts were measured on kubeadm, and read in kubernetes/kubernetes, cmd/kubeadm/app/phases/controlplane/volumes.go",
	Check: eachKubeadmBeta(func(p *Pass, file *kubeadm.File, doc *kubeadm.Doc) {
		if doc.Kind != kubeadm.Cluster {
			return
		}
		for _, component := range []string{"apiServer", "controllerManager", "scheduler", "etcd.local"} {
			for _, arg := range doc.Args(strings.Split(component+".extraArgs", ".")...) {
				isLog := arg.Path == "audit-log-path"
				if !isLog && !namesInputFile(doc, component, arg.Path) || !path.IsAbs(arg.Text) || kubeadm.IsPlaceholder(arg.Text) || isMounted(doc, component, arg.Text) {
					continue
				}
				finding := Finding{
					At: arg.At, Message: brief(arg.Path) + " names " + brief(arg.Text) + ", which no volume mounts in the pod of " + component,
					Fix: "Add " + brief(path.Dir(arg.Text)) + " to " + component + ".extraVolumes, as hostPath and mountPath.",
				}
				if component == "etcd.local" {
					finding.Fix = "Keep the file in the etcd folder of certificatesDir, or add a volume with a patch."
				}
				switch {
				case isLog:
					finding.Severity, finding.Message = Warning, finding.Message+", so the log is lost with the container."
				case file.Embedded || slices.ContainsFunc(file.Docs, func(d *kubeadm.Doc) bool { return d.PatchDir() != nil }):
					finding.Severity, finding.Message = Warning, finding.Message+", unless a patch adds one."
				default:
					finding.Message += ", so it cannot start."
				}
				p.Report(finding)
			}
		}
	}),
}

// namesInputFile reports whether a flag's value is a file that the program reads as it starts.
func namesInputFile(doc *kubeadm.Doc, component, flag string) bool {
	if provider := doc.Arg(component, "cloud-provider"); flag == "cloud-config" {
		return provider != "" && provider != "external"
	}
	return flag != "log-file" && (strings.HasSuffix(flag, "file") || strings.HasSuffix(flag, "config") || flag == "kubelet-certificate-authority" ||
		flag == "kubelet-client-certificate" || flag == "kubelet-client-key")
}

// isMounted reports whether a component's pod may see a file. Some of kubeadm's own mounts depend on the host, and count as there.
func isMounted(doc *kubeadm.Doc, component, file string) bool {
	certificates := cmp.Or(doc.Body.Get("certificatesDir").Text(), "/etc/kubernetes/pki")
	mounts := []string{"/dev", "/proc", "/etc/ssl/certs"}
	switch component {
	case "scheduler":
		mounts = append(mounts, "/etc/kubernetes/scheduler.conf")
	case "etcd.local":
		mounts = append(mounts, certificates+"/etcd", cmp.Or(doc.Body.Get("etcd", "local", "dataDir").Text(), "/var/lib/etcd"))
	case "controllerManager":
		mounts = append(mounts, "/etc/kubernetes/controller-manager.conf")
		fallthrough
	default:
		mounts = append(mounts, certificates, "/etc/pki", "/etc/ca-certificates", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates")
	}
	for _, key := range []string{"caFile", "certFile", "keyFile"} {
		if component == "apiServer" && doc.Has("etcd", "external", key) {
			mounts = append(mounts, path.Dir(doc.Body.Get("etcd", "external", key).Text()))
		}
	}
	volumes := doc.Body.Get(component, "extraVolumes")
	for _, volume := range volumes.ItemsAt() {
		mounts = append(mounts, volume.Get("mountPath").Text())
	}
	return kubeadm.IsPlaceholder(volumes.Text()) || slices.ContainsFunc(mounts, func(mount string) bool {
		return kubeadm.IsPlaceholder(mount) || mount != "" && strings.HasPrefix(path.Clean(file)+"/", strings.TrimSuffix(path.Clean(mount), "/")+"/")
	})
}
