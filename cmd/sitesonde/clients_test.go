package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A session is what a client saw of one audit. Its crawl ends only after the
// client has been sent progress.
type session struct {
	Tools, Errors    []string
	Summary, Finding string
	Reports          map[string]string
}

func (s session) check(t *testing.T, site slowSite) {
	t.Helper()
	if slices.Sort(s.Tools); strings.Join(s.Tools, " ") != "control crawl findings list query sitemap status" {
		t.Errorf("tools: %v", s.Tools)
	}
	if len(s.Errors) != 1 || !strings.Contains(s.Errors[0], "the nearest is max_pages") {
		t.Errorf("errors: %q", s.Errors)
	}
	if s.Summary != demoSummary || s.Finding != site.url+"/privacy" {
		t.Errorf("summary %q, finding %q", s.Summary, s.Finding)
	}
	for name, want := range map[string]string{"summary.md": demoSummary, "findings.csv": "/privacy,HTTP-NOT-FOUND,error", "pages.csv": "/teas/oolong,200"} {
		if !strings.Contains(s.Reports[name], want) {
			t.Errorf("%s lacks %q:\n%s", name, want, s.Reports[name])
		}
	}
}

// serveHTTP starts a server and returns its endpoint.
func (u user) serveHTTP() string {
	u.t.Helper()
	cmd := u.command("serve", "--http", "0")
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	return strings.TrimSpace(line[max(0, strings.Index(line, "http://")):])
}

type bearer struct{}

func (bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Authorization", "Bearer "+token)
	return http.DefaultTransport.RoundTrip(r)
}

func TestGoSDKClient(t *testing.T) {
	for name, transport := range map[string]func(user) mcp.Transport{
		"stdio": func(u user) mcp.Transport { return &mcp.CommandTransport{Command: u.command("serve")} },
		"http": func(u user) mcp.Transport {
			return &mcp.StreamableClientTransport{Endpoint: u.serveHTTP(), HTTPClient: &http.Client{Transport: bearer{}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			site := newSlowSite(t)
			client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
				ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { site.release() },
			})
			conn, err := client.Connect(t.Context(), transport(newUser(t)), nil)
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			auditWithGoSDK(t, conn, site.url).check(t, site)
		})
	}
}

func auditWithGoSDK(t *testing.T, conn *mcp.ClientSession, site string) session {
	t.Helper()
	s := session{Reports: map[string]string{}}
	list, err := conn.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range list.Tools {
		s.Tools = append(s.Tools, tool.Name)
	}
	if encoded, _ := json.Marshal(list); len(encoded) >= 32_000 {
		t.Errorf("the list of tools takes %d bytes", len(encoded))
	}

	var answer struct {
		CrawlID  string `json:"crawl_id"`
		Summary  string
		Causes   []struct{ ID string }
		Findings []struct{ URL string }
	}
	call := func(name string, arguments map[string]string) *mcp.CallToolResult {
		params := &mcp.CallToolParams{Name: name, Arguments: arguments}
		params.SetProgressToken(name)
		result, err := conn.CallTool(t.Context(), params)
		if err != nil {
			t.Fatal(err)
		}
		if result.IsError {
			s.Errors = append(s.Errors, result.Content[0].(*mcp.TextContent).Text)
		}
		encoded, _ := json.Marshal(result.StructuredContent)
		if err := json.Unmarshal(encoded, &answer); err != nil {
			t.Fatal(err)
		}
		return result
	}
	call("crawl", map[string]string{"url": site, "maxpages": "1"})
	crawl := call("crawl", map[string]string{"url": site})
	call("findings", map[string]string{"crawl_id": answer.CrawlID, "cause_id": answer.Causes[0].ID})
	s.Summary, s.Finding = answer.Summary, answer.Findings[0].URL

	if _, err := conn.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "sitesonde://crawls/nope/pages.csv"}); err == nil ||
		!strings.Contains(err.Error(), "no stored crawl") {
		t.Errorf("reading an unknown crawl's report: %v", err)
	}
	for _, part := range crawl.Content[1:] {
		link := part.(*mcp.ResourceLink)
		report, err := conn.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: link.URI})
		if err != nil {
			t.Fatal(err)
		}
		s.Reports[link.Name] = report.Contents[0].Text
	}
	return s
}

func TestTypeScriptSDKClient(t *testing.T) {
	const dir = "../../testdata/tsclient"
	if _, err := os.Stat(dir + "/node_modules"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip("the TypeScript SDK is not installed; run npm ci in testdata/tsclient")
	}
	for name, server := range map[string]func(user) string{"stdio": func(u user) string { return u.command().Path }, "http": user.serveHTTP} {
		t.Run(name, func(t *testing.T) {
			u, site := newUser(t), newSlowSite(t)
			cmd := exec.CommandContext(t.Context(), "node", dir+"/client.js", site.url, server(u))
			cmd.Env, cmd.Stderr = u.env, t.Output()
			var s session
			if out, err := cmd.Output(); err != nil || json.Unmarshal(out, &s) != nil {
				t.Fatalf("%v: %s", err, out)
			}
			s.check(t, site)
		})
	}
}

func TestEndOfInputSavesTheCrawlAndExits(t *testing.T) {
	u, site := newUser(t), newSlowSite(t)
	cmd := u.command("serve")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"crawl","arguments":{"url":%q}}}
`, site.url)
	<-site.reached
	_ = stdin.Close()
	output, _ := io.ReadAll(stdout)
	if err := cmd.Wait(); err != nil {
		t.Errorf("exit: %v", err)
	}
	for line := range strings.Lines(string(output)) {
		var message struct{ JSONRPC string }
		if json.Unmarshal([]byte(line), &message) != nil || message.JSONRPC != "2.0" {
			t.Errorf("not JSON-RPC: %s", line)
		}
	}
	if listed := u.expect(": interrupted", "status"); strings.Contains(listed, " 0 pages") {
		t.Errorf("what was fetched is lost: %s", listed)
	}
}
