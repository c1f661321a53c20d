package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// isPlugin reports whether the program runs under the name that makes it "kubectl kgen".
func isPlugin() bool {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(os.Args[0])), ".exe") == "kubectl-kgen"
}

// presentAsPlugin has the help show the commands as a user of the plugin types them.
func presentAsPlugin(root *cobra.Command) {
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl kgen"}
	call := regexp.MustCompile(`\bkgen `)
	for _, command := range append(root.Commands(), root) {
		command.Example = call.ReplaceAllString(strings.ReplaceAll(command.Example, " --cluster ", " "), "kubectl kgen ")
		if clusterExamples[command.Name()] != "" {
			command.Long += "\n\nWithout --root or paths, it reads the cluster, as with --cluster."
		}
	}
}
