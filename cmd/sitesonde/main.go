// Sitesonde crawls and audits websites, as an MCP server or from the command line.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sitesonde/sitesonde/crawl"
	"github.com/sitesonde/sitesonde/report"
	"github.com/sitesonde/sitesonde/tools"
)

const exitCouldNotRun = 2

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := newRoot().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "sitesonde:", report.Plain(err.Error()))
		os.Exit(exitCouldNotRun)
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:     "sitesonde",
		Short:   "Crawl and audit websites, for AI agents and for people",
		Example: "  sitesonde demo\n  sitesonde crawl example.com\n  sitesonde serve",
		Version: version(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.PersistentFlags().String("data-dir", "", "folder for stored crawls (default $SITESONDE_DATA_DIR, else the user's data folder)")
	root.AddCommand(serveCommand(), demoCommand())
	for _, tool := range tools.All() {
		root.AddCommand(toolCommand(tool))
	}
	return root
}

// config gathers the operator's settings.
func config(cmd *cobra.Command) crawl.Config {
	return crawl.Config{DataDir: cmp.Or(cmd.Flag("data-dir").Value.String(), os.Getenv("SITESONDE_DATA_DIR"))}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
