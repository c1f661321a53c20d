package core

// A Preset is a starting point: choices that suit a kind of node.
type Preset struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	Help  string `json:"help"`
	// Choices leave the release open.
	Choices Choices `json:"choices"`
}

// Presets returns a few starting points.
func Presets() []Preset {
	preset := func(name, label, help, link string) Preset {
		choices, _ := ParseLink(link)
		return Preset{name, label, help, choices}
	}
	return []Preset{
		preset("home-lab", "Home lab with swap", "A small control plane whose Burstable pods may swap.",
			"swap=limited&cgroup=v2&cpus=4&memory=8Gi&pod-cidr=10.244.0.0/16"),
		preset("hardened", "Hardened production", "The CIS kubelet settings, and a reservation sized for the node.",
			"harden=true&reserve=gke&cpus=16&memory=64Gi"),
		preset("alpine", "Alpine with OpenRC", "The cgroupfs driver, and the CNI folder of Alpine's packages.",
			"init=openrc&cni-bin-dir=/usr/libexec/cni&resolver=plain"),
		preset("air-gapped", "Air-gapped", "Every image from your own registry, the pause image included.",
			"image-repository=registry.example.com/k8s"),
	}
}
