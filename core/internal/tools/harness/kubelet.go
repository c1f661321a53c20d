package harness

import (
	"context"
	"errors"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// DropInDir is where a run's drop-ins are in the jail.
const DropInDir = "/etc/kubernetes/kubelet.conf.d"

// A Kubelet is one start of a real kubelet, against a mock runtime and a mock API server.
//
// Certificates, runtime sockets and listening addresses that the files or the flags name are provided.
// These flags are appended, none of which has a field: --root-dir, --cert-dir, --kubeconfig,
// --bootstrap-kubeconfig, --lock-file and --exit-on-lock-contention. Releases with dockershim get
// --container-runtime=remote. Those without an endpoint field get the flag, unless it is given.
type Kubelet struct {
	Release catalog.Release
	Host
	// Config is the text of the file for --config. If it is empty, that flag is not added.
	Config string
	// DropIns are the files of --config-dir, by relative name. If it is nil, that flag is not added.
	DropIns map[string]string
	Args    []string
	// ValidateOnly stops after loading, validation and gates. It is cheaper, but misses late refusals
	// (quantities, eviction signals, the CPU manager, swap) and gives no Effective.
	ValidateOnly bool
	// WantMetrics also fetches /metrics.
	WantMetrics bool
}

// A KubeletResult is what a kubelet made of its input.
type KubeletResult struct {
	Outcome
	// Deprecated names the flags that it called deprecated, without dashes.
	Deprecated []string
	// Warnings are its warnings about gates, such as "Setting GA feature gate NodeSwap=true".
	Warnings []string
	// Effective is what /configz has under "kubeletconfig". It is nil if that was not served,
	// as without enableServer or enableDebuggingHandlers.
	Effective map[string]any
	Metrics   string
}

// stopMessage is the first complaint after validation, which ValidateOnly provokes.
const stopMessage = "cannot exit on lock file contention: no lock file specified"

var (
	namedCertificate = regexp.MustCompile(`(?:clientCAFile|tlsCertFile|tlsPrivateKeyFile|[-_](?:ca|cert|key)[-_]file)["']?[:= ]+["']?(/[^\s"',}]+)`)
	namedSocket      = regexp.MustCompile(`[eE]ndpoint["']?[:= ]+["']?(?:unix://)?(/[^\s"',}]+)`)
	namedAddress     = regexp.MustCompile(`[aA]ddress["']?[:= ]+["']?(\d+\.\d+\.\d+\.\d+)`)
	cloudProvider    = regexp.MustCompile(`--cloud[-_]provider[= ](\w+)`)
	endpointFlag     = regexp.MustCompile(`--container[-_]runtime[-_]endpoint`)
	deprecatedFlag   = regexp.MustCompile(`(?m)^Flag --(\S+) has been deprecated`)
	gateWarning      = regexp.MustCompile(`(Setting (?:GA|deprecated) feature gate \S+=\w+)`)
	// From 1.36 the warning is a structured log entry.
	gateEntry = regexp.MustCompile(`Warning: setting (GA|deprecated) feature gate\..*featureGate"?[=:]"(\w+)"[ ,]"?value"?[=:](\w+)`)
)

// Run starts the kubelet. An error means that there is no verdict; a refusal is a verdict.
func (k Kubelet) Run(ctx context.Context) (*KubeletResult, error) {
	return remembered(k.Release, k, func() (*KubeletResult, error) {
		var result *KubeletResult
		err := inJail(k.Release, k.Host, func(j *jail) (err error) {
			result, err = k.runIn(ctx, j)
			return err
		})
		return result, err
	})
}

func (k Kubelet) runIn(ctx context.Context, j *jail) (*KubeletResult, error) {
	text := strings.Join(slices.Concat([]string{strings.Join(k.Args, " "), k.Config},
		slices.Collect(maps.Values(k.DropIns)), slices.Collect(maps.Values(k.Files))), "\n")
	provideCertificates(j, text)
	args := k.writeFiles(j)
	if k.ValidateOnly {
		log, _, err := j.run(ctx, "kubelet", append(args, "--exit-on-lock-contention=true")...)
		return judgeKubelet(log, strings.Contains(log, stopMessage)), err
	}
	if slices.ContainsFunc(captures(cloudProvider, text), func(name string) bool { return name != "external" }) {
		return nil, errors.New("in-tree cloud providers are not started, since they call their cloud: use ValidateOnly")
	}
	provideRuntimesAndAddresses(j, text)
	j.serveAPI()
	args = append(args, "--exit-on-lock-contention=false", "--kubeconfig="+mockKubeconfig, "--bootstrap-kubeconfig=")
	if k.Release.HasDockershim() {
		args = append(args, "--container-runtime=remote")
	}
	p, err := j.start(ctx, "kubelet", args...)
	if err != nil {
		return nil, err
	}
	return k.watch(p)
}

// writeFiles puts the configuration in the jail, and returns the command line that reads it.
func (k Kubelet) writeFiles(j *jail) []string {
	args := append(slices.Clone(k.Args), "--root-dir=/var/lib/kubelet", "--cert-dir=/var/lib/kubelet/pki", "--lock-file=")
	if k.Config != "" {
		j.write(catalog.KubeletConfigPath, k.Config)
		args = append(args, "--config="+catalog.KubeletConfigPath)
	}
	if k.DropIns != nil {
		j.mkdir(DropInDir)
		for name, content := range k.DropIns {
			j.write(DropInDir+"/"+name, content)
		}
		args = append(args, "--config-dir="+DropInDir)
	}
	if !k.Release.HasEndpointField() && !slices.ContainsFunc(k.Args, endpointFlag.MatchString) {
		args = append(args, "--container-runtime-endpoint="+catalog.ContainerdEndpoint)
	}
	return args
}

func provideCertificates(j *jail, text string) {
	pair, err := keyPair()
	j.check(err)
	const own = "/var/lib/kubelet/pki/kubelet"
	for _, path := range append(captures(namedCertificate, text), own+".crt", own+".key", own+"-server-current.pem") {
		if !j.exists(path) {
			j.write(path, string(pair))
		}
	}
}

func provideRuntimesAndAddresses(j *jail, text string) {
	for _, socket := range captures(namedSocket, text+"\nendpoint="+catalog.ContainerdEndpoint) {
		j.serveRuntime(socket)
	}
	for _, word := range captures(namedAddress, text) {
		if address, err := netip.ParseAddr(word); err == nil && address.IsGlobalUnicast() && address.As4()[0] < 224 && address.As4()[0] > 0 {
			j.addAddress(address)
		}
	}
}

func saysStarted(log string) bool { return strings.Contains(log, "Started kubelet") }

// watch waits until the kubelet serves or ends.
func (k Kubelet) watch(p *process) (*KubeletResult, error) {
	p.await(saysStarted)
	server, serves := awaitServer(p)
	var served KubeletResult
	if serves {
		served.Effective = server.configz()
		if k.WantMetrics {
			served.Metrics, _ = server.get("/metrics")
		}
	}
	started := served.Effective != nil || !p.ended()
	if !started {
		if _, err := p.status(); err != nil {
			return nil, err
		}
	}
	result := judgeKubelet(p.log(), started)
	result.Effective, result.Metrics = served.Effective, served.Metrics
	return result, nil
}

func judgeKubelet(log string, passed bool) *KubeletResult {
	result := &KubeletResult{
		Outcome:    Outcome{Verdict: Accepted, Log: log},
		Deprecated: captures(deprecatedFlag, log),
		Warnings:   captures(gateWarning, gateEntry.ReplaceAllString(log, "Setting $1 feature gate $2=$3")),
	}
	if !passed {
		result.Verdict, result.Message = Rejected, lastWord(log)
	} else if complaint := lenientComplaint(log); complaint != "" {
		result.Verdict, result.Message = Lenient, complaint
	}
	return result
}
