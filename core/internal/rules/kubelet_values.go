package rules

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/quantity"
	"github.com/kgen-project/kgen/core/internal/suggest"
)

var valueOutOfRange = Rule{
	ID:       "value-out-of-range",
	Title:    "A kubelet number or duration is out of range",
	Severity: Error,
	Fix:      "Choose a value in the range.",
	Messages: Messages{
		Refusals: []string{
			"must be between", "must not be a negative number", "must not be negative", "must be -1 or greater",
			"must be a positive number", "must be either zero or", "must be greater than", "must be a positive time duration",
			"connectionTimeout must be positive", "must be set between", "idsPerPod must", "invalid MaxFiles", "invalid sync frequency",
			"Must be <= 2147483647", "non-positive interval for NewTicker", "samplingRatePerMillion: Invalid value",
		},
	},
	Check: eachKubelet(func(k kubeletPass) {
		for _, setting := range k.All() {
			if limits, ok := k.Release.Range(setting.Field.Path); ok && setting.Written() && isChecked(k, setting.Field.Path) {
				checkRange(k, setting, limits)
			}
		}
		if factor := k.Setting("memoryThrottlingFactor"); factor.Written() && (k.Float(factor.Path()) <= 0 || k.Float(factor.Path()) > 1) {
			k.refuseValue(factor, "must be above 0 and at most 1", "Choose a factor such as 0.9.")
		}
		const idBlock = 65536
		if ids := k.Setting("userNamespaces.idsPerPod"); ids.Written() && k.Int(ids.Path())%idBlock != 0 {
			k.refuseValue(ids, "must be a multiple of 65536", "Choose 65536, or a multiple of it.")
		}
		if arg := k.Flag("minimum-container-ttl-duration"); strings.HasPrefix(arg.Text(), "-") && arg.Fault == kubelet.ArgOK {
			k.refuse(Finding{At: arg.Span, Message: arg.String() + " must not be negative."})
		}
	}),
}

// isChecked is false for a field that the kubelet does not look at in this configuration.
func isChecked(k kubeletPass, path string) bool {
	switch path {
	case "containerLogMaxFiles", "containerLogMaxSize":
		return !mayUseDockershim(k)
	case "cpuManagerPolicy":
		return k.Feature("CPUManager")
	case "memoryManagerPolicy":
		return k.Feature("MemoryManager")
	case "shutdownGracePeriod", "shutdownGracePeriodCriticalPods", "cpuCFSQuotaPeriod":
		return k.Feature(k.Release.FieldGate(path)) && (path != "cpuCFSQuotaPeriod" || k.Feature("CustomCPUCFSQuotaPeriod"))
	}
	return true
}

func checkRange(k kubeletPass, setting *kubelet.Setting, limits catalog.Range) {
	value, format := k.Int(setting.Field.Path), func(n int64) string { return strconv.FormatInt(n, 10) }
	if setting.Field.Type == catalog.Duration {
		value, format = int64(k.Duration(setting.Field.Path)), func(n int64) string { return time.Duration(n).String() }
	}
	if limits.Has(value) {
		return
	}
	allowed := "from " + format(limits.Min) + " to " + format(limits.Max)
	switch {
	case limits.Max != catalog.Unbounded:
	case limits.Min == 1 && setting.Field.Type == catalog.Duration:
		allowed = "above 0"
	default:
		allowed = format(limits.Min) + " or more"
	}
	if limits.OrZero {
		allowed = "0, or " + allowed
	}
	fix := "Choose a value that is " + allowed + "."
	if preset := k.Default(setting.Field); preset != nil {
		fix = fmt.Sprintf("Choose a value that is %s, or remove the setting to get %s.", allowed, showValue(preset))
	}
	k.refuseValue(setting, "is out of range: it must be "+allowed, fix)
}

var valueNotAllowed = Rule{
	ID:       "value-not-allowed",
	Title:    "A kubelet field has none of its allowed values",
	Severity: Error,
	Fix:      "Choose one of the allowed values.",
	Messages: Messages{
		Refusals: []string{
			"must be one of", "specified for ... Valid options are", "not supported or doesn't exist", "unknown tls version", "unknown authorization mode",
			"unknown configmap and secret manager mode", "unknown policy", "must be omitted or have the value", "non-allowable value",
			"Unsupported log format", "is not a supported algorithm", "is not available for platform",
		},
	},
	Check: eachKubelet(func(k kubeletPass) {
		for _, setting := range k.All() {
			switch path := setting.Field.Path; {
			case path == "cgroupDriver" || path == swapBehaviorPath || !setting.Written() || !isChecked(k, path):
			case setting.Value == "" && setting.Field.Default == nil:
			default:
				for _, finding := range choiceFindings(k, setting) {
					k.refuse(finding)
				}
			}
		}
	}),
}

