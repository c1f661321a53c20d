package kubespray

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/distribution"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/parse"
	"github.com/kgen-project/kgen/core/internal/render"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/stable"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// readOnly pairs more fields with their variables, as plainVariables does. A key of a map follows a slash.
const readOnly = `failCgroupV1 kubelet_fail_cgroup_v1 evictionHard eviction_hard staticPodPath kube_manifest_dir
	tlsMinVersion tls_min_version tlsCipherSuites tls_cipher_suites cpuManagerPolicyOptions kubelet_cpu_manager_policy_options
	memorySwap/swapBehavior kubelet_swap_behavior authentication/webhook/enabled kubelet_authentication_token_webhook
	kubeReserved/cpu kube_cpu_reserved kubeReserved/memory kube_memory_reserved kubeReserved/pid kube_pid_reserved
	kubeReserved/ephemeral-storage kube_ephemeral_storage_reserved systemReserved/ephemeral-storage system_ephemeral_storage_reserved
	systemReserved/cpu system_cpu_reserved systemReserved/memory system_memory_reserved systemReserved/pid system_pid_reserved`

// otherVariables are the other variables whose names start with kubelet_, without that prefix.
const otherVariables = `address authorization_mode_webhook binary_checksum checksums config_dir config_extra_args config_extra_args_cgroupfs custom_flags
	download_url enforce_node_allocatable feature_gates flexvolumes_plugins_dir kubelet_cgroups_cgroupfs preferred_address_types runtime_cgroups
	runtime_cgroups_cgroupfs secure_addresses static_pod_path systemd_hardening systemd_wants_dependencies tracing tracing_endpoint tracing_sampling_rate_per_million`

// dropped are the variables that Kubespray read up to 2.26, with those that took their place.
const dropped = `kubelet_node_config_extra_args kubelet_config_extra_args kubelet_node_custom_flags kubelet_custom_flags
	eviction_hard_control_plane eviction_hard kube_master_cpu_reserved kube_cpu_reserved`

const extraArgs = "kubelet_config_extra_args"

// defaults are the template's, with the roles' defaults filled in.
const defaults = `authentication: {x509: {clientCAFile: ` + caPath + `}}
cgroupDriver: systemd
clusterDomain: cluster.local
eventRecordQPS: 50
kubeReserved: {cpu: 100m, memory: 256Mi, ephemeral-storage: 500Mi, pid: "1000"}
kubeletCgroups: /system.slice/kubelet.service
maxParallelImagePulls: 1
protectKernelDefaults: true
rotateCertificates: true
shutdownGracePeriod: 60s
shutdownGracePeriodCriticalPods: 20s
staticPodPath: /etc/kubernetes/manifests
systemReserved: {cpu: 500m, memory: 512Mi, ephemeral-storage: 500Mi, pid: "1000"}
`

func claims(file *source.File, _ bool) bool {
	keys := distribution.TopKeys(file.Text)
	return !slices.Contains(keys, "kind") && slices.ContainsFunc(keys, func(key string) bool {
		return key == "container_manager" || key == "kube_version" || key == "kube_network_plugin" ||
			strings.Contains(key, "_") && slices.Contains(strings.Fields(plainVariables+readOnly+" kubelet_config_extra_args kubelet_custom_flags kubelet_feature_gates "+dropped), key)
	})
}

// An inventory is the variables of some files. Ansible merges nothing: a variable's last value counts whole.
type inventory struct {
	*distribution.Setup
	docs []*tree.Doc
	// views has the kubelet's fields of each document that sets any.
	views map[*tree.Doc]*tree.Doc
}

func (v *inventory) find(name string) (*tree.Doc, *tree.Entry) {
	for _, doc := range slices.Backward(v.docs) {
		if entry := doc.Root.Entry(name); entry != nil {
			return doc, entry
		}
	}
	return nil, &tree.Entry{}
}

func (v *inventory) value(name string) *tree.Node {
	_, entry := v.find(name)
	return entry.Value
}

// isOn reads a switch as Ansible's bool filter does.
func (v *inventory) isOn(name string, otherwise bool) bool {
	if value := v.value(name); value != nil && !distribution.IsTemplate(value.Text()) {
		return value.Scalar == true || slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(value.Text()))
	}
	return otherwise
}

