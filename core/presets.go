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
		preset("ha", "Highly available", "The first of several control plane nodes behind a load balancer.",
			"control-plane-endpoint=lb.example.test:6443&pod-cidr=10.244.0.0/16"),
		preset("company", "Company network", "A proxy, and a mirror with a private CA.",
			"http-proxy=http://proxy.example.test:3128&no-proxy=.example.test,192.0.2.0/24"+
				"&registry-mirror=docker.io=https://harbor.example.test/v2/hub&registry-ca=harbor.example.test=/etc/ssl/corp.pem"),
		preset("gpu", "GPU worker", "NVIDIA's handler, and a taint that keeps other pods off.",
			"role=worker&gpu=nvidia&node-label=pool=gpu&node-taint=nvidia.com/gpu:NoSchedule"),
		preset("low-latency", "Low latency", "A worker whose Guaranteed pods get CPUs of their own, and huge pages.",
			"role=worker&cpus=32&memory=128Gi&reserve=gke&reserved-cpus=0-1&hugepages=1Gi=16"),
		preset("raspberry-pi", "Raspberry Pi", "Raspberry Pi OS, with the memory cgroup turned on.", "os=raspberry-pi&cpus=4&memory=8Gi"),
	}
}