// choiceFindings judges a string, or each string of a list, against the field's choices.
func choiceFindings(k kubeletPass, setting *kubelet.Setting) []Finding {
	choices := k.Release.Choices(setting.Field.Path)
	if choices == nil {
		return nil
	}
	isList := setting.Field.Type == catalog.List
	words := []string{setting.Text()}
	if isList {
		words = k.Strings(setting.Field.Path)
	}
	var findings []Finding
	for i, word := range words {
		const enough = 20
		if slices.Contains(choices, word) || len(findings) == enough {
			continue
		}
		finding := Finding{At: itemSpan(setting, i), Message: describeSetting(setting) + " is not allowed."}
		if isList {
			finding.Message = fmt.Sprintf("%s does not take %s in %s.", setting.Field.Path, showValue(word), k.Release)
		}
		const listable = 8
		if finding.Fix = "Use a name that kgen schema lists for it."; len(choices) <= listable {
			finding.Fix = "Use " + listWords(choices, "or") + "."
		}
		if suggestion := suggestedChoice(word, choices); suggestion != "" {
			finding.Message += " Did you mean " + suggestion + "?"
			finding.Fix, finding.Edits = "Write "+suggestion+".", k.Change(setting, suggestion)
			if isList {
				finding.Edits = k.Change(setting, slices.Concat(words[:i], []string{suggestion}, words[i+1:]))
			}
		}
		findings = append(findings, finding)
	}
	return findings
}

// suggestedChoice returns the choice that a word misspells. Another digit makes another value, not a slip.
func suggestedChoice(word string, choices []string) string {
	digits := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	}
	if version := "VersionTLS" + digits(word); slices.Contains(choices, version) {
		return version
	}
	if suggestion := suggest.Nearest(word, choices); digits(suggestion) == digits(word) {
		return suggestion
	}
	return ""
}

var unknownCgroupDriver = Rule{
	ID:       "unknown-cgroup-driver",
	Title:    "cgroupDriver is neither systemd nor cgroupfs",
	Severity: Error,
	Fix:      "Write systemd or cgroupfs, in lower case.",
	Check: eachKubelet(func(k kubeletPass) {
		if setting := k.OwnDriver(); setting.Written() {
			for _, finding := range choiceFindings(k, setting) {
				k.report(finding)
			}
		}
	}),
}

var swapBehavior = Rule{
	ID:       "swap-behavior",
	Title:    "swapBehavior has a value that this release lacks",
	Severity: Error,
	Fix:      "Choose a value of this release.",
	Messages: Messages{Refusals: []string{"memorySwap.swapBehavior ... must be one of"}},
	Check: eachKubelet(func(k kubeletPass) {
		setting := k.Setting(swapBehaviorPath)
		switch value := setting.Text(); {
		case value == "":
		case value == catalog.UnlimitedSwap && !k.Release.HasUnlimitedSwap():
			k.refuseValue(setting, "was removed in "+catalog.First(catalog.Release.HasNoSwap).String(),
				"Write LimitedSwap, the one way left to give pods swap: Burstable pods get a share, and others none.",
				k.Change(setting, catalog.LimitedSwap)...)
		case value == catalog.NoSwap && !k.Release.HasNoSwap():
			finding := Finding{
				At:      setting.Span,
				Message: fmt.Sprintf("%s is a value from %s on.", describeSetting(setting), catalog.First(catalog.Release.HasNoSwap)),
				Fix:     "Remove swapBehavior and leave the gate NodeSwap off: pods are then given no swap.",
			}
			if !k.Gate("NodeSwap") {
				finding.Edits = k.Remove(setting)
			}
			k.refuse(finding)
		default:
			for _, finding := range choiceFindings(k, setting) {
				k.refuse(finding)
			}
			checkSwapReachable(k, setting)
		}
	}),
}

// checkSwapReachable warns of swap for pods that failSwapOn rules out. On a host with swap, swap-on says more.
func checkSwapReachable(k kubeletPass, behavior *kubelet.Setting) {
	if behavior.Value != catalog.NoSwap && k.Bool("failSwapOn") && knows(k.Kubelet, "failSwapOn") && !k.pass.Facts.Swap.OnHost() {
		k.report(Finding{
			At: behavior.Span, Severity: Warning,
			Message: fmt.Sprintf("%s can never take effect: with %s, the kubelet stops on a host that has swap.", describeSetting(behavior), k.describe("failSwapOn")),
			Fix:     "Set failSwapOn: false, or remove swapBehavior.", Edits: k.Set("failSwapOn", false), ChangesBehaviour: true,
		})
	}
}

