package harness

import (
	"context"
	"regexp"
	"slices"
)

// pastTheFile matches the first thing that a command says once it has read and validated its file.
var pastTheFile = regexp.MustCompile(`\[preflight\] Running|Are you sure you want to proceed|failed to load admin kubeconfig|\[upgrade\] Reading`)

// Begin starts the command that the file is for (init, join, reset or "upgrade apply"), and stops it once it has taken the file.
// It refuses more than "config validate" does. The file must give kubernetesVersion as a number, and must not skip preflight.
func (k Kubeadm) Begin(ctx context.Context) (*KubeadmResult, error) {
	command := []string{"init"}
	switch kinds := captures(documentKind, k.Config); {
	case slices.Contains(kinds, "Join"):
		command = []string{"join"}
	case slices.Contains(kinds, "Reset"):
		command = []string{"reset"}
	case slices.Contains(kinds, "Upgrade"):
		command = []string{"upgrade", "apply", "v" + k.Release.String() + ".0"}
	}
	command = append(command, "--config", kubeadmInput)
	return remembered(k.Release, []any{k, command}, func() (*KubeadmResult, error) {
		result := &KubeadmResult{Outcome: Outcome{Verdict: Accepted}}
		return result, inJail(k.Release, k.Host, func(j *jail) error {
			k.prepare(j)
			j.write(kubeadmInput, k.Config)
			p, err := j.start(ctx, "kubeadm", command...)
			if err != nil {
				return err
			}
			p.await(pastTheFile.MatchString)
			log := p.log()
			taken := pastTheFile.MatchString(log)
			if !taken {
				_, err = p.status()
			}
			result.judge(command, log, taken)
			return err
		})
	})
}
