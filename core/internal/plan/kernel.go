package plan

// A Sysctl is one kernel parameter. Only the first of a group has a Reason.
type Sysctl struct{ Name, Value, Reason string }

func (p *Plan) decideKernel() {
	p.Modules = []string{"overlay", "br_netfilter"}
	p.Sysctls = []Sysctl{{"net.ipv4.ip_forward", "1", "The node routes its pods' traffic."}}
	if p.IPv6First() || p.DualStack() {
		p.Sysctls = append(p.Sysctls, Sysctl{"net.ipv6.conf.all.forwarding", "1", ""})
	}
	p.Sysctls = append(p.Sysctls,
		Sysctl{"net.bridge.bridge-nf-call-iptables", "1", "Services' rules must see traffic between pods on one bridge."},
		Sysctl{"net.bridge.bridge-nf-call-ip6tables", "1", ""})
	if p.Settings.Value("protectKernelDefaults") != true {
		return
	}
	p.Sysctls = append(p.Sysctls,
		Sysctl{"vm.overcommit_memory", "1", "With protectKernelDefaults, the kubelet exits unless it finds these values."},
		Sysctl{"vm.panic_on_oom", "0", ""},
		Sysctl{"kernel.panic", "10", ""},
		Sysctl{"kernel.panic_on_oops", "1", ""},
		Sysctl{"kernel.keys.root_maxkeys", "1000000", ""},
		Sysctl{"kernel.keys.root_maxbytes", "25000000", ""})
}