var malformedValue = Rule{
	ID:       "malformed-value",
	Title:    "A kubelet string is not in the form that its field takes",
	Severity: Error,
	Fix:      "Correct the value.",
	Messages: Messages{
		Refusals: []string{
			"failed to parse container log max size ... quantities must match", "must have at most 253 characters", "not known to be namespaced",
			"File pattern must not", "invalid taint: {", "TimeAdded is not nil", "unable to parse reservedSystemCPUs", "pod logs path",
			"tracing.endpoint: Invalid value",
		},
	},
	Check: eachKubelet(func(k kubeletPass) {
		for _, setting := range k.All() {
			if setting.Written() && isChecked(k, setting.Field.Path) {
				checkForm(k, setting)
			}
		}
	}),
}

func checkForm(k kubeletPass, setting *kubelet.Setting) {
	switch text := setting.Text(); setting.Field.Path {
	case "containerLogMaxSize":
		if _, err := quantity.Parse(text); err != nil {
			refuseQuantity(k, setting)
		}
	case "reservedSystemCPUs":
		if _, err := kubelet.ParseCPUSet(text); err != nil {
			k.refuseValue(setting, "is no list of CPUs: "+err.Error(), "Write CPU numbers and ranges with commas and no spaces, such as \"0-1,8\".")
		}
	case "podLogsDir":
		checkPodLogsDir(k, setting)
	case "tracing.endpoint":
		if problem := kubelet.CheckTracingEndpoint(text); problem != nil {
			k.refuseValue(setting, "is no gRPC address: "+problem.Error(), "Write host:port, such as localhost:4317.")
		}
	case "allowedUnsafeSysctls":
		for i, pattern := range k.Strings(setting.Field.Path) {
			if problem := kubelet.CheckSysctlPattern(k.Release, pattern); problem != nil {
				k.refuse(Finding{At: itemSpan(setting, i), Message: fmt.Sprintf("allowedUnsafeSysctls has %s: %s.", showValue(pattern), problem), Fix: sysctlFix})
			}
		}
	case "defaultPodSysctls":
		checkDefaultSysctls(k)
	case "preloadedImagesVerificationAllowlist":
		for i, pattern := range k.Strings(setting.Field.Path) {
			if !kubelet.IsImagePattern(pattern) {
				k.refuse(Finding{
					At: itemSpan(setting, i), Message: "preloadedImagesVerificationAllowlist has the malformed pattern " + showValue(pattern) + ".",
					Fix: "Write an image's name without a tag or digest, or a prefix that ends in \"/*\".",
				})
			}
		}
	case "registerWithTaints", "logging.vmodule":
		for i, item := range k.List(setting.Field.Path) {
			if problem := kubelet.CheckItem(setting.Field.Path, item); problem != nil {
				k.refuse(Finding{At: itemSpan(setting, i), Message: fmt.Sprintf("In %s, %s.", setting.Field.Path, problem)})
			}
		}
	}
}

const sysctlFix = "Keep to parameters of a pod's own namespaces, such as net.*; set the rest on the node, in /etc/sysctl.d."

func checkDefaultSysctls(k kubeletPass) {
	seen := map[string]bool{}
	for _, entry := range k.Entries("defaultPodSysctls") {
		name := kubelet.DottedSysctl(entry.Key)
		if !kubelet.IsSysctlName(entry.Key) || !k.Release.AllowsSysctl(name) {
			k.refuseValue(entry, "is no kernel parameter that a pod can have", sysctlFix)
		} else if seen[name] {
			k.refuseValue(entry, "repeats "+name+" in another spelling", "Keep one of the two.")
		}
		seen[name] = true
	}
}

func checkPodLogsDir(k kubeletPass, setting *kubelet.Setting) {
	switch folder := setting.Text(); {
	case k.Inputs.IsWindows:
	case !path.IsAbs(folder) && setting.Kind == kubelet.FromDropIn:
		k.refuseValue(setting, "must be an absolute path", "Start it with a slash.")
	case path.IsAbs(folder) && path.Clean(folder) != folder:
		k.refuseValue(setting, "must be a clean path", "Write "+path.Clean(folder)+".", k.Change(setting, path.Clean(folder))...)
	case strings.ContainsFunc(folder, func(r rune) bool { return r > unicode.MaxASCII }):
		k.refuseValue(setting, "must be in ASCII", "Choose another folder.")
	}
}
