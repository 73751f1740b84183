package robots

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		name, file, path string
		allowed          bool
		line             int
	}{
		{"BOM", "\xef\xbb\xbfUser-agent: *\r\nDisallow: /", "/a", false, 2},
		{"rule before any group", "Disallow: /x\nUser-agent: *\nCrawl-delay: soon\nDisallow: /p", "/x", true, 0},
		{"bad line spares the rest", "Disallow: /x\nUser-agent: *\nCrawl-delay: soon\nDisallow: /p", "/p", false, 4},
		{"Crawl-delay ends no group", "User-agent: *\nCrawl-delay: 5\n\nUser-agent: badbot\nDisallow: /", "/", false, 5},
		{"anchor", "User-agent: *\nDisallow: /*.json$", "/a.json.json", false, 2},
		{"anchor and query", "User-agent: *\nDisallow: /*.json$", "/a.json?v=1", true, 0},
		{"Allow wins a tie", "User-agent: *\nDisallow: /p\nAllow: /p", "/p", true, 3},
		{"only the root", "User-agent: *\nDisallow: /\nAllow: /$", "/blog/", false, 2},
		{"whole token", "User-agent: site\nDisallow: /", "/", true, 0},
		{"own group replaces *", "User-agent: *\nDisallow: /\nUser-agent: Sitesonde/1.0\nDisallow:", "/", true, 0},
		{"non-ASCII", "User-agent: *\nDisallow: /ü", "/%c3%bc", false, 2},
		{"encoded slash", "User-agent: *\nDisallow: /*%2F", "/a/b", true, 0},
	} {
		if got := Parse([]byte(c.file)).Test("sitesonde", c.path); got.Allowed != c.allowed || got.Line != c.line {
			t.Errorf("%s: got %+v, want allowed=%v by line %d", c.name, got, c.allowed, c.line)
		}
	}
}

func TestGoogleSpecification(t *testing.T) {
	data, err := os.ReadFile("../../../shared/data/robots/google-spec.jsonl")
	if err != nil {
		t.Skip("Google's robots.txt test data is not beside this checkout")
	}
	// These have an empty or unencoded URL, or an agent that no real bot has.
	inapplicable := []int{20, 21, 22, 23, 111, 113, 134, 201, 202, 344}
	for i, line := range bytes.Split(bytes.TrimSpace(data), []byte("\n")) {
		var c struct {
			Robots     []byte `json:"robots_base64"`
			Agent, URL string
			Allowed    bool
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		_, rest, _ := strings.Cut(c.URL, "://")
		_, path, _ := strings.Cut(rest, "/")
		path, _, _ = strings.Cut(path, "#")
		if got := Parse(c.Robots).Test(c.Agent, "/"+path); got.Allowed != c.Allowed && !slices.Contains(inapplicable, i+1) {
			t.Errorf("case %d: %s on %s: got %+v\n%.300s", i+1, c.Agent, c.URL, got, c.Robots)
		}
	}
}
