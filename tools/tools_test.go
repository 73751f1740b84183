package tools

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sitesonde/sitesonde/crawl"
	"github.com/sitesonde/sitesonde/report"
)

type box struct {
	*Toolbox
	t    *testing.T
	site string
}

func newBox(t *testing.T, site http.HandlerFunc) box {
	t.Helper()
	server := httptest.NewServer(site)
	t.Cleanup(server.Close)
	toolbox, err := New(crawl.Config{DataDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(toolbox.Close)
	return box{toolbox, t, server.URL}
}

func toolNamed(name string) Tool {
	return All()[slices.IndexFunc(All(), func(t Tool) bool { return t.Name == name })]
}

// run fills in the site's origin for SITE.
func (b box) run(name, arguments string) (Result, error) {
	return b.Run(b.t.Context(), toolNamed(name), Call{Arguments: json.RawMessage(strings.ReplaceAll(arguments, "SITE", b.site))})
}

// call also checks what holds for every answer.
func call[Out any](b box, name, arguments string, args ...any) (out Out, result Result) {
	b.t.Helper()
	arguments = fmt.Sprintf(arguments, args...)
	result, err := b.run(name, arguments)
	if err == nil {
		err = json.Unmarshal(result.JSON, &out)
	}
	if err != nil {
		b.t.Fatalf("%s %s: %v", name, arguments, err)
	}
	size := sizeArgs{MaxBytes: defaultMaxBytes}
	if _ = json.Unmarshal([]byte(arguments), &size); len(result.JSON) > size.MaxBytes || len(result.Text) > size.MaxBytes {
		b.t.Errorf("%s %s: %d bytes of JSON and %d of text", name, arguments, len(result.JSON), len(result.Text))
	}
	if regexp.MustCompile(`[\x1b\x{202e}\x{9b}]|\\u001b`).MatchString(result.Text + string(result.JSON)) {
		b.t.Errorf("%s %s: a control character got through", name, arguments)
	}
	return out, result
}

func pages(bodies map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, ok := bodies[r.URL.Path]
		if w.Header().Set("Content-Type", "text/html; charset=utf-8"); !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = fmt.Fprint(w, strings.ReplaceAll(body, "SITE", "http://"+r.Host))
	}
}

func TestBadCallsNameTheCauseAndAWayOut(t *testing.T) {
	b := newBox(t, pages(map[string]string{"/": ""}))
	done, _ := call[crawlResult](b, "crawl", `{"url": "SITE"}`)
	for _, c := range [][3]string{
		{"crawl", `{}`, "nothing to crawl; give url"},
		{"crawl", `[1]`, "must be a JSON object"},
		{"crawl", `{"url": "not a url"}`, "url: not a URL; write it like"},
		{"crawl", `{"url": "ftp://localhost/"}`, "url: not an http or https URL"},
		{"crawl", `{"url": "http://me:hunter2@localhost:1/"}`, "url: holds a user name or password"},
		{"crawl", `{"url": ["SITE"]}`, "url: must be one string"},
		{"crawl", `{"url": "SITE", "maxPages": 1}`, "maxPages: unknown argument; the nearest is max_pages"},
		{"crawl", `{"url": "SITE", "depth": 1}`, "the nearest is max_depth"},
		{"crawl", `{"url": "SITE", "max_pages": "many"}`, `max_pages: "many" is not a number`},
		{"crawl", `{"url": "SITE", "max_pages": 1.5}`, "not a whole number"},
		{"crawl", `{"url": "SITE", "concurrency": 31}`, "concurrency: 31 is too high; the most is 30"},
		{"crawl", `{"url": "SITE", "robots": "no"}`, "use one of respect, ignore"},
		{"crawl", `{"url": "SITE", "keep_html": "maybe"}`, "neither true nor false"},
		{"crawl", `{"url": "SITE", "sitemap_url": "SITE"}`, "url and sitemap_url: a crawl has one target"},
		{"crawl", `{"url": "SITE", "mode": "sitemap"}`, "for sitemap mode give sitemap_url"},
		{"list", `{"urls": ["?", "!"]}`, "urls: has no valid URL; entry 1"},
		{"list", `{"urls": [1]}`, "must be a list of strings"},
		{"list", `{"url": "SITE"}`, "the nearest is urls"},
		{"list", `{"urls": "SITE", "timeout_seconds": 1}`, "call crawl, which takes every option"},
		{"list", `{"urls_file": "/no/such/list.txt"}`, "/no/such/list.txt: no such file"},
		{"sitemap", `{}`, "sitemap_url: is required"},
		{"status", `{"id": "ID"}`, "the nearest is crawl_id"},
		{"status", `{"crawl_id": "nope"}`, `no stored crawl has the id "nope"; status with no id lists them`},
		{"control", `{"crawl_id": "ID", "action": "delete", "max_pages": 1}`, "goes only with action=resume"},
		{"findings", `{}`, "crawl_id: is required"},
		{"findings", `{"rule": "title-missng"}`, "the nearest is TITLE-MISSING"},
		{"findings", `{"crawl_id": "ID", "cause_id": "x"}`, "without cause_id to list them"},
		{"findings", `{"crawl_id": "ID", "cursor": "x"}`, "leave it out to start over"},
		{"query", `{"crawl_id": "ID", "sql": "DELETE FROM pages"}`, "sql: only reading is allowed"},
		{"query", `{"crawl_id": "ID", "sql": "SELECT href FROM links"}`, "links(source, target"},
	} {
		_, err := b.run(c[0], strings.ReplaceAll(c[1], `"ID"`, `"`+done.CrawlID+`"`))
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestArgumentsAsClientsSendThem(t *testing.T) {
	b := newBox(t, pages(map[string]string{"/a": "", "/b": ""}))
	for arguments, want := range map[string]int{
		`{"urls": "[\"SITE/a\", \"SITE/b\"]", "keep_html": "true", "max_depth": null, "url": ""}`: 2,
		`{"urls": ["SITE/a", "SITE/b"], "max_pages": "1", "mode": "List"}`:                        1,
		`{"urls": "SITE/a", "max_pages": 1e12}`:                                                   1,
		`{"url": "` + strings.TrimPrefix(b.site, "http://") + `/a"}`:                              1,
	} {
		if got, _ := call[crawlResult](b, "crawl", "%s", arguments); got.Coverage.Pages != want {
			t.Errorf("%s: %d pages, want %d", arguments, got.Coverage.Pages, want)
		}
	}
}

func TestADeadHostIsAFinding(t *testing.T) {
	b := newBox(t, nil)
	closed := httptest.NewServer(nil)
	closed.Close()
	for tool, argument := range map[string]string{"crawl": "url", "list": "urls", "sitemap": "sitemap_url"} {
		got, _ := call[crawlResult](b, tool, `{%q: %q}`, argument, closed.URL)
		if c := got.Causes[0]; got.State != crawl.Done || c.Rule != "HTTP-NO-RESPONSE" || !strings.Contains(c.Example.Message, "refused") {
			t.Errorf("%s: got %+v", tool, got)
		}
	}
}

func TestALongCrawlAnswersBrieflyAndGoesOn(t *testing.T) {
	release := make(chan struct{})
	b := newBox(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			<-release
		}
		pages(map[string]string{"/": "<a href=/slow></a>", "/slow": ""})(w, r)
	})
	running, result := call[crawlResult](b, "crawl", `{"url": "SITE", "wait_seconds": 0}`)
	if running.State != crawl.Running || len(result.JSON)+len(result.Text) >= 1000 || running.Next[0].Tool != "status" {
		t.Errorf("got %s", result.JSON)
	}
	if got, _ := call[findingsResult](b, "findings", `{"crawl_id": "SITE"}`); !strings.Contains(got.Notices[0], "Still running") {
		t.Errorf("findings gave %+v", got)
	}
	if summary, err := b.ReadReport(t.Context(), running.CrawlID, report.All()[0]); !strings.Contains(summary, "Incomplete") {
		t.Errorf("the report so far: %s, %v", summary, err)
	}

	// The first progress lets the crawl finish.
	arguments := json.RawMessage(`{"wait_seconds": 50, "crawl_id": "` + running.CrawlID + `"}`)
	var progress []int
	result, err := b.Run(t.Context(), toolNamed("status"), Call{Arguments: arguments, Progress: func(_ string, done, _ int) {
		if progress = append(progress, done); len(progress) == 1 {
			close(release)
		}
	}})
	if err != nil || !strings.Contains(result.Text, "Coverage: complete; 2 pages") || len(result.Links) != 3 || !slices.IsSorted(progress) {
		t.Errorf("got %s, %v after progress %v", result.Text, err, progress)
	}
}

// hostile returns text that is long, costly to encode, and unsafe to show.
func hostile(rng *rand.Rand, most int) string {
	pieces := []string{"&lt;", "&amp;", "\\", "日本", "\u009b", "\u202e", "\x1b[2J", "word ", "`"}
	var b strings.Builder
	for range rng.IntN(most) {
		b.WriteString(pieces[rng.IntN(len(pieces))])
	}
	return b.String()
}

func TestPagingLosesNothingAndKeepsTheBudget(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	bodies := map[string]string{}
	for i := range 40 {
		bodies["/"] += fmt.Sprintf(`<a href="/p%d/?%s">x</a><a href="/gone/%d?%s">x</a>`, i, hostile(rng, 400), i, hostile(rng, 400))
		bodies[fmt.Sprintf("/p%d/", i)] = fmt.Sprintf(`<title>%d%s</title><a href="/#%d%s">x</a><a href="/only%[1]d%[4]s">`, i/2, hostile(rand.New(rand.NewPCG(uint64(i/2), 0)), 900), i, hostile(rng, 300))
	}
	b := newBox(t, pages(bodies))
	for _, size := range []int{2000, 8000, 30000} {
		first, _ := call[crawlResult](b, "crawl", `{"url": "SITE", "max_bytes": %d}`, size)
		causes := first.Causes
		for cursor := first.Cursor; cursor != ""; {
			page, _ := call[findingsResult](b, "findings", `{"crawl_id": %q, "cursor": %q, "max_bytes": %d}`, first.CrawlID, cursor, size)
			causes, cursor = append(causes, page.Causes...), page.Cursor
		}
		var ids []string
		for cursor, more := "", true; more; more = cursor != "" {
			page, _ := call[queryResult](b, "query", `{"crawl_id": %q, "cursor": %q, "max_bytes": %d,
				"sql": "SELECT id, place, example_message, char(27) FROM causes ORDER BY rank"}`, first.CrawlID, cursor, max(size, 8000))
			for _, row := range page.Rows {
				id, _ := textOf(row[0])
				ids = append(ids, id)
			}
			if cursor = page.Cursor; page.Truncated != (cursor != "") || *page.RowsTotal != *first.CausesTotal {
				t.Fatalf("a page of rows: %+v", page)
			}
		}
		if len(ids) < 25 || !slices.EqualFunc(causes, ids, func(c cause, id string) bool { return c.ID == id }) {
			t.Fatalf("paged through %d causes; the view has %d", len(causes), len(ids))
		}

		gone := causes[slices.IndexFunc(causes, func(c cause) bool { return c.Where == "links on / to /gone/" })]
		seen := map[string]bool{}
		for cursor, more := "", true; more; more = cursor != "" {
			page, _ := call[findingsResult](b, "findings", `{"crawl_id": %q, "cause_id": %q, "cursor": %q, "max_bytes": %d}`, first.CrawlID, gone.ID, cursor, size)
			for _, f := range page.Findings {
				seen[f.URL] = true
			}
			cursor = page.Cursor
		}
		if len(seen) != 40 {
			t.Errorf("paged through %d of 40 findings", len(seen))
		}
	}
}

var shop = map[string]string{
	"/":            "<title>A small shop</title><a href=/blog/a>a</a> <a href=/blog/b>b</a>\n<a href=/gone>c</a>",
	"/blog/a":      "<title>=HYPERLINK(\"x\"), 日本語</title>\n<a href=/gone>c</a> <a href=/#nowhere>d</a>",
	"/blog/b":      "<title>` <img src=x> [a](b)</title><title>Again</title>",
	"/sitemap.txt": "SITE/\nSITE/gone\nnonsense\n",
}

func TestFindingsFilters(t *testing.T) {
	b := newBox(t, pages(shop))
	call[crawlResult](b, "crawl", `{"url": "SITE"}`)
	for filter, want := range map[string]string{
		`"severity": "warning"`:                         "LINK-FRAGMENT-MISSING TITLE-MULTIPLE",
		`"rule": "http-not-found"`:                      "HTTP-NOT-FOUND",
		`"url_prefix": "/blog/b"`:                       "CANON-MISSING DESC-MISSING TITLE-MULTIPLE",
		`"url_prefix": "SITE/go"`:                       "HTTP-NOT-FOUND",
		`"url_prefix": "/blog/b", "severity": "notice"`: "CANON-MISSING DESC-MISSING",
	} {
		got, _ := call[findingsResult](b, "findings", `{"crawl_id": "SITE", %s}`, filter)
		var rules []string
		for _, c := range got.Causes {
			rules = append(rules, c.Rule)
		}
		if slices.Sort(rules); strings.Join(rules, " ") != want || got.CausesTotal != len(rules) {
			t.Errorf("%s: got %v of %d, want %s", filter, rules, got.CausesTotal, want)
		}
	}
	if got, _ := call[findingsResult](b, "findings", `{"crawl_id": "SITE", "rule": "sitemap-malformed"}`); !strings.Contains(got.Notices[0], "did not run") {
		t.Errorf("a skipped rule gave %+v", got)
	}
}

func TestTheViewsThatQueryTeachesExist(t *testing.T) {
	b := newBox(t, pages(shop))
	call[crawlResult](b, "crawl", `{"url": "SITE"}`)
	for _, view := range regexp.MustCompile(`(\w+)\(([^)]+)\)`).FindAllStringSubmatch(views, -1) {
		if got, _ := call[queryResult](b, "query", `{"crawl_id": "SITE", "sql": "SELECT %s FROM %s"}`, view[2], view[1]); len(got.Rows) == 0 {
			t.Errorf("%s is empty", view[1])
		}
	}
}

func TestReportsKeepCrawledTextAsText(t *testing.T) {
	b := newBox(t, pages(shop))
	done, _ := call[crawlResult](b, "crawl", `{"url": "SITE"}`)
	path := filepath.Join(done.ReportDir, "pages.csv")
	file, _ := os.ReadFile(path)
	text, hasBOM := strings.CutPrefix(string(file), "\ufeff")
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || !hasBOM || len(records) != 4 || records[2][2] != `'=HYPERLINK("x"), 日本語` {
		t.Errorf("pages.csv: %q, %v", file, err)
	}
	summary, err := b.ReadReport(t.Context(), done.CrawlID, report.All()[0])
	if !strings.Contains(summary, "`` 2 titles: \"` <img src=x> [a](b)\" on line 1, then \"Again\" ``") {
		t.Errorf("summary.md: %s, %v", summary, err)
	}
	if again, _ := call[crawlResult](b, "list", `{"urls_file": %q}`, path); again.Coverage.Pages != 3 || len(again.Notices) > 0 {
		t.Errorf("pages.csv as a list: %+v", again)
	}

	if err := os.Truncate(path, maxReportBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := b.ReadReport(t.Context(), done.CrawlID, report.All()[2]); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("a report past the limit gave %v", err)
	}
}
