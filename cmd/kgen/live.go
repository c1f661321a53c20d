package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgen-project/kgen/cmd/kgen/internal/kubectl"
	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

// clusterExamples has an example for each command that reads a running cluster. Those that write do not.
var clusterExamples = map[string]string{
	"check":   "kgen check --cluster --kubernetes 1.36",
	"explain": "kgen explain --cluster --context staging",
	"diff":    "kgen diff --cluster -f cluster.yaml",
}

// clusterFlags name the nodes of a running cluster. It is nil for a command without them, which wanted accepts.
type clusterFlags struct {
	flags   *pflag.FlagSet
	cluster bool
	options kubectl.Options
}

func addClusterFlags(command *cobra.Command) *clusterFlags {
	example, takesCluster := clusterExamples[command.Name()]
	if !takesCluster {
		return nil
	}
	command.Use = strings.Replace(command.Use, "(--root DIR", "(--cluster | --root DIR", 1)
	command.Example += "\n  " + example
	c := &clusterFlags{flags: command.Flags()}
	c.flags.BoolVar(&c.cluster, "cluster", false, "read the nodes of a running cluster, through kubectl")
	c.flags.StringVar(&c.options.Context, "context", "", "with --cluster, use the kubeconfig's context `NAME`")
	c.flags.StringVar(&c.options.Kubeconfig, "kubeconfig", "", "with --cluster, use this kubeconfig `FILE`")
	c.flags.StringVarP(&c.options.Selector, "selector", "l", "", "with --cluster, read only the nodes that match these `LABELS`")
	c.flags.DurationVar(&c.options.Timeout, "request-timeout", 30*time.Second, "with --cluster, give up on a node after this `TIME`")
	return c
}

// wanted reports whether the command line names a cluster. named is a node that it names otherwise, or "".
func (c *clusterFlags) wanted(named string) (bool, error) {
	if c == nil {
		return false, nil
	}
	if !c.cluster && (!isPlugin() || named != "" || c.flags.Changed("cluster")) {
		for _, name := range []string{"context", "kubeconfig", "selector", "request-timeout"} {
			if c.flags.Changed(name) {
				return false, fmt.Errorf("--%s is for a running cluster: give it with --cluster, and without --root or paths", name)
			}
		}
		return false, nil
	}
	// A variable that was never set must not lead to whichever cluster is the current one.
	for _, name := range []string{"context", "kubeconfig"} {
		if flag := c.flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
			return false, fmt.Errorf("--%s is empty", name)
		}
	}
	switch {
	case named != "":
		return false, fmt.Errorf("--cluster takes no node or name, and %q is one; --context chooses the cluster, and --selector its nodes", named)
	case c.options.Timeout <= 0:
		return false, errors.New("--request-timeout must be above 0, such as 30s")
	}
	return true, nil
}

// nodes lists the cluster's nodes. Each fetches its dump when it is asked about.
func (c *clusterFlags) nodes() ([]node, error) {
	cluster, err := kubectl.Open(c.options)
	if err != nil {
		return nil, err
	}
	if isTerminal(os.Stderr) {
		fmt.Fprint(os.Stderr, "Listing the nodes")
		defer clearProgress()
	}
	listed, err := cluster.Nodes()
	nodes := make([]node, len(listed))
	for i := range listed {
		live := &listed[i]
		nodes[i] = node{label: live.Name, live: live, dump: func() (core.Input, error) { return cluster.Dump(live.Name) }}
	}
	return nodes, err
}

func isLive(nodes []node) bool {
	return slices.ContainsFunc(nodes, func(n node) bool { return n.live != nil })
}

// workersFor returns how many nodes to work on at once. For a cluster, that is the load on its API server.
func workersFor(nodes []node) int {
	if isLive(nodes) {
		return 8
	}
	return runtime.GOMAXPROCS(0)
}

// sayWhatAClusterHides tells once what no finding about a cluster can rest on.
func (c *console) sayWhatAClusterHides(nodes []node, unread []failure) {
	if !isLive(nodes) || len(unread) == len(nodes) {
		return
	}
	c.say("A cluster does not show the kubelet's flags that have no field, the runtime's files, or the cgroup version.\n" +
		"For those, run kgen check --root / with the same choices on one node of each kind.")
	failed := map[string]bool{}
	for _, one := range unread {
		failed[one.Node] = true
	}
	unknown := slices.DeleteFunc(slices.Clone(nodes), func(n node) bool { return n.live.RuntimeVersion != "" || failed[n.name()] })
	if len(unknown) > 0 {
		c.say("kgen does not know the runtime or the version reported by %s, such as %s.", report.Count(len(unknown), "node"), unknown[0].name())
	}
}
