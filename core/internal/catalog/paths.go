package catalog

// Where kubeadm, systemd-resolved and the runtimes keep a node's files, in every release that has them.
const (
	KubeletConfigPath  = "/var/lib/kubelet/config.yaml"
	KubeadmFlagsPath   = "/var/lib/kubelet/kubeadm-flags.env"
	InstanceConfigPath = "/var/lib/kubelet/instance-config.yaml"
	ResolvedConfPath   = "/run/systemd/resolve/resolv.conf"
	ContainerdPath     = "/etc/containerd/config.toml"
	DockerPath         = "/etc/docker/daemon.json"
)

// The folder and the name that kgen gives a node's kubelet patch. kubeadm has no default folder.
const (
	PatchesDir = "/etc/kubernetes/patches"
	// KubeletDir is the default of --root-dir.
	KubeletDir = "/var/lib/kubelet"
	// BackupSuffix follows a file's name in that of its backup.
	BackupSuffix = ".kgen-backup"
	// ManifestsDir holds the static pods.
	ManifestsDir = "/etc/kubernetes/manifests"
	PatchName    = "kubeletconfiguration+strategic.yaml"
)
