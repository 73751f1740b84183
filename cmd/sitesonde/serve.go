package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/sitesonde/sitesonde/mcpserver"
	"github.com/sitesonde/sitesonde/tools"
)

func serveCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the MCP server",
		Long: "Run the MCP server on stdio, or with --http on Streamable HTTP at /mcp. " +
			"Any address but loopback needs SITESONDE_TOKEN, which clients then send as a bearer token.",
		Example: "  sitesonde serve\n  sitesonde serve --http :8080",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return serve(cmd, address) },
	}
	cmd.Flags().StringVar(&address, "http", "", "serve HTTP on this `address`; a port alone means 127.0.0.1")
	return cmd
}

func serve(cmd *cobra.Command, address string) error {
	settings := config(cmd)
	var listener *mcpserver.Listener
	if address != "" {
		var err error
		if listener, err = mcpserver.Listen(address, os.Getenv("SITESONDE_TOKEN")); err != nil {
			return fmt.Errorf("--http: %w", err)
		}
		settings.NoLocalFiles = !listener.IsLoopback()
	}
	toolbox, err := tools.New(settings)
	if err != nil {
		return err
	}
	defer toolbox.Close()
	server := mcpserver.New(toolbox, version())
	if listener == nil {
		return server.ServeStdio(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
	}
	cmd.PrintErrln("sitesonde: serving MCP at", listener.URL())
	return server.ServeHTTPOn(cmd.Context(), listener)
}
