package harness

import (
	"context"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// A Member is a real kubelet that keeps running as a node of a real API server. Its runtime is still the mock.
type Member struct {
	Kubelet
	// Network is the network namespace of the API server, which the kubelet's jail joins.
	Network *os.File
	// Kubeconfig is the text of the kubelet's kubeconfig.
	Kubeconfig string
	// Runtime is what the mock runtime calls itself, such as containerd://1.7.27.
	Runtime string
}

// Start returns once the kubelet has started. It runs until stop, which waits for its end.
func (m Member) Start(ctx context.Context) (stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	started, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- inJail(m.Release, m.Host, func(j *jail) error { return m.runIn(ctx, j, started) })
	}()
	select {
	case <-started:
		return sync.OnceFunc(func() { cancel(); <-ended }), nil
	case err := <-ended:
		cancel()
		return nil, err
	}
}

func (m Member) runIn(ctx context.Context, j *jail, started chan<- struct{}) error {
	if err := unix.Setns(int(m.Network.Fd()), unix.CLONE_NEWNET); err != nil {
		return fmt.Errorf("joining the API server's network: %w", err)
	}
	const kubeconfig = "/etc/kubernetes/kubelet.conf"
	j.runtime = m.Runtime
	j.write(kubeconfig, m.Kubeconfig)
	provideCertificates(j, m.Config)
	provideRuntimesAndAddresses(j, m.Config)
	p, err := j.start(ctx, "kubelet", append(m.writeFiles(j), "--kubeconfig="+kubeconfig)...)
	if err != nil {
		return err
	}
	if p.await(saysStarted); !saysStarted(p.log()) {
		return fmt.Errorf("the kubelet ended: %s", lastWord(p.log()))
	}
	close(started)
	<-p.done
	return nil
}
