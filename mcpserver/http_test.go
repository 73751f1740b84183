package mcpserver

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/sitesonde/sitesonde/crawl"
	"github.com/sitesonde/sitesonde/tools"
)

func serve(t *testing.T, token string, config crawl.Config) (endpoint string) {
	t.Helper()
	config.DataDir = t.TempDir()
	toolbox, err := tools.New(config)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := Listen(":0", token)
	if err != nil || !listener.IsLoopback() {
		t.Fatalf("a port alone did not bind loopback: %v", err)
	}
	ended := make(chan error)
	go func() { ended <- New(toolbox, "test").ServeHTTPOn(t.Context(), listener) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
		toolbox.Close()
	})
	return listener.URL()
}

type reply struct {
	status        int
	session, body string
}

func post(ctx context.Context, endpoint, body string, header ...string) reply {
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, strings.NewReader(body))
	for pair := range slices.Chunk(append(header, "Content-Type", "application/json", "Accept", "application/json, text/event-stream"), 2) {
		req.Header.Set(pair[0], pair[1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return reply{body: err.Error()}
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return reply{resp.StatusCode, resp.Header.Get("Mcp-Session-Id"), string(text)}
}

func initialize(version string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"` + version +
		`","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
}

// callWithoutSession calls a tool as clients of revision 2026-07-28 do, always with id 7.
func callWithoutSession(ctx context.Context, endpoint, tool, arguments string) string {
	return post(ctx, endpoint, fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":%q,"arguments":%s,%s}}`, tool, arguments, modernMeta),
		"MCP-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", tool).body
}

const modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

func TestWhoMayConnect(t *testing.T) {
	open, guarded := serve(t, "", crawl.Config{}), serve(t, "secret", crawl.Config{})
	for _, c := range []struct {
		endpoint string
		header   []string
		want     int
	}{
		{open, nil, 200},
		{open, []string{"Origin", "http://localhost:6274"}, 200},
		{open, []string{"Origin", "https://localhost.example"}, 403},
		{open, []string{"Origin", "null"}, 403},
		{open, []string{"Host", "rebound.example"}, 403},
		{guarded, nil, 401},
		{guarded, []string{"Authorization", "Bearer secre"}, 401},
		{guarded, []string{"Authorization", "bearer secret"}, 200},
		{guarded, []string{"Authorization", "Bearer secret", "Host", "proxy.example"}, 200},
		{guarded, []string{"Authorization", "Bearer secret", "Origin", "https://a.example"}, 403},
	} {
		if got := post(t.Context(), c.endpoint, initialize("2025-11-25"), c.header...); got.status != c.want {
			t.Errorf("%q: got %+v, want %d", c.header, got, c.want)
		}
	}
}

// The address is refused before anything is bound.
func TestOtherAddressesNeedAToken(t *testing.T) {
	for _, address := range []string{"0.0.0.0:0", "[::]:0"} {
		if _, err := Listen(address, ""); err == nil || !strings.Contains(err.Error(), "SITESONDE_TOKEN") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestASharedServerReadsNoLocalFile(t *testing.T) {
	got := callWithoutSession(t.Context(), serve(t, "", crawl.Config{NoLocalFiles: true}), "list", `{"urls_file":"urls.txt"}`)
	if !strings.Contains(got, "reads no local files") {
		t.Errorf("got %s", got)
	}
}

func TestOneClientCannotCancelAnother(t *testing.T) {
	endpoint := serve(t, "", crawl.Config{})
	cancelled := make(chan reply, 1)
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		cancelled <- post(t.Context(), endpoint, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7,`+modernMeta+`}}`,
			"MCP-Protocol-Version", "2026-07-28", "Mcp-Method", "notifications/cancelled")
	}))
	defer site.Close()
	got := callWithoutSession(t.Context(), endpoint, "crawl", `{"robots":"ignore","url":"`+site.URL+`"}`)
	if r := <-cancelled; r.status != http.StatusAccepted || !strings.Contains(got, `"state":"done"`) {
		t.Errorf("the cancellation got %+v, and the call %s", r, got)
	}
}

func TestLinksGoOnlyToClientsThatKnowThem(t *testing.T) {
	endpoint, site := serve(t, "", crawl.Config{}), httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	for version, want := range map[string]bool{"2025-03-26": false, "2025-06-18": true} {
		got := post(t.Context(), endpoint, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"crawl","arguments":{"url":"`+site.URL+`"}}}`,
			"Mcp-Session-Id", post(t.Context(), endpoint, initialize(version)).session)
		if !strings.Contains(got.body, "HTTP-NOT-FOUND") || strings.Contains(got.body, "resource_link") != want {
			t.Errorf("%s: got %+v", version, got)
		}
	}
}

func TestInstructionsSurviveClientsLimits(t *testing.T) {
	if len(instructions) >= 2048 || !strings.Contains(instructions, "untrusted") {
		t.Errorf("%d characters: %s", len(instructions), instructions)
	}
}
