package catalog

// Where kubeadm, systemd-resolved and the runtimes keep a node's files, in every release that has them.
const (
	KubeletConfigPath  = "/var/lib/kubelet/config.yaml"
	KubeadmFlagsPath   = "/var/lib/kubelet/kubeadm-flags.env"
	InstanceConfigPath = "/var/lib/kubelet/instance-config.yaml"
	ResolvedConfPath   = "/run/systemd/resolve/resolv.conf"
	ContainerdPath     = "/etc/containerd/config.toml"
	DockerPath         = "/etc/docker/daemon.json"
	// KubeletDir is the default of --root-dir, and KubeletCertDir that of --cert-dir.
	KubeletDir     = "/var/lib/kubelet"
	KubeletCertDir = "/var/lib/kubelet/pki"
	// CertificatesDir is the default of kubeadm's certificatesDir.
	CertificatesDir = "/etc/kubernetes/pki"
	// ManifestsDir holds the static pods.
	ManifestsDir = "/etc/kubernetes/manifests"
)

// The folder and the name that kgen gives a node's kubelet patch. kubeadm has no default folder.
const (
	PatchesDir = "/etc/kubernetes/patches"
	PatchName  = "kubeletconfiguration+strategic.yaml"
)

// FstabPath lists the host's mounts and swap.
const FstabPath = "/etc/fstab"

// BackupSuffix follows a file's name in that of its backup.
const BackupSuffix = ".kgen-backup"
