package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/kgen-project/kgen/core"
)

// version is set by the Makefile.
var version string

// buildName falls back on what "go install" records.
func buildName() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

func newVersionCommand(console *console) *cobra.Command {
	command := &cobra.Command{
		Use:     "version",
		Short:   "Name this build, and the newest Kubernetes release that it knows",
		Example: "  kgen version --format json",
		Args:    noArguments,
	}
	format := addFormatFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		releases := core.Versions()
		oldest, newest := releases[0].Release, releases[len(releases)-1].Release
		platform := runtime.GOOS + "/" + runtime.GOARCH
		if format.name == formatJSON {
			return console.json(map[string]string{"version": buildName(), "go": runtime.Version(), "platform": platform, "newestKubernetes": newest})
		}
		fmt.Fprintf(console.stdout, "kgen %s (%s, %s)\nCatalog: Kubernetes %s to %s\n", buildName(), runtime.Version(), platform, oldest, newest)
		return nil
	}
	return command
}

func newVersionsCommand(console *console) *cobra.Command {
	command := &cobra.Command{
		Use:     "versions",
		Short:   "List the Kubernetes releases, and whether a real kubelet verified each",
		Example: "  kgen versions",
		Args:    noArguments,
	}
	format := addFormatFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		releases := core.Versions()
		if format.name == formatJSON {
			return console.json(map[string]any{"versions": releases})
		}
		var rows [][]string
		for _, release := range releases {
			use := "check, migrate from"
			if release.Default {
				use = "all (the default)"
			} else if release.Target {
				use = "all"
			}
			rows = append(rows, []string{release.Release, use, release.KubeadmAPI, release.Evidence})
		}
		console.results.Table([]string{"RELEASE", "COMMANDS", "KUBEADM API", "EVIDENCE"}, rows)
		return nil
	}
	return command
}
