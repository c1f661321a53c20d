package kubespray

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/target"
)

// The variables' names were read in kubernetes-sigs/kubespray 2.27 to 2.31: in the roles' defaults, and
// in roles/kubernetes/node/templates/kubelet-config.v1beta1.yaml.j2, which is "the template" below.

// kubeletPath is the file that the template becomes.
const kubeletPath = "/etc/kubernetes/kubelet-config.yaml"

// caPath is the template's own name for the cluster's CA.
const caPath = "/etc/kubernetes/ssl/ca.crt"

const fileName = "kubespray-vars.yaml"

// variables collects group_vars, each run of them under its reason.
type variables struct {
	node *desired.Node
	text strings.Builder
	// extra are the settings for kubelet_config_extra_args.
	extra desired.Settings
}

func (v *variables) explain(reason string) { v.text.WriteString("\n# " + reason + "\n") }

func (v *variables) set(name string, value any) { v.text.WriteString(render.Entry(name, value)) }

// files returns the variables, and the kubelet's settings as they end up. Its error is a *choice.Error.
func files(n *desired.Node) ([]render.File, error) {
	if err := cmp.Or(target.RefuseTemplates(n, "Ansible"), refuseUnwritten(n)); err != nil {
		return nil, err
	}
	// Kubespray works out the DNS address: by default it is that of a cache on each node.
	settings := n.Settings.Chosen().Where(func(s desired.Setting) bool { return s.Field != "clusterDNS" || given(n, s.Field) })
	v := &variables{node: n}
	v.runtime()
	v.runtimeExtras()
	v.controlPlane()
	v.network()
	for _, setting := range slices.Concat(settings, undoneDefaults(settings)) {
		if setting.Field == "registerWithTaints" && !given(n, setting.Field) {
			continue // The host's file has them.
		}
		if err := v.add(setting); err != nil {
			return nil, err
		}
	}
	for _, scope := range []string{"kube", "system"} {
		if err := v.reservation(scope); err != nil {
			return nil, err
		}
	}
	if flags := slices.DeleteFunc(n.OwnFlags(), func(flag desired.Flag) bool { return slices.Contains(hostChoices, flag.Cause) }); len(flags) > 0 {
		v.explain("The kubelet's flags that have no field.")
		v.set("kubelet_custom_flags", strings.Split(render.JoinFlags(flags, "\n"), "\n"))
	}
	if len(v.extra) > 0 {
		v.explain("The rest. Ansible does not merge maps, so join this with any that the inventory has.")
		v.text.WriteString(render.Section(extraArgs, render.Explained(v.extra)[1:]))
	}
	shown := target.View(n, settings, kubeletPath, "Kubespray")
	shown.Content = strings.Replace(shown.Content, "clientCAFile: "+desired.ClientCAPath, "clientCAFile: "+caPath, 1)
	return slices.Concat([]render.File{{
		Name: fileName, Apply: render.Create,
		Note:    "Variables for the inventory. Create it in " + folderOf(n) + ".",
		Content: render.Header(n) + "# For " + folderOf(n) + ". The names were read from Kubespray " + catalog.NewestKubespray + ".\n" + v.text.String(),
	}}, hostFile(n), []render.File{shown}, render.Manifests(n)), nil
}

// undoneDefaults returns the kubelet's own defaults for fields where Kubespray's would clash with the settings.
func undoneDefaults(settings desired.Settings) desired.Settings {
	var undone desired.Settings
	undo := func(field string, value any) {
		if settings.Value(field) == nil {
			undone = append(undone, desired.Setting{Field: field, Value: value, Reason: "The kubelet's default. Kubespray's would clash with a setting above."})
		}
	}
	if slices.ContainsFunc(settings, func(s desired.Setting) bool { return strings.HasPrefix(s.Field, "shutdownGracePeriod") }) {
		undo("shutdownGracePeriod", "0s")
		undo("shutdownGracePeriodCriticalPods", "0s")
	}
	if settings.Value("serializeImagePulls") == false {
		undo("maxParallelImagePulls", yamlText("null"))
	}
	return undone
}

