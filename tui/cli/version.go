package cli

import (
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) version() string {
	if info, ok := debug.ReadBuildInfo(); ok && a.Version == "" {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return a.Version
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version",
		Args: takes(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			version := cmd.Root().Version
			a.show(map[string]string{"version": version, "go": runtime.Version(), "os": runtime.GOOS, "arch": runtime.GOARCH},
				func() { a.out.print("plugrack " + version) })
		},
	}
}
