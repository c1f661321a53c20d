package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/kubelet"
)

var conflictingSettings = Rule{
	ID:       "conflicting-settings",
	Title:    "Kubelet settings contradict each other",
	Severity: Error,
	Why: "Some values are fine alone but not together, and a default counts as much as a written value: " +
		"imageGCHighThresholdPercent: 75 is below the low threshold's default of 80.",
	Fix:    "Change one of the settings.",
	Log:    "failed to validate kubelet configuration",
	Source: measuredOnKubelets,
	Check: eachKubelet(func(k kubeletPass) {
		for _, pair := range settingPairs(k) {
			if pair.conflicts && k.Release.HasField(pair.first) && k.Release.HasField(pair.second) {
				message := fmt.Sprintf("%s %s %s.", k.describe(pair.first), pair.relation, k.describe(pair.second))
				k.refuseTogether(Finding{Message: message, Fix: pair.fix}, pair.first, pair.second)
			}
		}
		checkRunOnce(k)
	}),
}

// A settingPair is two fields that the kubelet checks against each other.
type settingPair struct {
	first, relation, second string
	conflicts               bool
	fix                     string
}

func settingPairs(k kubeletPass) []settingPair {
	maxAge, grace, critical := k.Duration("imageMaximumGCAge"), k.Duration("shutdownGracePeriod"), k.Duration("shutdownGracePeriodCriticalPods")
	return []settingPair{{
		"imageGCLowThresholdPercent", "must be below", "imageGCHighThresholdPercent",
		k.Int("imageGCLowThresholdPercent") >= k.Int("imageGCHighThresholdPercent"),
		"Set both, the low threshold below the high one.",
	}, {
		"imageMaximumGCAge", "must be above", "imageMinimumGCAge",
		maxAge > 0 && maxAge <= k.Duration("imageMinimumGCAge"),
		"Raise imageMaximumGCAge, or lower imageMinimumGCAge.",
	}, {
		"shutdownGracePeriodCriticalPods", "is a part of, and must not exceed,", "shutdownGracePeriod",
		critical > grace && k.Feature("GracefulNodeShutdown"),
		"Make shutdownGracePeriod the whole time, for ordinary and critical pods together.",
	}, {
		"shutdownGracePeriodByPodPriority", "excludes", "shutdownGracePeriod",
		len(k.List("shutdownGracePeriodByPodPriority")) > 0 && (grace > 0 || critical > 0),
		"Keep either the list or the two periods.",
	}, {
		"maxParallelImagePulls", "is above 1, which contradicts", "serializeImagePulls",
		k.Int("maxParallelImagePulls") > 1 && k.Bool("serializeImagePulls"),
		"Set serializeImagePulls: false beside it.",
	}, {
		"systemCgroups", "needs a value for", "cgroupRoot",
		k.Text("systemCgroups") != "" && k.Text("cgroupRoot") == "",
		"Set cgroupRoot: /.",
	}, {
		"enableSystemLogQuery", "contradicts", "enableSystemLogHandler",
		k.Bool("enableSystemLogQuery") && !k.Bool("enableSystemLogHandler"),
		"Turn both on, or both off.",
	}, {
		"iptablesDropBit", "must differ from", "iptablesMasqueradeBit",
		k.Release.NeedsDistinctIPTablesBits() && k.Bool("makeIPTablesUtilChains") && k.Int("iptablesDropBit") == k.Int("iptablesMasqueradeBit"),
		"Choose two different bits.",
	}, {
		"kubeAPIBurst", "must be above 0 to go with", "kubeAPIQPS",
		k.Int("kubeAPIBurst") == 0 && k.Int("kubeAPIQPS") > 0,
		"Set kubeAPIBurst to kubeAPIQPS or more.",
	}, {
		"logging.vmodule", "works only with the text format, not", "logging.format",
		len(k.List("logging.vmodule")) > 0 && k.Text("logging.format") == "json",
		"Remove logging.vmodule, or log as text.",
	}, {
		"preloadedImagesVerificationAllowlist", "needs NeverVerifyAllowlistedImages, not", "imagePullCredentialsVerificationPolicy",
		len(k.List("preloadedImagesVerificationAllowlist")) > 0 && k.Text("imagePullCredentialsVerificationPolicy") != "NeverVerifyAllowlistedImages",
		"Choose that policy, or remove the list.",
	}, {
		"authentication.webhook.enabled", "leaves no way to authenticate, with", "authentication.anonymous.enabled",
		k.Release.NeedsAnAuthenticator() && !k.Bool("authentication.webhook.enabled") && !k.Bool("authentication.anonymous.enabled") &&
			k.Text("authentication.x509.clientCAFile") == "",
		"Turn on the webhook, or set authentication.x509.clientCAFile.",
	}}
}

func checkRunOnce(k kubeletPass) {
	finding := Finding{Message: "runOnce makes the kubelet exit after one round of static pods, so it cannot run a node.", Fix: "Remove runOnce."}
	switch setting, arg := k.Setting("runOnce"), k.Flag("runonce"); {
	case k.Bool("runOnce"):
		finding.At = setting.Span
	case setting == nil && arg.Text() == "true":
		finding.At = arg.Span
	default:
		return
	}
	if k.Release.RefusesRunOnce() {
		finding.Message = fmt.Sprintf("runOnce is no longer allowed in %s.", k.Release)
		k.refuse(finding)
	} else {
		k.report(finding)
	}
}

