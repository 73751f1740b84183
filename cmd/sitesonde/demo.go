package main

import (
	"embed"
	"fmt"
	"net"
	"net/http"
	"path"
	"strings"
	"text/template"
	"time"

	"github.com/spf13/cobra"
)

// The demo site is a layout and a file for each page. Its faults are listed in
// the layout's opening comment.
//
//go:embed demosite
var demoSite embed.FS

var demoRedirects = map[string]string{"/shop": "/store", "/store": "/teas/"}

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Audit a small built-in site that has planted faults",
		Long:  "Serve a small built-in site on loopback, audit it, and store the crawl for findings and query to read.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", "127.0.0.1:0")
			if err != nil {
				return fmt.Errorf("serve the demo site: %w", err)
			}
			origin := "http://" + listener.Addr().String()
			server := &http.Server{Handler: demoHandler(origin), ReadHeaderTimeout: time.Second}
			defer server.Close()
			go func() { _ = server.Serve(listener) }() // a failure shows in the audit
			return runTool(cmd, "crawl", arguments{"url": {origin}})
		},
	}
	cmd.Flags().Bool("json", false, "print the result as JSON")
	return cmd
}

func demoHandler(origin string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if to, ok := demoRedirects[r.URL.Path]; ok {
			http.Redirect(w, r, to, http.StatusMovedPermanently)
			return
		}
		name := r.URL.Path
		if strings.HasSuffix(name, "/") {
			name += "index"
		}
		page, err := template.ParseFS(demoSite, "demosite/layout.tmpl", path.Join("demosite", name+".html"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = page.Execute(w, struct{ Origin, Path string }{origin, r.URL.EscapedPath()}) // the client may have left
	}
}
