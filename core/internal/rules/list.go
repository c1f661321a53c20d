package rules

// A Topic is a group of rules.
type Topic struct {
	Name  string
	Rules []*Rule
}

// Topics returns every rule.
func Topics() []Topic {
	return append(kubeletTopics(), []Topic{
		{"Files", fileRules()},
		{"The kubelet's service", serviceRules()},
		{"The host", hostRules()},
		{"The cgroup driver", driverRules()},
		{"Container runtimes", runtimeRules()},
		{"containerd", containerdRules()},
		{"kubeadm", kubeadmRules()},
	}...)
}