var tlsSettings = Rule{
	ID:       "tls-settings",
	Title:    "The kubelet cannot serve with its TLS settings",
	Severity: Error,
	Why: "Its server speaks HTTP/2, which requires one of the two ECDHE AES_128_GCM_SHA256 ciphers. " +
		"A certificate needs its key, and each curve must be one that Go knows.",
	Fix:    "Correct the TLS settings.",
	Log:    "TLSConfig.CipherSuites is missing an HTTP/2-required AES_128_GCM_SHA256 cipher",
	Source: measuredOnKubelets,
	Check: eachKubelet(func(k kubeletPass) {
		checkCurves(k)
		if k.Value("enableServer") == false {
			return
		}
		checkHTTP2Ciphers(k)
		if (k.Text("tlsCertFile") == "") != (k.Text("tlsPrivateKeyFile") == "") {
			finding := Finding{
				Message: fmt.Sprintf("%s and %s go together.", k.describe("tlsCertFile"), k.describe("tlsPrivateKeyFile")),
				Fix:     "Set both, or neither.",
			}
			k.refuseTogether(finding, "tlsCertFile", "tlsPrivateKeyFile")
		}
	}),
}

func checkHTTP2Ciphers(k kubeletPass) {
	const rsa, ecdsa = "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"
	setting, ciphers := k.Setting("tlsCipherSuites"), k.Strings("tlsCipherSuites")
	isStrict := k.Release.HasStrictHTTP2Ciphers()
	if len(ciphers) == 0 || len(choiceFindings(k, setting)) > 0 || k.Text("tlsMinVersion") == "VersionTLS13" && !isStrict {
		return
	}
	if !slices.Contains(ciphers, rsa) && !slices.Contains(ciphers, ecdsa) {
		k.refuse(Finding{
			At: setting.Span, Message: "tlsCipherSuites lacks the cipher that HTTP/2 requires.",
			Fix: "Add " + rsa + " or " + ecdsa + ", or set tlsMinVersion: VersionTLS13.",
		})
	}
	isForbidden := func(name string) bool { return strings.HasPrefix(name, "TLS_RSA_") || !isAEADCipher(name) }
	if first := slices.IndexFunc(ciphers, isForbidden); isStrict && first >= 0 &&
		slices.ContainsFunc(ciphers[first:], func(name string) bool { return !isForbidden(name) }) {
		k.refuse(Finding{
			At: itemSpan(setting, first), Message: "tlsCipherSuites has " + ciphers[first] + ", which HTTP/2 forbids, before one that it allows.",
			Fix: "Put the ECDHE ciphers with GCM or CHACHA20 first.",
		})
	}
}

func isAEADCipher(name string) bool {
	return strings.Contains(name, "_GCM_") || strings.Contains(name, "CHACHA20")
}

func checkCurves(k kubeletPass) {
	seen := map[int64]bool{}
	for i, item := range k.List("tlsCurvePreferences") {
		id, _ := item.(int64)
		finding := Finding{At: itemSpan(k.Setting("tlsCurvePreferences"), i), Fix: "List each curve once, out of " + kubelet.Format(k.Release.TLSCurves()) + "."}
		switch {
		case seen[id]:
			finding.Message = fmt.Sprintf("tlsCurvePreferences has %d twice.", id)
			k.refuse(finding)
		case !slices.Contains(k.Release.TLSCurves(), id):
			finding.Message = fmt.Sprintf("tlsCurvePreferences has %d, which is no curve that the kubelet knows.", id)
			k.refuse(finding)
		}
		seen[id] = true
	}
}

var kubeletAddress = Rule{
	ID:       "kubelet-address",
	Title:    "The kubelet cannot listen where it is told to",
	Severity: Error,
	Why:      "address takes an IP address, not a host name, and each of the kubelet's three servers needs a port of its own.",
	Fix:      "Give an IP address, and ports that differ.",
	Log:      "Failed to listen and serve",
	Source:   measuredOnKubelets,
	Check: eachKubelet(func(k kubeletPass) {
		isServing := k.Value("enableServer") != false
		if address := k.Setting("address"); address.Written() && address.Text() != "" && (isServing || k.Int("readOnlyPort") > 0) {
			if _, ok := kubelet.ParseIP(address.Text()); !ok {
				k.refuseValue(address, "is no IP address", "Write an address such as 0.0.0.0, without a port.")
			}
		}
		ports := []string{"readOnlyPort", "healthzPort", "port"}
		if !isServing {
			ports = ports[:2]
		}
		for i, first := range ports {
			for _, second := range ports[i+1:] {
				if k.Int(first) > 0 && k.Int(first) == k.Int(second) {
					finding := Finding{Message: fmt.Sprintf("%s is the same as %s.", k.describe(first), k.describe(second)), Fix: "Give each its own port."}
					k.refuseTogether(finding, first, second)
				}
			}
		}
	}),
}

var clusterDNSAddress = Rule{
	ID:       "cluster-dns-address",
	Title:    "clusterDNS has an entry that is no IP address",
	Severity: Error,
	Why:      "The kubelet starts and skips the entry. With none left, pods get the node's own name servers and cannot resolve Services.",
	Fix:      "List the cluster IP of the DNS Service, one address an item.",
	Log:      "Invalid clusterDNS IP",
	Source:   measuredOnKubelets,
	Check: eachKubelet(func(k kubeletPass) {
		for i, text := range k.Strings("clusterDNS") {
			if _, ok := kubelet.ParseIP(text); !ok {
				k.report(Finding{
					At:      itemSpan(k.Setting("clusterDNS"), i),
					Message: "clusterDNS has " + showValue(text) + ", which is no IP address, so the kubelet skips it.",
				})
			}
		}
	}),
}
