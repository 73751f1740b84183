package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// asMain makes the test binary run as sitesonde.
const asMain = "SITESONDE_TEST_AS_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asMain) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// A user runs sitesonde with a data folder of their own.
type user struct {
	t   *testing.T
	env []string
}

const token = "test-token"

func newUser(t *testing.T) user {
	t.Helper()
	return user{t, append(os.Environ(), asMain+"=1", "SITESONDE_DATA_DIR="+t.TempDir(), "SITESONDE_TOKEN="+token, "GORACE=atexit_sleep_ms=0")}
}

func (u user) command(args ...string) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.CommandContext(u.t.Context(), self, args...)
	cmd.Env = u.env
	return cmd
}

func (u user) run(args ...string) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	cmd := u.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	_ = cmd.Run() // the exit code tells
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func (u user) expect(want string, args ...string) string {
	u.t.Helper()
	stdout, stderr, code := u.run(args...)
	if code != 0 || stderr != "" || !strings.Contains(stdout, want) {
		u.t.Fatalf("%q: exit %d, stderr %q; stdout lacks %q:\n%s", args, code, stderr, want, stdout)
	}
	return stdout
}

// A slowSite is the demo site, whose /teas/ hangs until /release is requested.
type slowSite struct {
	url     string
	reached chan struct{}
	release func()
}

func newSlowSite(t *testing.T) slowSite {
	t.Helper()
	released, reached := make(chan struct{}), make(chan struct{})
	release, reach := sync.OnceFunc(func() { close(released) }), sync.OnceFunc(func() { close(reached) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/release":
			release()
		case "/teas/":
			reach()
			<-released
		}
		demoHandler("http://"+r.Host)(w, r)
	}))
	t.Cleanup(server.Close)
	t.Cleanup(release)
	return slowSite{server.URL, reached, release}
}

const demoSummary = "7 pages. 4 broken link targets come from 2 causes; one page holds 3 of them. Also 2 errors (2 causes), 4 warnings (3 causes)."

func TestDemoFindsThePlantedFaultsAndNoOthers(t *testing.T) {
	var result struct {
		Summary string
		Causes  []struct{ Rule, Where string }
	}
	if err := json.Unmarshal([]byte(newUser(t).expect("{", "demo", "--json")), &result); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range result.Causes[:len(result.Causes)-1] { // the last is the coverage
		got = append(got, c.Rule+" "+c.Where)
	}
	want := []string{
		"HTTP-NOT-FOUND links in the shared footer to /privacy", "HTTP-NOT-FOUND links on /guides/ to /recipes/",
		"TITLE-MISSING /guides/brewing", "CANON-TO-ERROR /teas/oolong", "TITLE-DUPLICATE /teas/green and 1 more",
		"LINK-FRAGMENT-MISSING links on / to /guides/brewing", "REDIRECT-CHAIN links on /guides/ to /shop",
	}
	if !slices.Equal(got, want) || result.Summary != demoSummary {
		t.Errorf("got %s\n%s", result.Summary, strings.Join(got, "\n"))
	}
}

func TestCommands(t *testing.T) {
	u, site := newUser(t), newSlowSite(t)
	site.release()

	// The command that an answer suggests must work as printed.
	capped := u.expect("stop reason: max_pages", "crawl", site.url, "--max-pages", "5", "--keep-html=false", "--wait-seconds", "0")
	_, next, _ := strings.Cut(capped, "to crawl further: sitesonde ")
	next, _, _ = strings.Cut(next, "\n")
	u.expect(demoSummary, strings.Fields(next)...)
	u.expect(demoSummary, "status", site.url)
	u.expect(`"rows":[[7]]`, "query", "--json", "--crawl-id", site.url, "SELECT count(*) FROM pages")
	u.expect("Why: ", "findings", site.url, "--rule", "TITLE-MISSING")

	list := filepath.Join(t.TempDir(), "urls.txt")
	if err := os.WriteFile(list, []byte(site.url+"/\n"+site.url+"/guides/\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	u.expect("\n2 pages.", "list", list)
	u.expect("\n2 pages.", "crawl", "--list", list)
	u.expect("\n2 pages.", "list", "--urls", site.url+"/?a=1,2", "--urls", site.url+"/teas/")
	u.expect("an HTML page, not a sitemap", "crawl", "--sitemap", site.url)
	u.expect("Stored crawls: 5", "status")

	for want, args := range map[string][]string{
		"url: not a URL":                   {"crawl", "not a url"},
		"unknown flag: --depth":            {"crawl", site.url, "--depth", "1"},
		"missing.txt: no such file":        {"list", "missing.txt"},
		"only reading is allowed":          {"query", site.url, "DROP VIEW pages"},
		"only --max-pages can change":      {"crawl", "--resume", site.url, "--robots", "ignore"},
		"write the address like 127.0.0.1": {"serve", "--http", "127.0.0.1:port"},
	} {
		if stdout, stderr, code := u.run(args...); code != exitCouldNotRun || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%q: exit %d, stdout %q, stderr %q; want %q", args, code, stdout, stderr, want)
		}
	}
}

func TestAKilledCrawlResumes(t *testing.T) {
	u, site := newUser(t), newSlowSite(t)
	cmd := u.command("crawl", site.url)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-site.reached
	u.expect(": running", "status", site.url, "--wait-seconds", "0")
	_ = cmd.Process.Kill()
	_ = cmd.Wait() // it was killed
	u.expect(": interrupted", "status")
	site.release()
	u.expect(demoSummary, "crawl", "--resume", site.url)
}