func read(s *distribution.Setup) {
	v := &inventory{Setup: s, views: map[*tree.Doc]*tree.Doc{}}
	files := slices.Clone(s.Loose)
	// The group "all" is the weakest, and a host the strongest.
	rank := func(file *source.File) string {
		return guide.If(!strings.Contains(file.Name, "group_vars/all"), "1") + guide.If(strings.Contains(file.Name, "host"), "1") + "/" + file.Name
	}
	stable.Sort(files, func(a, b *source.File) int { return strings.Compare(rank(a), rank(b)) })
	for _, file := range files {
		v.docs = append(v.docs, s.Parse(file, tree.YAML)...)
	}
	if len(v.docs) == 0 {
		return
	}
	s.ReleaseBy(v.value("kube_version"))
	s.Facts.Runtime, s.Facts.Init = cmp.Or(s.Facts.Runtime, cri.Owner(v.value("container_manager").Text())), cmp.Or(s.Facts.Init, choice.Systemd)
	v.noteNames()
	s.Kubelets = []kubelet.Inputs{v.kubelet()}
}

func (v *inventory) kubelet() kubelet.Inputs {
	last := v.docs[len(v.docs)-1]
	own := &kubelet.Distribution{
		Name: "Kubespray", At: distribution.Top(last), Config: defaults, FieldsGoIn: "its variable, or kubelet_config_extra_args",
		Computed: map[string]string{
			"address": "the node's", "clusterDNS": "by the DNS add-ons", "resolvConf": "by the operating system", "containerRuntimeEndpoint": "the chosen runtime's",
		},
	}
	swaps := !v.isOn("kubelet_fail_swap_on", true)
	own.Config += guide.If(swaps, "memorySwap: {swapBehavior: LimitedSwap}\n") + guide.If(!v.isOn("kubelet_authorization_mode_webhook", true), "authorization: {mode: AlwaysAllow}\n")
	for _, scope := range []string{"kube", "system"} {
		slice := cmp.Or(v.value(scope+"_reserved_cgroups_for_service_slice").Text(), scope+".slice")
		own.Config += guide.If(v.isOn(scope+"_reserved", false), render.Entry(scope+"ReservedCgroup", "/"+slice))
	}
	for pair := range slices.Chunk(strings.Fields(plainVariables+readOnly), 2) {
		if keys := strings.Split(pair[0], "/"); keys[0] != "memorySwap" || swaps {
			v.addField(keys, pair[1])
		}
	}
	v.addLists()
	in := kubelet.Inputs{Distribution: own, WholeCommand: true}
	for _, doc := range v.docs {
		in.Patches = append(in.Patches, guide.If(v.views[doc] != nil, []*tree.Doc{v.views[doc]})...)
	}
	if doc, entry := v.find(extraArgs); doc != nil && !v.isTemplate(entry) {
		in.Patches = append(in.Patches, doc.View(entry.Key))
	}
	if doc, entry := v.find("kubelet_custom_flags"); doc != nil {
		in.Args = v.JoinedFlags(distribution.Items(doc, entry))
	}
	holder, _ := v.find(extraArgs)
	own.Place = cmp.Or(holder, last).View(extraArgs)
	own.Place.Place = placeOfNew
	return in
}

// placeOfNew returns where a field goes that no variable sets yet. An extra argument must not be a key that the template writes too.
func placeOfNew(path []string) []string {
	isInTemplate := strings.Contains("\n"+defaults, "\n"+path[0]+":") || slices.Contains(strings.Fields("featureGates clusterDNS authorization memorySwap enforceNodeAllocatable"), path[0])
	if variable := variableOf(path); variable != nil || isInTemplate {
		return variable
	}
	return append([]string{extraArgs}, path...)
}

// isTemplate records a variable that Ansible fills in.
func (v *inventory) isTemplate(entry *tree.Entry) bool {
	found := distribution.IsTemplate(fmt.Sprint(entry.Value.Value()))
	// The sample inventory derives these two from other variables.
	if found && entry.Key != "dns_domain" && entry.Key != "kube_manifest_dir" {
		v.Skip(entry.KeySpan, entry.Key, "it is a template", false)
	}
	return found
}

