// Command kgen-site builds kgen's page and serves it on this machine.
// Run it at the top of a checkout.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
)

var defaultFolder = filepath.Join("site", "dist")

func main() {
	root := &cobra.Command{
		Use:               "kgen-site",
		Short:             "Build and serve kgen's page",
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(buildCommand(), serveCommand())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "kgen-site:", err)
		os.Exit(1)
	}
}
