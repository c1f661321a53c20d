package migrate

import (
	"net/url"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/guide"
	"github.com/kgen-project/kgen/core/internal/plan"
)

// The steps here keep a choice about pulls from dropping what the node already has.

func (m *migrator) pullVariable(name string) (found cri.Variable) {
	for _, runtime := range m.node.Runtimes {
		for _, variable := range runtime.Environment {
			if variable.Name == name {
				found = variable
			}
		}
	}
	return found
}

// withNodesProxy adds to the choices what the node's files show of its proxy, and of the addresses that must go round it.
func (m *migrator) withNodesProxy(values choice.Values, given []string) (choice.Values, []string) {
	if !values.Has("http-proxy") && !values.Has("no-proxy") {
		return values, given
	}
	if !values.Has("http-proxy") && plan.Table().Read(&values, "http-proxy", m.pullVariable("HTTPS_PROXY").Text()) == nil && values.Has("http-proxy") {
		given = append(given, "http-proxy")
	}
	direct := []string{m.pullVariable("NO_PROXY").Text(), values.Get("no-proxy")}
	for _, k := range m.node.Kubelets {
		direct = append(direct, k.Flag("node-ip").Text())
	}
	for _, file := range m.node.Kubeadm {
		cluster := file.Cluster()
		direct = append(direct, cluster.Get("networking", "podSubnet").Text(), cluster.Get("networking", "serviceSubnet").Text(),
			(&url.URL{Host: cluster.Get("controlPlaneEndpoint").Text()}).Hostname())
	}
	noProxy, items := plan.Table().Find("no-proxy"), []string{}
	for item := range strings.SplitSeq(strings.Join(direct, ","), ",") {
		// An entry that the choice would not take could not be written safely.
		if standard, wayOut := noProxy.Standard(item); wayOut == "" && standard != "" {
			items = append(items, standard)
		}
	}
	return noProxy.With(values, strings.Join(items, ",")), given
}

// checkProxyArrived refuses a proxy that another of the node's files overrides.
func (m *migrator) checkProxyArrived() {
	proxy, used := m.desired.Get("http-proxy"), m.pullVariable("HTTPS_PROXY")
	// The file for a login holds the same proxy, with a user in front.
	_, server, _ := strings.Cut(proxy, "//")
	if m.cause = "http-proxy"; m.counts(m.cause) && m.Root != nil && used.Text() != "" && !strings.HasSuffix(strings.TrimSuffix(used.Text(), "/"), server) {
		m.undeliverable(m.describe(ruleChoice, used.At, "Give the runtime the proxy "+proxy, ""), used.At.Name()+" overrides it. Take the proxy out of that file.")
	}
}

// checkRegistriesStay refuses to write a registry's file from some of the three choices, where the others have a part in it.
func (m *migrator) checkRegistriesStay() {
	if len(m.node.Runtimes) == 0 || m.desired.Runtime == choice.Docker {
		return
	}
	for _, present := range m.node.Runtimes[0].Registries().Sorted() {
		_, isRewritten := m.desired.Registries[present.Host]
		_, mirrors := present.ForCRIO()
		needed := guide.If(isRewritten && mirrors != nil, []string{"registry-mirror"})
		for _, endpoint := range present.Endpoints {
			_, server, _ := strings.Cut(endpoint.URL, "//")
			server, _, _ = strings.Cut(server, "/")
			if _, isChosen := m.desired.Registries[server]; isChosen && !isRewritten && m.desired.Runtime == choice.Containerd {
				needed = append(needed, "registry-mirror")
			}
			needed = append(needed, guide.If(isRewritten && endpoint.SkipVerify, "registry-insecure"),
				guide.If(isRewritten && endpoint.CAs != nil && m.desired.Runtime == choice.Containerd, "registry-ca"))
		}
		if at := slices.IndexFunc(needed, func(name string) bool { return name != "" && !m.counts(name) }); at >= 0 && m.err == nil {
			m.err = choice.Refuse("registry-mirror registry-ca registry-insecure",
				"The node's settings for "+present.Host+" would have to be written again, and the choices give only a part of them.", "Give its "+needed[at]+" too.")
		}
	}
}