// yamlText is what the template should paste, as it is.
type yamlText string

// given reports whether "set" names a top-level field.
func given(n *desired.Node, field string) bool {
	return slices.ContainsFunc(n.All("set"), func(assignment string) bool { return strings.HasPrefix(assignment, field+"=") })
}

func (v *variables) runtime() {
	v.explain("The runtime, and its cgroup driver, which must match the kubelet's.")
	switch v.node.Runtime {
	case choice.CRIO:
		v.set("container_manager", "crio")
		v.set("crio_cgroup_manager", string(v.node.CgroupDriver))
	case choice.Docker:
		v.set("container_manager", "docker")
		v.set("docker_cgroup_driver", string(v.node.CgroupDriver))
	default:
		v.set("container_manager", "containerd")
		v.set("containerd_use_systemd_cgroup", v.node.CgroupDriver == choice.DriverSystemd)
	}
	if v.node.ImageRepository != "" {
		v.explain("The mirror that holds Kubernetes' images, the pause image included.")
		v.set("kube_image_repo", v.node.ImageRepository)
	}
}

// network writes only ranges that were chosen: Kubespray's defaults are not kubeadm's, and a cluster keeps its own.
func (v *variables) network() {
	ranges := [][2]string{{"kube_service_addresses", v.node.ServiceCIDR}, {"kube_pods_subnet", v.node.PodCIDR}}
	if v.node.ServiceCIDR == choice.DefaultServiceCIDR {
		if ranges = ranges[1:]; v.node.PodCIDR == "" {
			return
		}
	}
	v.explain("These cannot change once the cluster exists.")
	if v.node.DualStack() || v.node.IPv6First() {
		v.set("ipv4_stack", !v.node.IPv6First())
		v.set("ipv6_stack", true)
	}
	for _, named := range ranges {
		for _, prefix := range choice.Ranges(named[1]) {
			if prefix.Addr().Is4() {
				v.set(named[0], prefix.String())
				continue
			}
			v.set(named[0]+"_ipv6", prefix.String())
			if named[0] == "kube_pods_subnet" {
				v.set("kube_network_node_prefix_ipv6", 64)
			}
		}
	}
}

// plainVariables pairs the fields that the template takes from one variable each with that variable.
const plainVariables = `
address kubelet_bind_address
cgroupDriver kubelet_cgroup_driver
clusterDomain dns_domain
containerLogMaxFiles kubelet_logfiles_max_nr
containerLogMaxSize kubelet_logfiles_max_size
containerRuntimeEndpoint cri_socket
cpuManagerPolicy kubelet_cpu_manager_policy
eventRecordQPS kubelet_event_record_qps
failSwapOn kubelet_fail_swap_on
healthzBindAddress kubelet_healthz_bind_address
healthzPort kubelet_healthz_port
imageGCHighThresholdPercent kubelet_image_gc_high_threshold
imageGCLowThresholdPercent kubelet_image_gc_low_threshold
kubeletCgroups kubelet_kubelet_cgroups
makeIPTablesUtilChains kubelet_make_iptables_util_chains
maxParallelImagePulls kubelet_max_parallel_image_pulls
maxPods kubelet_max_pods
nodeStatusUpdateFrequency kubelet_status_update_frequency
podPidsLimit kubelet_pod_pids_limit
protectKernelDefaults kubelet_protect_kernel_defaults
readOnlyPort kube_read_only_port
resolvConf kube_resolv_conf
rotateCertificates kubelet_rotate_certificates
seccompDefault kubelet_seccomp_default
serverTLSBootstrap kubelet_rotate_server_certificates
shutdownGracePeriod kubelet_shutdown_grace_period
shutdownGracePeriodCriticalPods kubelet_shutdown_grace_period_critical_pods
streamingConnectionIdleTimeout kubelet_streaming_connection_idle_timeout
topologyManagerPolicy kubelet_topology_manager_policy
topologyManagerScope kubelet_topology_manager_scope
`

