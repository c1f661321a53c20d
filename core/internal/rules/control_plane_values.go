package rules

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/controlplane"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
)

var controlPlaneValue = Rule{
	ID: "control-plane-value", Title: "A program of the control plane refuses a flag's value", Severity: Error,
	Why:    "The API server, the controller manager and the scheduler exit on a value that is not of the flag's type, and on some flags without their companions.",
	Fix:    "Correct the value.",
	Log:    `Error: invalid argument "30" for "--event-ttl" flag: time: missing unit in duration "30"`,
	Source: controlPlaneSource,
	Check: eachArg(func(c commandPass, arg *controlplane.Arg) {
		switch isPort := arg.Name == "port" || arg.Name == "insecure-port"; {
		case arg.Type == "" || !isWellFormed(arg) || kubeadm.IsPlaceholder(arg.Value):
		case !arg.HasValue && arg.Type != "bool":
			c.report(arg, arg.Name, Finding{Message: fmt.Sprintf("%s does not start, since --%s has no value.", c.Program, arg.Name), Fix: "Give it a value."})
		case isPort && strings.Trim(arg.Value, "0") != "" && c.Program.RefusesInsecurePort(c.release) && controlplane.Last(c.args, arg.Name) == arg:
			c.report(arg, arg.Name, Finding{
				Message: fmt.Sprintf("%s %s has no insecure port, and does not start unless --%s is 0.", c.Program, c.release, arg.Name),
				Fix:     "Remove --" + arg.Name + ". " + insecurePortAdvice, Edits: arg.Remove(), NeedsConsent: true,
			})
		default:
			if err := c.checkValue(arg); err != nil {
				c.report(arg, arg.Name, Finding{Message: fmt.Sprintf("%s refuses %s for --%s: %s.", c.Program, showValue(arg.Value), arg.Name, brief(err.Error()))})
			} else if need := c.unmetNeed(arg); need != "" {
				c.report(arg, arg.Name, Finding{
					Message: fmt.Sprintf("%s does not start with --%s %s.", c.Program, arg.Name, need), Fix: "Meet that need, or remove --" + arg.Name + ".",
				})
			}
		}
	}),
}

// unmetNeed says what a flag needs of the others, if they do not give that.
func (c commandPass) unmetNeed(arg *controlplane.Arg) string {
	has := func(name string) bool { return controlplane.Last(c.args, name) != nil }
	isSet := func(name string) bool { return has(name) && controlplane.Last(c.args, name).Value != "" }
	const issuer, client = "oidc-issuer-url", "oidc-client-id"
	switch {
	case strings.HasPrefix(arg.Name, "oidc-"):
		isFirst := arg == c.args[slices.IndexFunc(c.args, func(a *controlplane.Arg) bool { return strings.HasPrefix(a.Name, "oidc-") })]
		if isFirst && (isSet(issuer) != isSet(client) || !isSet(issuer) && c.release.OIDCFlagsNeedIssuer()) {
			return "unless --" + issuer + " and --" + client + " are both set"
		}
	case arg.Name == "admission-control" && (has("enable-admission-plugins") || has("disable-admission-plugins")):
		return "unless it is the only list of admission plugins"
	case strings.HasPrefix(arg.Name, "log-json-") || strings.HasPrefix(arg.Name, "log-text-"):
		isOn, err := strconv.ParseBool(cmp.Or(arg.Value, "true"))
		mayHaveGate := slices.ContainsFunc(c.args, func(a *controlplane.Arg) bool {
			return a.Name == "feature-gates" && (strings.Contains(a.Value, "Alpha") || kubeadm.IsPlaceholder(a.Value))
		})
		if (isOn || err != nil) && !mayHaveGate && c.release.LogOptionsNeedGate() {
			return "unless the feature gate LoggingAlphaOptions is on"
		}
	}
	return ""
}

func (c commandPass) checkValue(arg *controlplane.Arg) error {
	text := arg.Value
	unless := func(isRight bool, cause string) error {
		if isRight {
			return nil
		}
		return errors.New("it must be " + cause)
	}
	allItems := func(isRight func(string) bool) bool {
		return !slices.ContainsFunc(strings.Split(text, ","), func(item string) bool { return !isRight(item) })
	}
	switch {
	case arg.Name == "version" || arg.Name == "runtime-config" || !arg.HasValue:
		return nil
	case arg.Name == "logging-format":
		return unless(text == "text" || text == "json", "text or json")
	case arg.Name == "address" && arg.Type != "ip" && text != "":
		_, isAddress := kubelet.ParseIP(text)
		return unless(isAddress, "an IP address")
	case arg.Type == "namedCertKey":
		files, _, _ := strings.Cut(text, ":")
		return unless(strings.Count(files, ",") == 1, "a certificate's and a key's path, with a comma between them")
	case arg.Type == "traceLocation":
		return unless(text == "" || strings.Contains(text, ".") && strings.Count(text, ":") == 1, "a place such as file.go:234")
	case arg.Name == "authorization-mode":
		return unless(text == "" || allItems(func(mode string) bool {
			return slices.Contains([]string{"Node", "RBAC", "Webhook", "ABAC", "AlwaysAllow", "AlwaysDeny"}, strings.Trim(mode, `"`))
		}), "a list of Node, RBAC, Webhook, ABAC, AlwaysAllow or AlwaysDeny")
	case arg.Name == "service-cluster-ip-range" && c.Program == catalog.APIServer, arg.Type == "cidrs":
		return unless(text == "" || allItems(isAddressRange), "address ranges such as 10.96.0.0/12")
	case arg.Type == "ip":
		_, isAddress := kubelet.ParseIP(strings.TrimSpace(text))
		return unless(isAddress || text == "" && c.release.TakesEmptyAddress(), "an IP address")
	case arg.Type == "portRange":
		return unless(isPortRange(strings.TrimSpace(text)), "a range of ports such as 30000-32767")
	case arg.Type == "Level":
		_, err := strconv.ParseInt(text, 10, 32)
		return unless(err == nil, "a whole number")
	case arg.Type == "stringToString" || arg.Type == "mapStringString":
		return unless(strings.Contains(text, "="), "key=value")
	}
	return kubelet.CheckFlagValue(strings.Replace(arg.Type, "float32", "float", 1), text)
}

func isAddressRange(text string) bool {
	address, bits, _ := strings.Cut(strings.TrimSpace(text), "/")
	parsed, isAddress := kubelet.ParseIP(address)
	size, err := strconv.Atoi(bits)
	return isAddress && err == nil && netip.PrefixFrom(parsed, size).IsValid()
}

// isPortRange takes "80", "80-90" and "80+10".
func isPortRange(text string) bool {
	first, second, isPair := strings.Cut(strings.Replace(text, "+", "-", 1), "-")
	low, lowErr := strconv.ParseUint(first, 10, 16)
	high, highErr := strconv.ParseUint(second, 10, 16)
	if strings.Contains(text, "+") {
		high += low
	}
	return text == "" || lowErr == nil && (!isPair || highErr == nil && low <= high && high < 1<<16)
}
