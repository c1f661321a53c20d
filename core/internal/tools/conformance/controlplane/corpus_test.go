//go:build conformance

package controlplane

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// A corpus draws arguments for one program. The values that should suit a flag are the defaults that the program itself logs.
type corpus struct {
	*rand.Rand
	release  catalog.Release
	defaults map[string]string
	own      []string
	// anyFlag, anyGate and anyPlugin are the names of every program and release.
	anyFlag, anyGate, anyPlugin []string
}

var loggedFlag = regexp.MustCompile(`FLAG: --([\w-]+)=(".*")`)

// isHarnesses reports whether the harness sets a flag, or a flag ends the program before any verdict.
func isHarnesses(name string) bool {
	return slices.Contains(strings.Fields("help version tls-cert-file tls-private-key-file kubeconfig master etcd-servers write-config-to "+
		"service-account-key-file service-account-signing-key-file service-account-issuer logtostderr log-file log-dir"), name)
}

func newCorpus(t *testing.T, release catalog.Release, program catalog.Component, seed uint64) *corpus {
	log, _, err := harness.ControlPlane(t.Context(), release, program, "-v=1")
	if err != nil {
		t.Fatal(err)
	}
	c := &corpus{Rand: rand.New(rand.NewPCG(seed, uint64(release)<<8+uint64(len(program)))), release: release, defaults: map[string]string{}}
	for _, match := range loggedFlag.FindAllStringSubmatch(log, -1) {
		if value, err := strconv.Unquote(match[2]); err == nil && !isHarnesses(match[1]) && value != "<nil>" {
			c.defaults[match[1]] = strings.Trim(value, "[]")
		}
	}
	c.own, c.anyGate = slices.Sorted(maps.Keys(c.defaults)), catalog.AllGateNames()
	for _, r := range catalog.Releases() {
		c.anyPlugin = append(c.anyPlugin, r.AdmissionPlugins()...)
		for _, other := range catalog.Components() {
			c.anyFlag = append(c.anyFlag, other.Flags(r)...)
		}
	}
	c.anyFlag = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(c.anyFlag))), isHarnesses)
	c.anyPlugin = slices.Compact(slices.Sorted(slices.Values(c.anyPlugin)))
	return c
}

func (c *corpus) pick(from ...string) string { return from[c.IntN(len(from))] }

func (c *corpus) misspell(name string) string {
	at := c.IntN(len(name))
	return c.pick(name[:at]+name[at+1:], name[:at]+name[at:at+1]+name[at:], name+"s", strings.ToUpper(name[:1])+strings.ToLower(name[1:]),
		strings.ReplaceAll(name, "-", "_"), strings.ReplaceAll(name, "-", ""))
}

func (c *corpus) withDefault() string {
	name := c.pick(c.own...)
	return "--" + name + "=" + c.defaults[name]
}

// otherValue gives a flag a value of any type, unless its default is text, which may name a file that the jail lacks.
func (c *corpus) otherValue() string {
	for {
		name := c.pick(c.own...)
		if value := c.defaults[name]; value == "true" || value == "false" || value != "" && value[0] >= '0' && value[0] <= '9' {
			return "--" + name + "=" + c.pick("yes", "True", "", "3000", "1.5", "10m", "1d", "30 s", "5Gi", "192.0.2.300", "localhost", "1,000", `"5"`)
		}
	}
}

func (c *corpus) gate() string {
	gates := c.release.Gates()
	name := gates[c.IntN(len(gates))].Name
	name = c.pick(name, name, name, name, name, c.pick(c.anyGate...), c.misspell(name))
	return c.pick("", "", "", "", "", "", "", " ") + name +
		c.pick("=true", "=true", "=true", "=true", "=false", "=false", "=False", "=1", c.pick("", "=on", ":true"))
}

func (c *corpus) plugin() string {
	name := c.pick(c.anyPlugin...)
	return c.pick(name, name, name, name, name, name, c.misspell(name), c.pick(" "+name, ""))
}

func (c *corpus) list(item func() string) string { return c.pick(item(), item(), item()+","+item()) }

// usual are values that guides and bug reports have, right and wrong.
func (c *corpus) usual(program catalog.Component) string {
	if program != catalog.APIServer {
		return c.pick("--port=0", "--port=10252", "--address=127.0.0.1", "--bind-address=0.0.0.0", "--bind-address=::", "--bind-address=", "--profiling=false",
			"--experimental-cluster-signing-duration=87600h", "--cluster-signing-duration=10y", "--pod-eviction-timeout=1m", "--leader-elect",
			"--node-cidr-mask-size=/24", "--terminated-pod-gc-threshold=10", "--tls-min-version=VersionTLS12", "--tls-min-version=1.2", "--v=4", "-v=2", "-v2")
	}
	return c.pick("--insecure-port=0", "--insecure-port=8080", "--authorization-mode=Node,RBAC", "--authorization-mode=Node,rbac", "--cloud-provider=external",
		"--authorization-mode=Node, RBAC", "--service-node-port-range=80-32767", "--service-node-port-range=30000:32767", "--service-node-port-range=9-1",
		"--service-cluster-ip-range=172.28.0.0/20", "--service-cluster-ip-range=172.28.0.0", "--audit-log-maxage=30", "--audit-log-maxsize=100M",
		"--event-ttl=24h", "--anonymous-auth=false", "--enable-swagger-ui=true", "--kubelet-https=true", "--advertise-address=node1",
		"--tls-min-version=VersionTLS12", "--tls-min-version=TLS12", "--runtime-config=api/all=true", "--audit-log-format=json", "--logging-format=txt",
		"--runtime-config=batch/v1,api/ga=true")
}

// draw returns a few arguments, of which one is likely to be wrong.
func (c *corpus) draw(program catalog.Component) []string {
	var args []string
	name, value, _ := strings.Cut(c.withDefault()[2:], "=")
	switch kind := c.IntN(20); {
	case kind < 3:
		args = []string{c.withDefault(), c.withDefault()}
	case kind < 6:
		name = c.pick(c.anyFlag...)
		args = []string{"--" + name + "=" + c.defaults[name]}
	case kind < 8:
		args = []string{"--" + c.misspell(name) + "=" + value}
	case kind < 10:
		args = []string{c.otherValue()}
	case kind < 11:
		args = [][]string{{"--" + name, value}, {"--" + name}, {"-" + name + "=" + value}, {"----" + name + "=" + value}, {"--" + name + " " + value}}[c.IntN(5)]
	case kind < 13:
		args = []string{c.usual(program)}
	case kind < 17 || program != catalog.APIServer:
		args = []string{"--feature-gates=" + c.list(c.gate)}
	default:
		args = []string{c.pick("--enable", "--enable", "--disable") + "-admission-plugins=" + c.list(c.plugin)}
	}
	return append([]string{c.withDefault()}[:c.IntN(2)], args...)
}
