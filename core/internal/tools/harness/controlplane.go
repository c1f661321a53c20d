package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/cache"
)

// controlPlaneDir returns the folder whose bin folder has a packaged release's control plane, which it downloads once.
func controlPlaneDir(r catalog.Release) (string, error) {
	return cache.Dir("control-plane/"+r.String(), func(dir string) error {
		prefix, bin := filepath.Join(dir, "prefix"), filepath.Join(dir, "bin")
		defer os.RemoveAll(prefix)
		err := cache.Run(dir, "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", "kubernetes-server="+r.Binary())
		if err != nil {
			return err
		}
		if err := os.Mkdir(bin, 0o755); err != nil {
			return err
		}
		return cache.Run(filepath.Join(prefix, "bin"), "mv", "kube-apiserver", "kube-controller-manager", "kube-scheduler", bin)
	})
}

// absentFile is opened only once all arguments have been parsed and validated. So a program that complains
// of it has accepted them, and it ends before it connects to anything.
const absentFile = "/harness/absent"

const signingKeyFile = "/harness/sa.key"

// leastArgs returns the arguments without which a program does not get as far as absentFile.
func leastArgs(r catalog.Release, program catalog.Component) []string {
	args := []string{"--tls-cert-file=" + absentFile, "--tls-private-key-file=" + absentFile}
	if program != catalog.APIServer {
		return append(args, "--kubeconfig="+absentFile)
	}
	args = append(args, "--etcd-servers=unix://"+absentFile, "--advertise-address=192.0.2.1", "--service-cluster-ip-range=10.96.0.0/16",
		"--service-account-key-file="+signingKeyFile)
	if r >= 20 {
		args = append(args, "--service-account-signing-key-file="+signingKeyFile, "--service-account-issuer=https://issuer.example.test")
	}
	return args
}

// ControlPlane runs a program of a packaged release with the least that it needs, and then args.
// It returns what the program printed, and whether it accepted the arguments.
func ControlPlane(ctx context.Context, r catalog.Release, program catalog.Component, args ...string) (output string, accepted bool, err error) {
	dir, err := controlPlaneDir(r)
	if err != nil {
		return "", false, err
	}
	key, err := keyPair()
	if err != nil {
		return "", false, err
	}
	log, err := remembered(r, append([]string{string(program)}, args...), func() (log *string, err error) {
		log = new(string)
		return log, inJail(r, Host{Files: map[string]string{signingKeyFile: string(key)}}, func(j *jail) (err error) {
			j.programs = dir
			*log, _, err = j.run(ctx, string(program), slices.Concat(leastArgs(r, program), args)...)
			return err
		})
	})
	if err != nil {
		return "", false, err
	}
	return *log, strings.Contains(*log, absentFile+": no such file"), nil
}

// ManifestCommand returns the command line in a static pod that kubeadm wrote.
func ManifestCommand(manifest []byte) ([]string, error) {
	var pod struct {
		Spec struct{ Containers [1]struct{ Command []string } }
	}
	if err := yaml.Unmarshal(manifest, &pod); err != nil {
		return nil, err
	}
	if len(pod.Spec.Containers[0].Command) == 0 {
		return nil, fmt.Errorf("the manifest has no command:\n%s", manifest)
	}
	return pod.Spec.Containers[0].Command, nil
}
