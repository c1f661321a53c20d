package harness

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

const (
	kubeadmInput    = "/harness/kubeadm.yaml"
	kubeadmMigrated = "/tmp/migrated.yaml"
)

// A Kubeadm is one use of a real kubeadm on a configuration file. Patches go in Host.Files, in the
// folder that the file names. A kubernetesVersion that is not a number is pinned, as there is no network.
type Kubeadm struct {
	Release catalog.Release
	Host
	Config string
	// Resolved shows a host on which systemd-resolved is active.
	Resolved bool
	// DockerDriver, if set, is the cgroup driver that a mock docker command reports.
	DockerDriver string
}

// A KubeadmResult is what kubeadm made of its input.
type KubeadmResult struct {
	Outcome
	// Deprecated lists the API versions that it warned about.
	Deprecated []string
	// Files are those that Run wrote in /var/lib/kubelet, by name: "config.yaml", "kubeadm-flags.env"
	// and so on. kubeadm does not validate the kubelet's settings: see [KubeadmResult.Kubelet].
	Files map[string]string
	// Migrated is the file that Migrate wrote.
	Migrated string
}

var (
	documentBreak = regexp.MustCompile(`(?m)^---.*\n`)
	documentKind  = regexp.MustCompile(`(?m)^kind: *\W?(\w+)Configuration`)
	kubeadmAPI    = regexp.MustCompile(`kubeadm\.k8s\.io/\w+`)
	versionLine   = regexp.MustCompile(`(?m)^kubernetesVersion:.*\n?`)
	versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)
	ignoredPart   = regexp.MustCompile(`((?:unknown|duplicate) field "[^"]*"|key "[^"]*" already set|(?i:ignored yaml document|ignored configuration document|unknown configuration).*)`)
	kubeadmNoise  = regexp.MustCompile(`(?m)^([IW]\d{4} |To see the stack trace|\[kubelet-start\]).*`)
	deprecatedAPI = regexp.MustCompile(`uses a deprecated API spec: "([^"]+)"`)
	kubeletArgs   = regexp.MustCompile(`KUBELET_KUBEADM_ARGS="(.*)"`)
)

// Run validates the file and, unless it is only for join, reset or upgrade, has "init phase kubelet-start"
// write the kubelet's files. An error means that there is no verdict; a refusal is a verdict.
func (k Kubeadm) Run(ctx context.Context) (*KubeadmResult, error) {
	kinds := captures(documentKind, k.Config)
	inits := slices.Contains(kinds, "Init") || slices.Contains(kinds, "Cluster")
	others := slices.Contains(kinds, "Join") || slices.Contains(kinds, "Reset") || slices.Contains(kinds, "Upgrade")
	var commands [][]string
	if others || k.Release.HasKubeadmValidate() {
		commands = append(commands, k.validateCommand())
	}
	if inits || !others {
		commands = append(commands, []string{"init", "phase", "kubelet-start", "--config", kubeadmInput})
	}
	return k.run(ctx, commands...)
}

// Migrate runs "config migrate", which drops the KubeletConfiguration document.
func (k Kubeadm) Migrate(ctx context.Context) (*KubeadmResult, error) {
	return k.run(ctx, migrateCommand())
}

func migrateCommand() []string {
	return []string{"config", "migrate", "--old-config", kubeadmInput, "--new-config", kubeadmMigrated}
}

func (k Kubeadm) validateCommand() []string {
	if k.Release.HasKubeadmValidate() {
		return []string{"config", "validate", "--config", kubeadmInput}
	}
	return migrateCommand()
}

func (k Kubeadm) run(ctx context.Context, commands ...[]string) (*KubeadmResult, error) {
	return remembered(k.Release, []any{k, commands}, func() (*KubeadmResult, error) {
		result := &KubeadmResult{Outcome: Outcome{Verdict: Accepted}}
		return result, inJail(k.Release, k.Host, func(j *jail) error {
			k.prepare(j)
			for _, command := range commands {
				log, ok, err := j.run(ctx, "kubeadm", command...)
				if err != nil {
					return err
				}
				if result.judge(command, log, ok); result.Verdict == Rejected {
					return nil
				}
			}
			return result.collect(j)
		})
	})
}

func (k Kubeadm) prepare(j *jail) {
	j.addDefaultRoute()
	j.write(kubeadmInput, pinVersion(k.Config, k.Release))
	resolved := "inactive"
	if k.Resolved {
		resolved = "active"
	}
	const script = "#!/bin/sh\ncase \"$*\" in %s) echo '%s';; %s) echo '%s';; esac\n"
	j.write(mockBin+"/systemctl", fmt.Sprintf(script, "*is-active*resolved*", resolved, "*is-active*", "inactive"))
	j.write(mockBin+"/crictl", "#!/bin/sh\n")
	if k.DockerDriver != "" {
		j.write(mockBin+"/docker", fmt.Sprintf(script, "*CgroupDriver*", k.DockerDriver, "*", "Cgroup Driver: "+k.DockerDriver))
	}
}

func pinVersion(config string, r catalog.Release) string {
	pin := "\nkubernetesVersion: v" + r.String() + ".0\n"
	documents := documentBreak.Split(config, -1)
	for i, document := range documents {
		if !slices.Contains(captures(documentKind, document), "Cluster") {
			continue
		}
		if versionNumber.MatchString(versionLine.FindString(document)) {
			return config
		}
		documents[i] = strings.TrimRight(versionLine.ReplaceAllString(document, ""), "\n") + pin
		return strings.Join(documents, "---\n")
	}
	if api := kubeadmAPI.FindString(config); api != "" && slices.Contains(captures(documentKind, config), "Init") {
		return strings.TrimRight(config, "\n") + "\n---\napiVersion: " + api + "\nkind: ClusterConfiguration" + pin
	}
	return config
}

func (r *KubeadmResult) judge(command []string, log string, ok bool) {
	r.Log += log
	plain := strings.ReplaceAll(r.Log, `\"`, `"`)
	r.Deprecated = captures(deprecatedAPI, plain)
	ignored := captures(ignoredPart, plain)
	// validate fails on an unknown key, which init and join only warn about.
	tooStrict := command[1] == "validate" && ignoredKey.MatchString(plain)
	switch {
	case !ok && !tooStrict:
		r.Verdict, r.Message = Rejected, oneLine(kubeadmNoise.ReplaceAllString(log, ""))
	case ignored != nil:
		r.Verdict, r.Message = Lenient, strings.Join(ignored, "; ")
	}
}

func (r *KubeadmResult) collect(j *jail) error {
	migrated, err := os.ReadFile(j.path(kubeadmMigrated))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	r.Migrated = string(migrated)
	entries, err := os.ReadDir(j.path(catalog.KubeletDir))
	if err != nil {
		return err
	}
	r.Files = map[string]string{}
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			content, err := os.ReadFile(j.path(catalog.KubeletDir + "/" + entry.Name()))
			if err != nil {
				return err
			}
			r.Files[entry.Name()] = string(content)
		}
	}
	return nil
}

// Kubelet returns a start of a release's kubelet on the files that kubeadm wrote.
func (r *KubeadmResult) Kubelet(release catalog.Release, host Host) Kubelet {
	flags := strings.Fields(strings.Join(captures(kubeletArgs, r.Files["kubeadm-flags.env"]), " "))
	return Kubelet{Release: release, Host: host, Config: r.Files["config.yaml"], Args: flags}
}
