//go:build linux

package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/tools/dockerd"
)

// unlisted are keys that the help does not show. The packaged dockerd is asked about each.
const unlisted = `builder cluster-advertise cluster-store cluster-store-opt deprecated-key-path features graph insecure-registries
	network-diagnostic-port restart runtimes`

// The changes after the packaged release were read in moby/moby: dockerd's flags and skipValidateOptions, at the last tag of 23 to 29.
const later = `allow-direct-routing	boolean	28.0-
bip6	string	28.0-
bridge-accept-fwmark	string	29.0-
cdi-spec-dir	any	25.0-
cdi-spec-dirs	list	25.0-
default-network-opt	any	24.0-
default-network-opts	any	24.0-
default-stop-timeout	any	29.0-
feature	any	27.0-
firewall-backend	string	29.0-
host-gateway-ips	list	28.0-
http-proxy	string	23.0-
https-proxy	string	23.0-
ip-forward-no-drop	boolean	28.0-
log-format	string	25.0-
min-api-version	string	29.0-
no-proxy	string	23.0-
nri-opts	any	29.0-
validate	any	23.0-
`

var lastRelease = map[string]string{
	"cluster-advertise": "23.0", "cluster-store": "23.0", "cluster-store-opt": "23.0", "cluster-store-opts": "23.0", "graph": "23.0",
	"oom-score-adjust": "25.0", "api-cors-header": "28.5",
}

func dockerTable() (string, error) {
	help, _, err := dockerd.Run("", "--help")
	if err != nil {
		return "", err
	}
	var names []string
	for _, flag := range append(regexp.MustCompile(`--[a-z0-9-]+`).FindAllString(help, -1), strings.Fields(unlisted)...) {
		names = append(names, strings.TrimPrefix(flag, "--"), strings.TrimPrefix(flag, "--")+"s")
	}
	slices.Sort(names)
	text := "# Written by runtimekeys. Measured on dockerd " + dockerd.Version + "; the versions were read in moby/moby.\n# Columns: name, kind, versions.\n"
	for _, name := range slices.Compact(names) {
		// No key takes this value, so the complaint names the type that it wants.
		output, _, err := dockerd.Run(fmt.Sprintf(`{%q: 1.5}`, name))
		if err != nil {
			return "", err
		}
		if strings.Contains(output, "don't match any configuration option") {
			continue
		}
		_, goType, _ := strings.Cut(strings.TrimSpace(output), " of type ")
		kind := map[string]string{"string": "string", "bool": "boolean", "int": "integer", "int64": "integer", "[]string": "list"}[goType]
		if strings.HasPrefix(goType, "map[") {
			kind = "table"
		}
		if text += name + "\t" + cmp.Or(kind, "any"); lastRelease[name] != "" {
			text += "\t-" + lastRelease[name]
		}
		text += "\n"
	}
	return text + later, nil
}
