// Package kubectl reads a cluster through the user's own kubectl, and so with every way of logging in that it has.
package kubectl

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kgen-project/kgen/core"
)

// Options choose a cluster and its nodes. An empty one is left to kubectl.
type Options struct {
	Kubeconfig, Context, Selector string
	// Timeout bounds the request for one node.
	Timeout time.Duration
}

// listTimeouts is how many times longer the list may take, which kubectl fetches in pages.
const listTimeouts = 10

// A Cluster is safe for use by several goroutines.
type Cluster struct {
	Options
	program, prefix string
}

// Open finds kubectl, and how to address a node through it.
func Open(options Options) (*Cluster, error) {
	program, err := exec.LookPath("kubectl")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("reading a cluster takes kubectl, and there is none on PATH")
	} else if err != nil {
		return nil, err
	}
	c := &Cluster{Options: options, program: program}
	c.prefix = c.rawPrefix()
	return c, nil
}

// rawPrefix returns what a path for "get --raw" must start with. Behind a proxy such as Rancher's, the server's address
// has a path of its own. kubectl 1.34 keeps it, and 1.31 drops it, which would send the request to another cluster.
func (c *Cluster) rawPrefix() string {
	server, err := c.output("config", "view", "--minify", "--output=jsonpath={.clusters[0].cluster.server}")
	if err != nil {
		return "" // In a pod there is no kubeconfig. Any other fault shows when the nodes are listed.
	}
	address, err := url.Parse(strings.TrimSpace(string(server)))
	if err != nil || address.Host == "" || strings.Trim(address.Path, "/") == "" {
		return ""
	}
	prefix := strings.TrimRight(address.EscapedPath(), "/")
	if _, err := c.output("get", "--raw", prefix+"/version"); err != nil {
		return "" // kubectl has put the path in front as well.
	}
	return prefix
}

// Nodes returns the Nodes that the selector matches. It is an error if there is none.
func (c *Cluster) Nodes() (nodes []core.LiveNode, err error) {
	args := []string{"get", "nodes", "--output=json"}
	if c.Selector != "" {
		args = append(args, "--selector="+c.Selector)
	}
	err = c.run(listTimeouts*c.Timeout, args, func(list io.Reader) (err error) {
		nodes, err = core.ReadNodes(list)
		return err
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot list the cluster's nodes: %s", listCause(err))
	case len(nodes) == 0 && c.Selector != "":
		return nil, fmt.Errorf("no node of the cluster matches the selector %q", c.Selector)
	case len(nodes) == 0:
		return nil, errors.New("the cluster has no nodes")
	}
	return nodes, nil
}

// nodeName matches what the API server allows. Anything else could lead a request to another path, port or scheme.
var nodeName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`) })

// Dump returns a node's /configz, named NODE/configz. It is indented, so that a finding shows one setting's line.
func (c *Cluster) Dump(name string) (core.Input, error) {
	if !nodeName().MatchString(name) {
		return core.Input{}, fmt.Errorf("%.80q: not read: that is not a valid name for a node", name)
	}
	answer, err := c.output("get", "--raw", c.prefix+"/api/v1/nodes/"+name+"/proxy/configz")
	if err != nil {
		return core.Input{}, fmt.Errorf("%s: not read: %s", name, dumpCause(err))
	}
	var indented bytes.Buffer
	if json.Indent(&indented, answer, "", "  ") != nil || !(core.Input{Content: answer}).IsDump() {
		return core.Input{}, fmt.Errorf("%s: not read: its /configz is not a kubelet's configuration", name)
	}
	return core.Input{Name: name + "/configz", Content: indented.Bytes()}, nil
}

// output returns a short answer.
func (c *Cluster) output(args ...string) (answer []byte, err error) {
	const longest = 1 << 20 // A dump has a few thousand bytes.
	err = c.run(c.Timeout, args, func(from io.Reader) (err error) {
		if answer, err = io.ReadAll(io.LimitReader(from, longest+1)); len(answer) > longest {
			return errors.New("the answer is longer than 1 MiB")
		}
		return err
	})
	return answer, err
}

// run gives kubectl's output to read as it comes. It keeps the time itself, since --request-timeout
// makes kubectl in a pod ignore its service account (kubernetes/kubernetes#93474).
func (c *Cluster) run(timeout time.Duration, args []string, read func(io.Reader) error) error {
	args = slices.Clone(args)
	if c.Kubeconfig != "" {
		args = append(args, "--kubeconfig="+c.Kubeconfig)
	}
	if c.Context != "" {
		args = append(args, "--context="+c.Context)
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var stderr strings.Builder
	output, sink := io.Pipe()
	command := exec.CommandContext(ctx, c.program, args...)
	// A login helper may outlive kubectl, and hold its output open.
	command.Stdout, command.Stderr, command.WaitDelay = sink, &stderr, time.Second
	readErr := make(chan error, 1)
	go func() {
		readErr <- read(output)
		_, _ = io.Copy(io.Discard, output) // kubectl must not block on what is left.
	}()
	err := command.Run()
	_ = sink.Close()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return <-readErr
	case ctx.Err() != nil:
		err = fmt.Errorf("no answer within %s (--request-timeout allows more)", timeout)
	default:
		err = errors.New(lastWord(stderr.String(), err))
	}
	<-readErr
	return err
}
