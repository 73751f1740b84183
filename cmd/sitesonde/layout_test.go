package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down. Each may import only those after it.
var layers = []string{
	"cmd/sitesonde", "mcpserver", "tools", "report", "crawl",
	"crawl/internal/analyze", "crawl/internal/visit", "crawl/internal/rules", "crawl/internal/sandbox", "crawl/internal/store",
	"crawl/internal/schedule", "crawl/internal/fetch", "crawl/internal/parse", "crawl/internal/urllist",
	"crawl/robots", "crawl/sitemap", "crawl/internal/scope", "crawl/internal/fact",
}

func TestImportsRunDownward(t *testing.T) {
	const module = "github.com/sitesonde/sitesonde/"
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		paths := strings.Fields(line)
		layer := slices.Index(layers, paths[0][len("./"):])
		if layer < 0 {
			t.Errorf("%s has no layer", paths[0])
		}
		for _, path := range paths[1:] {
			if ours, ok := strings.CutPrefix(path, "./"); ok && slices.Index(layers, ours) <= layer {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}
