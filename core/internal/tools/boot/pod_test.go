//go:build boot

package boot

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// A pod is one sleeping container, on the bridge network.
type pod struct {
	name, uid, ip string
	// container is the runtime's id, and runtime the scheme before it.
	container, runtime string
	restarts           int
	// cgroup is the path of the container's process, under the memory controller on cgroup v1.
	cgroup string
}

// The resources that give a pod its class.
const (
	burstable  = `{"requests": {"memory": "256Mi"}, "limits": {"memory": "512Mi"}}`
	guaranteed = `{"limits": {"memory": "128Mi", "cpu": "200m"}}`
)

// The paths at which a healthy container runs. POD and ID stand for the pod's and the container's ids.
const (
	systemdBurstable  = "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-podPOD.slice/cri-containerd-ID.scope"
	systemdGuaranteed = "/kubepods.slice/kubepods-podPOD.slice/cri-containerd-ID.scope"
	dockerBurstable   = "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-podPOD.slice/docker-ID.scope"
	cgroupfsBurstable = "/kubepods/burstable/podPOD/ID"
)

// settling is how long a pod is watched. With mismatched drivers it runs, and is killed within seconds.
const settling = 15 * time.Second

func (n *node) createPod(name, resources string) {
	n.t.Helper()
	manifest := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": %q}, "spec": {
		"nodeName": %q, "terminationGracePeriodSeconds": 2,
		"containers": [{"name": "sleep", "image": %q, "imagePullPolicy": "Never", "resources": %s}]}}`,
		name, nodeName, workloadImage, resources)
	// The default service account may not be there yet.
	n.eventually(func() error {
		_, err := n.kubectl(manifest, "create", "--validate=false", "-f", "-")
		return err
	})
}

// get reads an object of the cluster.
func (n *node) get(into any, args ...string) error {
	text, err := n.kubectl("", append([]string{"get"}, args...)...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}

// observe returns a running pod as the API server and the guest's kernel see it.
func (n *node) observe(name string) (pod, error) {
	var object struct {
		Metadata struct{ UID string }
		Status   struct {
			PodIP             string
			ContainerStatuses [1]struct {
				ContainerID  string
				RestartCount int
				State        map[string]any
			}
		}
	}
	if err := n.get(&object, "pod", name, "--output=json"); err != nil {
		return pod{}, err
	}
	status := object.Status.ContainerStatuses[0]
	if status.State["running"] == nil {
		return pod{}, fmt.Errorf("pod %s is not running: %v", name, status.State)
	}
	p := pod{name: name, uid: object.Metadata.UID, ip: object.Status.PodIP, restarts: status.RestartCount}
	p.runtime, p.container, _ = strings.Cut(status.ContainerID, "://")
	lines, err := n.try("grep -hs " + p.container + " /proc/[0-9]*/cgroup | grep .")
	p.cgroup = memoryCgroup(lines)
	return p, err
}

// memoryCgroup returns the path in /proc/PID/cgroup under which a process's memory is counted.
func memoryCgroup(lines string) string {
	for _, hierarchy := range []string{":memory:", "0::"} {
		if _, rest, found := strings.Cut(lines, hierarchy); found {
			path, _, _ := strings.Cut(rest, "\n")
			return path
		}
	}
	return ""
}

// awaitPod waits until a pod runs, and returns it as it is once it has had time to be killed.
func (n *node) awaitPod(name string) (p pod) {
	n.t.Helper()
	look := func() (err error) {
		p, err = n.observe(name)
		return err
	}
	n.eventually(look)
	time.Sleep(settling)
	n.eventually(look)
	return p
}

// faults returns what keeps a pod from being healthy at the given path.
func (p pod) faults(path string) error {
	uid := p.uid
	if strings.Contains(path, ".slice") {
		uid = strings.ReplaceAll(uid, "-", "_")
	}
	var faults []error
	if want := strings.NewReplacer("POD", uid, "ID", p.container).Replace(path); p.cgroup != want {
		faults = append(faults, fmt.Errorf("pod %s is in cgroup %s, want %s", p.name, p.cgroup, want))
	}
	if p.restarts != 0 {
		faults = append(faults, fmt.Errorf("pod %s was restarted %d times", p.name, p.restarts))
	}
	if !strings.HasPrefix(p.ip, bridgePrefix) {
		faults = append(faults, fmt.Errorf("pod %s has the address %s, which is not the bridge's", p.name, p.ip))
	}
	return errors.Join(faults...)
}

// runPod starts a pod, which must come to run at the given path and never be restarted.
func (n *node) runPod(name, resources, path string) pod {
	n.t.Helper()
	n.createPod(name, resources)
	p := n.awaitPod(name)
	must(n.t, p.faults(path))
	n.t.Logf("pod %s runs in %s", name, p.cgroup)
	return p
}

func (n *node) deletePod(name string) {
	n.t.Helper()
	_, err := n.kubectl("", "delete", "pod", name, "--ignore-not-found")
	must(n.t, err)
}

// swapMax is the command that prints how much swap a pod's container may use, on cgroup v2.
func (p pod) swapMax() string { return "cat /sys/fs/cgroup" + p.cgroup + "/memory.swap.max" }