func (v *variables) plainVariable(field string) string {
	if field == "failCgroupV1" && v.node.Kubernetes.RefusesCgroupV1() {
		return "kubelet_fail_cgroup_v1"
	}
	_, rest, _ := strings.Cut(plainVariables, "\n"+field+" ")
	name, _, _ := strings.Cut(rest, "\n")
	return name
}

// add routes one setting. A key that the template always writes must not be an extra argument: it would be there twice.
func (v *variables) add(s desired.Setting) error {
	if err := v.refuseFixed(s); err != nil {
		return err
	}
	if name := v.plainVariable(s.Field); name != "" {
		v.explain(s.Reason)
		return v.setPlain(name, s)
	}
	entries, _ := s.Value.(desired.Object)
	items, _ := s.Value.([]any)
	switch {
	case s.Field == "kubeReserved" || s.Field == "systemReserved" || s.Field == "memorySwap" && v.swaps():
	case strings.HasSuffix(s.Field, "ReservedCgroup") && v.enforces(strings.TrimSuffix(s.Field, "ReservedCgroup")):
	case s.Field == "authentication" || s.Field == "authorization":
		return v.access(s)
	case s.Field == "evictionHard" && len(entries) > 0:
		v.explain(s.Reason)
		v.set("eviction_hard", entries)
	case s.Field == "featureGates" && len(entries) > 0:
		var gates []any
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			gates = append(gates, fmt.Sprint(name, "=", entries[name]))
		}
		v.explain(s.Reason + " For the kubelet, this replaces kube_feature_gates.")
		v.set("kubelet_feature_gates", gates)
	case s.Field == "enforceNodeAllocatable" && len(items) > 0:
		v.explain(s.Reason)
		v.set("kubelet_enforce_node_allocatable", strings.ReplaceAll(strings.Trim(fmt.Sprint(items), "[]"), " ", ","))
	default:
		v.extra = append(v.extra, s)
	}
	return nil
}

func (v *variables) swaps() bool { return v.node.Settings.Value("failSwapOn") == false }

func (v *variables) setPlain(name string, s desired.Setting) error {
	value, err := pasted(s.Field, s.Value)
	if err != nil {
		return err
	}
	v.set(name, value)
	if s.Field == "failSwapOn" && v.swaps() {
		entries, _ := v.node.Settings.Value("memorySwap").(desired.Object)
		behavior, _ := entries["swapBehavior"].(string)
		v.text.WriteString("# Which pods may swap. Left out, Kubespray would write LimitedSwap.\n")
		return v.setPlain("kubelet_swap_behavior", desired.Setting{Field: "memorySwap.swapBehavior", Value: behavior})
	}
	return nil
}

// quotedFields are those around whose values the template has quotes of its own.
var quotedFields = []string{"address", "healthzBindAddress", "resolvConf", "nodeStatusUpdateFrequency", "kubeReserved", "systemReserved"}

// pasted returns a value that keeps its meaning when the template pastes it into YAML.
func pasted(field string, value any) (any, error) {
	if text, ready := value.(yamlText); ready {
		return string(text), nil
	}
	text, isText := value.(string)
	quoted := slices.Contains(quotedFields, field)
	switch {
	case !isText:
	case quoted && strings.ContainsFunc(text, func(r rune) bool { return r == '"' || r == '\\' || r < ' ' || r > '~' }):
		return nil, choice.Refuse("set installer", fmt.Sprintf("Kubespray's template cannot carry %.80q as %s.", text, field), "Give a value without quotes, backslashes or special characters.")
	case !quoted:
		return quote.YAML(text), nil
	}
	return value, nil
}