// addField gives the view of a variable's document the field that the template pastes it into.
func (v *inventory) addField(keys []string, name string) {
	doc, entry := v.find(name)
	if doc == nil || entry.Value.Kind == tree.Null || v.isTemplate(entry) || entry.Value.Kind == tree.Map && len(entry.Value.Entries) == 0 {
		return
	}
	value := entry.Value
	switch isQuoted := slices.Contains(quotedFields, keys[0]); {
	case isQuoted && value.Scalar != nil:
		value = &tree.Node{Kind: tree.String, Scalar: fmt.Sprint(value.Scalar), Span: value.Span}
	case value.Kind == tree.String:
		// The text is pasted as it is, so the kubelet may read a number or a boolean in it.
		if pasted, err := parse.As(tree.YAML, (&source.File{Text: value.Text()}).All()); err == nil && pasted.Root.Kind < tree.List {
			value = &tree.Node{Kind: pasted.Root.Kind, Scalar: pasted.Root.Scalar, Span: value.Span}
		}
	}
	v.put(doc, keys, entry.KeySpan, value)
}

// addLists adds the fields that the template builds from a list or a text.
func (v *inventory) addLists() {
	doc, gates := v.find("kubelet_feature_gates")
	if len(gates.Value.ItemsAt()) == 0 {
		doc, gates = v.find("kube_feature_gates")
	}
	for _, item := range gates.Value.ItemsAt() {
		if name, value, _ := strings.Cut(item.Text(), "="); !distribution.IsTemplate(item.Text()) {
			v.put(doc, []string{"featureGates", name}, item.Span, &tree.Node{Kind: tree.Bool, Scalar: strings.EqualFold(value, "true"), Span: item.Span})
		}
	}
	if doc, entry := v.find("kubelet_enforce_node_allocatable"); strings.Trim(entry.Value.Text(), `"`) != "" && !v.isTemplate(entry) {
		list := &tree.Node{Kind: tree.List, Span: entry.Value.Span}
		for item := range strings.SplitSeq(entry.Value.Text(), ",") {
			list.Items = append(list.Items, &tree.Node{Kind: tree.String, Scalar: strings.TrimSpace(item), Span: list.Span})
		}
		v.put(doc, []string{"enforceNodeAllocatable"}, entry.KeySpan, list)
	}
}

func (v *inventory) put(doc *tree.Doc, keys []string, at source.Span, value *tree.Node) {
	if v.views[doc] == nil {
		v.views[doc] = &tree.Doc{Root: &tree.Node{Kind: tree.Map, Span: at}, Span: doc.Span, Outer: doc, Place: variableOf}
	}
	parent := v.views[doc].Root
	for _, key := range keys[:len(keys)-1] {
		if parent.Get(key) == nil {
			parent.Entries = append(parent.Entries, tree.Entry{Key: key, KeySpan: at, Value: &tree.Node{Kind: tree.Map, Span: at}})
		}
		parent = parent.Get(key)
	}
	parent.Entries = append(parent.Entries, tree.Entry{Key: keys[len(keys)-1], KeySpan: at, Value: value})
}

// variableOf returns where a field is in a file of variables, or nil if its variable has another shape.
func variableOf(path []string) []string {
	pairs := strings.Fields(plainVariables + readOnly)
	for depth := range path {
		if at := slices.Index(pairs, strings.Join(path[:depth+1], "/")); at >= 0 && at%2 == 0 {
			return append([]string{pairs[at+1]}, path[depth+1:]...)
		}
	}
	return nil
}

// noteNames notes the variables that look like the kubelet's, and that Kubespray does not read.
func (v *inventory) noteNames() {
	known := strings.Fields(plainVariables + readOnly + " kubelet_" + strings.Join(strings.Fields(otherVariables), " kubelet_"))
	old := strings.Fields(dropped)
	for _, doc := range v.docs {
		for _, entry := range doc.Root.Entries {
			if at := slices.Index(old, entry.Key); at >= 0 && at%2 == 0 {
				v.Note(distribution.Note{
					Kind: distribution.Ignored, At: entry.KeySpan, IsUnsure: true, Message: "From " + catalog.OldestKubespray + ", Kubespray does not read " + entry.Key + ".",
					Fix: "Set " + old[at+1] + " in the folder of that group of nodes.",
				})
			} else if strings.HasPrefix(entry.Key, "kubel") && !slices.Contains(known, entry.Key) && !strings.HasPrefix(entry.Key, "kubelet_csr_approver") {
				v.NoteUnknown(entry.KeySpan, entry.Key, known, false, distribution.Renamer(doc, entry.Key))
			}
		}
	}
}
