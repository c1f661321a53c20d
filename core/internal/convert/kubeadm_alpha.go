package convert

import (
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// The alpha formats were read in k/k cmd/kubeadm/app/apis/kubeadm, in each version's
// types.go and conversion.go. No kubeadm that reads them was at hand.

func (d document) toV1Alpha2() {
	d.move("nodeName", "nodeRegistration/name", "criSocket", "nodeRegistration/criSocket")
	if d.kind() != kubeadm.Master {
		return
	}
	if !isZero(d.get("noTaintMaster")) {
		d.replace("noTaintMaster", []string{}, "nodeRegistration/taints")
	}
	d.drop("noTaintMaster", "The taint is the default.")
	if provider := d.get("cloudProvider").Text(); provider != "" {
		d.replace("cloudProvider", provider, "apiServerExtraArgs/cloud-provider", "controllerManagerExtraArgs/cloud-provider", "nodeRegistration/kubeletExtraArgs/cloud-provider")
	}
	d.drop("cloudProvider", "It is empty.")
	if modes := d.get("authorizationModes"); !isZero(modes) {
		d.replace("authorizationModes", kubelet.FlagText("", modes.Value()), "apiServerExtraArgs/authorization-mode")
	}
	d.drop("authorizationModes", "It is empty.")
	d.drop("privilegedPods", "kubeadm no longer runs the control plane as privileged pods.")
	d.drop("imagePullPolicy", "kubeadm no longer sets a pull policy for the control plane's pods.")
	d.gatherToken()
	d.splitEtcd()
}

func (d document) gatherToken() {
	var token edit.Pairs
	for _, key := range []string{"token", "tokenTTL", "tokenUsages", "tokenGroups"} {
		if value := d.get(key); !isZero(value) {
			name := strings.ToLower(strings.TrimPrefix(key, "token"))
			if name == "" {
				name = key
			}
			if value.Kind == tree.String && value.Text() == "0" {
				value = &tree.Node{Kind: tree.String, Scalar: "0s"}
			}
			token = append(token, edit.Pair{Key: name, Value: value})
			d.note(key, "Move "+key+" into bootstrapTokens", "")
			d.delete(key)
		}
		d.drop(key, "It is empty.")
	}
	if token != nil {
		d.set("bootstrapTokens", []any{token})
	}
}

func (d document) splitEtcd() {
	external := !isZero(d.get("etcd/endpoints"))
	for _, key := range d.children("etcd") {
		switch path := below("etcd", key); key {
		case "endpoints", "caFile", "certFile", "keyFile":
			if external {
				d.move(path, "etcd/external/"+key)
			}
			d.drop(path, "It counts only with etcd.endpoints.")
		case "image", "dataDir", "extraArgs", "serverCertSANs", "peerCertSANs":
			if !external {
				d.move(path, "etcd/local/"+key)
			}
			d.drop(path, "It does not count with an external etcd.")
		case "selfHosted":
			d.drop(path, "kubeadm no longer hosts etcd in the cluster.")
		}
	}
}

func (d document) toV1Alpha3() {
	if d.kind() == kubeadm.Node {
		d.set("kind", kubeadm.Join)
		d.move("advertiseAddress", "apiEndpoint/advertiseAddress", "bindPort", "apiEndpoint/bindPort")
	}
	if d.kind() != kubeadm.Master {
		return
	}
	d.set("kind", kubeadm.Cluster)
	d.note("kind", "Split MasterConfiguration into ClusterConfiguration and a document for each other part", "kubeadm's v1alpha3 format has no MasterConfiguration.")
	d.move("api/controlPlaneEndpoint", "controlPlaneEndpoint")
	d.moveToInit("api/advertiseAddress", "apiEndpoint/advertiseAddress")
	d.moveToInit("api/bindPort", "apiEndpoint/bindPort")
	d.moveToInit("bootstrapTokens", "bootstrapTokens")
	d.moveToInit("nodeRegistration", "nodeRegistration")
	d.tidy("api")
	d.extract("kubeletConfiguration", "baseConfig", kubelet.APIVersion, kubelet.Kind)
	d.extract("kubeProxy", "config", kubeadm.ProxyAPIVersion, kubeadm.Proxy)
}

// extract gives a component's settings a document of their own. They belong under
// the key proper. kubeadm ignored those beside it, and they move too.
func (d document) extract(component, proper, apiVersion, kind string) {
	for _, parent := range []string{component + "/" + proper, component} {
		for _, key := range d.children(parent) {
			path := below(parent, key)
			if path == component+"/"+proper || key == "apiVersion" || key == "kind" {
				d.delete(path)
				continue
			}
			into, reason := d.sibling(apiVersion, kind), ""
			if parent == component {
				reason = "It stood outside " + proper + ", where kubeadm lost it without a word. It takes effect from now on."
			}
			if into.get(below("", key)) != nil {
				d.drop(path, "It is set in "+kind+" too, which is the value that counted.")
				continue
			}
			d.carry(path, into, below("", key))
			d.note(path, "Move "+shown(path)+" into the "+kind+" document", reason)
			if key == "featureGates" {
				into.gatesAsMap()
			}
		}
	}
	d.tidy(component)
}

// gatesAsMap rewrites featureGates in the flag's form, which the oldest files have.
func (d document) gatesAsMap() {
	if gates := d.get("featureGates"); gates != nil && gates.Kind == tree.String {
		pairs := edit.Pairs{}
		for pair := range strings.FieldsFuncSeq(gates.Text(), func(r rune) bool { return r == ',' || r == ' ' }) {
			name, value, _ := strings.Cut(pair, "=")
			// What is no boolean stays text, for the rules to report.
			gate := edit.Pair{Key: name, Value: value}
			if on, err := strconv.ParseBool(value); err == nil {
				gate.Value = on
			}
			pairs = append(pairs, gate)
		}
		d.set("featureGates", pairs)
	}
}

func (d document) toV1Beta1() {
	switch d.kind() {
	case kubeadm.Init:
		d.move("apiEndpoint", "localAPIEndpoint")
	case kubeadm.Join:
		d.joinToV1Beta1()
	case kubeadm.Cluster:
		d.clusterToV1Beta1()
	}
}

func (d document) clusterToV1Beta1() {
	for _, component := range []string{"apiServer", "controllerManager", "scheduler"} {
		for i := range d.get(component + "ExtraVolumes").ItemsAt() {
			d.invertWritable(component + "ExtraVolumes/" + strconv.Itoa(i))
		}
		d.move(component+"ExtraArgs", component+"/extraArgs", component+"ExtraVolumes", component+"/extraVolumes")
	}
	d.move("apiServerCertSANs", "apiServer/certSANs")
	if gate := d.get("featureGates/CoreDNS"); gate != nil && isZero(gate) {
		d.replace("featureGates/CoreDNS", "kube-dns", "dns/type")
	} else if gate != nil {
		d.note("featureGates/CoreDNS", "Remove featureGates.CoreDNS", "CoreDNS is the default.")
		d.delete("featureGates/CoreDNS")
	}
	for _, gate := range []string{"SelfHosting", "StoreCertsInSecrets", "HighAvailability", "DynamicKubeletConfig", "Auditing"} {
		d.drop("featureGates/"+gate, "kubeadm gave up this feature, and refuses the gate.")
	}
	d.drop("auditPolicy", "kubeadm no longer sets up auditing. To keep it, put the audit-policy-file and audit-log flags in apiServer.extraArgs, and their paths in apiServer.extraVolumes.")
	if strings.Contains(d.get("unifiedControlPlaneImage").Text(), "/hyperkube") {
		d.replace("unifiedControlPlaneImage", true, "useHyperKubeImage")
	}
	d.drop("unifiedControlPlaneImage", "Each component runs from its own image in imageRepository.")
	const image = "etcd/local/image"
	if repository, tag, ok := strings.Cut(strings.Replace(d.get(image).Text(), "/etcd-amd64:", "/etcd:", 1), "/etcd:"); ok {
		d.set("etcd/local/imageRepository", repository)
		d.replace(image, tag, "etcd/local/imageTag")
	}
	d.drop(image, "The image must be named etcd now; give its imageRepository and imageTag.")
}

// invertWritable keeps a volume's mode: it was read-only by default, and is now writable by default.
func (d document) invertWritable(volume string) {
	readOnly := isZero(d.get(volume + "/writable"))
	d.carry(volume+"/writable", d, volume+"/readOnly")
	d.set(volume+"/readOnly", readOnly)
	d.note(volume, "Set readOnly: "+strconv.FormatBool(readOnly)+" on the volume "+d.get(volume+"/name").Text(), "readOnly replaces writable, with the opposite default.")
}

func (d document) joinToV1Beta1() {
	const token = "discovery/bootstrapToken/"
	d.move("discoveryTimeout", "discovery/timeout")
	shared := d.get("token").Text()
	d.moveOr("tlsBootstrapToken", "discovery/tlsBootstrapToken", shared)
	if d.get("discoveryFile").Text() != "" {
		d.move("discoveryFile", "discovery/file/kubeConfigPath")
	} else {
		d.moveOr("discoveryToken", token+"token", shared)
		if servers := d.get("discoveryTokenAPIServers"); servers.Get("0") != nil {
			d.set(token+"apiServerEndpoint", servers.Get("0"))
			d.note("discoveryTokenAPIServers", "Move the first of discoveryTokenAPIServers to discovery.bootstrapToken.apiServerEndpoint", "kubeadm only ever used the first.")
			d.delete("discoveryTokenAPIServers")
		}
		d.move("discoveryTokenCACertHashes", token+"caCertHashes", "discoveryTokenUnsafeSkipCAVerification", token+"unsafeSkipCAVerification")
	}
	if shared != "" {
		d.note("token", "Move token into discovery", "")
		d.delete("token")
	}
	for _, key := range []string{"token", "discoveryFile", "discoveryToken", "discoveryTokenAPIServers", "discoveryTokenCACertHashes", "discoveryTokenUnsafeSkipCAVerification"} {
		d.drop(key, "This way of discovery is not in use.")
	}
	d.drop("clusterName", "A joining node takes it from the cluster.")
	d.drop("featureGates", "A joining node takes them from the cluster.")
	if !isZero(d.get("controlPlane")) {
		d.set("controlPlane", edit.Pairs{})
		d.move("apiEndpoint", "controlPlane/localAPIEndpoint")
		return
	}
	d.drop("controlPlane", "A worker leaves it out.")
	d.drop("apiEndpoint", "It counts only on a control-plane node.")
}