// refuseFixed refuses a setting that Kubespray decides by itself.
func (v *variables) refuseFixed(s desired.Setting) error {
	switch s.Field {
	case "clusterDNS":
		return choice.Refuse("set installer", "Kubespray works out clusterDNS from its DNS add-ons.", "Leave it out, and set dns_mode or enable_nodelocaldns in the inventory.")
	case "staticPodPath":
		return choice.Refuse("set installer", "Kubespray needs its own staticPodPath, for the control plane and each node's load balancer.", "Leave it out.")
	case "cgroupRoot", "systemCgroups", "kubeletCgroups":
		if v.node.CgroupDriver == choice.DriverCgroupfs {
			return choice.Refuse("set installer", "With the cgroupfs driver, Kubespray overwrites "+s.Field+".", "Leave it out, or choose cgroup-driver systemd.")
		}
	}
	return nil
}

// access writes authentication or authorization, of which the template lets one key vary.
func (v *variables) access(s desired.Setting) error {
	entries, _ := s.Value.(desired.Object)
	name, webhook := "kubelet_authorization_mode_webhook", entries["mode"] == "Webhook"
	written := desired.Object{"mode": "AlwaysAllow"}
	if webhook {
		written["mode"] = "Webhook"
	}
	if s.Field == "authentication" {
		inner, _ := entries["webhook"].(desired.Object)
		name, webhook = "kubelet_authentication_token_webhook", inner["enabled"] == true
		written = desired.Object{"anonymous": desired.Object{"enabled": false}, "webhook": desired.Object{"enabled": webhook}, "x509": desired.Object{"clientCAFile": desired.ClientCAPath}}
	}
	if !reflect.DeepEqual(entries, written) {
		return choice.Refuse("set installer", "Of "+s.Field+", Kubespray's template can only turn the webhook on or off.", "Leave the rest of it out.")
	}
	v.explain(s.Reason)
	v.set(name, webhook)
	return nil
}

func (v *variables) enforces(scope string) bool {
	items, _ := v.node.Settings.Value("enforceNodeAllocatable").([]any)
	return slices.Contains(items, any(scope+"-reserved")) || slices.Contains(items, any(scope+"-reserved-compressible"))
}

// enforcedPIDs stands in for an amount that was not planned: the template always writes one, and enforcing makes it a limit.
const enforcedPIDs = "10000"

// reservation writes every amount of "kube" or "system", since Kubespray has a default for each.
func (v *variables) reservation(scope string) error {
	field, enforced := scope+"Reserved", v.enforces(scope)
	amounts := desired.Object{"cpu": "0", "memory": "0", "ephemeral-storage": "0", "pid": "0"}
	reason := "Nothing is reserved as " + field + ". Left out, Kubespray would reserve amounts of its own."
	for _, s := range v.node.Settings.Where(func(s desired.Setting) bool { return s.Field == field }) {
		planned, _ := s.Value.(desired.Object)
		maps.Copy(amounts, planned)
		reason = s.Reason
	}
	v.explain(reason)
	for _, resource := range slices.Sorted(maps.Keys(amounts)) {
		amount, err := pasted(field, amounts[resource])
		if err != nil {
			return err
		}
		if enforced && resource == "pid" && amount == "0" {
			v.text.WriteString("# Kubespray always writes this, and enforcing makes it a limit on the daemons' threads.\n")
			amount = enforcedPIDs
		}
		v.set(scope+"_"+strings.ReplaceAll(resource, "-", "_")+"_reserved", amount)
	}
	v.text.WriteString("# True only to enforce the amounts in a cgroup. They are reserved either way.\n")
	v.set(scope+"_reserved", enforced)
	if cgroup, _ := v.node.Settings.Value(field + "Cgroup").(string); enforced {
		// Kubespray puts a slash before this for the kubelet, and uses it as it is in units.
		slice := strings.TrimPrefix(cgroup, "/")
		if quote.YAML(slice) != slice || !strings.HasSuffix(slice, ".slice") || strings.Contains(slice, "/") {
			return choice.Refuse("set installer", fmt.Sprintf("Kubespray enforces a reservation in a systemd slice, and %sCgroup is %.80q.", field, cgroup), "Give one such as /"+scope+".slice.")
		}
		v.set(scope+"_reserved_cgroups_for_service_slice", slice)
	}
	return nil
}
