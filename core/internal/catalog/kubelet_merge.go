package catalog

// DefaultWithoutFile returns a field's default in a kubelet that has no --config,
// if it differs from [Field.Default]. Measured.
func (r Release) DefaultWithoutFile(path string) (value any, differs bool) {
	switch path {
	case "authentication.anonymous.enabled":
		return true, true
	case "authentication.webhook.enabled":
		return false, true
	case "authorization.mode":
		return "AlwaysAllow", true
	case "readOnlyPort":
		return int64(10255), true
	case "evictionHard":
		return nil, !r.flagsAloneGetEvictionDefaults()
	}
	return nil, false
}

// GatedDefault returns the default of a field that has one only while a gate is on. Measured.
func (r Release) GatedDefault(path string) (gate string, value any) {
	switch path {
	case "crashLoopBackOff.maxContainerRestartPeriod":
		return "KubeletCrashLoopBackOffMax", "5m0s"
	case "imagePullCredentialsVerificationPolicy":
		return "KubeletEnsureSecretPulledImages", "NeverVerifyPreloadedImages"
	}
	return "", nil
}

// DefaultsAfterDropIns reports whether a zero in a drop-in turns into the default, as in the main file. Measured.
func (r Release) DefaultsAfterDropIns() bool { return r >= 32 }

// DropInLoses reports whether a drop-in cannot set the field, because the kubelet
// merges drop-ins into a type that has another name for it. Measured.
func (r Release) DropInLoses(path string) bool {
	return path == "resolvConf" && !r.DefaultsAfterDropIns()
}

// FlagOnlyFields lists the fields that a file cannot set, because the kubelet resets them
// when it reads its flags for the second time. Measured.
func (r Release) FlagOnlyFields() []string {
	fields := []string{"logging.options.json.splitStream", "logging.options.text.splitStream"}
	if r <= 24 {
		fields = append(fields, "logging.flushFrequency")
	}
	return fields
}

// FlagStaysOutOfConfigz reports whether a flag acts beside its field instead of setting it:
// either one turns the feature on, and /configz shows the field alone. Measured.
func (r Release) FlagStaysOutOfConfigz(flag string) bool { return flag == "seccomp-default" }

// TakesNanoseconds reports whether a duration may be written as a number of nanoseconds. Measured.
func (r Release) TakesNanoseconds(path string) bool { return path == "logging.flushFrequency" }

// PathFields lists the fields in which a relative path starts at the config file's folder. Measured.
func (r Release) PathFields() []string {
	return []string{
		"staticPodPath", "authentication.x509.clientCAFile", "tlsCertFile", "tlsPrivateKeyFile",
		"resolvConf", "volumePluginDir", "podLogsDir",
	}
}
