package crawl

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/tools/txtar"
)

const smallSite = `
-- /robots.txt --
Content-Type: text/plain

User-agent: *
Disallow: /private
-- / --
<title>The home page</title><meta name=description content="All about tea">
<h1>Tea <em>time</em></h1><img src=/logo.png><script src=/cdn-cgi/x.js></script>
<a href=/old#part rel=help>Old  name</a> <a href=/private>p</a> <a href=https://other.test/>o</a> <a href=/logo.png>l</a>
-- /old --
Status: 301
Location: /mid
-- /mid --
Status: 302
Location: /new
-- /new --
<p id=part>Three words here <a href=/deep></a> <a href=/old></a>
-- /deep --
<a href=/new></a><link rel=stylesheet href=/s.css>
-- /logo.png --
Content-Type: image/png
-- /private --
`

func TestSiteModeFillsTheViews(t *testing.T) {
	s := newSite(t, smallSite)
	c := s.crawl(t, Options{URL: "site.test"})
	equal(t, "requests", s.requested(), "/ /deep /logo.png /mid /new /old /robots.txt")
	equal(t, "urls", rows(t, c, `SELECT url, host, audited, state, skip_reason, status, content_type, redirect_to, depth FROM urls ORDER BY url`), `
		https://other.test/ other.test 0 skipped external
		/ site.test 1 done 200 text/html 0
		/cdn-cgi/x.js site.test 1 skipped cdn_cgi
		/deep site.test 1 done 200 text/html 2
		/logo.png site.test 1 done 200 image/png 1
		/mid site.test 1 done 302 text/html /new 1
		/new site.test 1 done 200 text/html 1
		/old site.test 1 done 301 text/html /mid 1
		/private site.test 1 skipped robots 1
		/s.css site.test 1 skipped asset`)
	equal(t, "pages", rows(t, c, `SELECT url, status, title, description, h1, canonical, indexable, depth, inlinks, link_score = 100,
		word_count, response_ms >= 0 FROM pages ORDER BY url`), `
		/ 200 The home page All about tea Tea time 1 0 0 0 7 1
		/deep 200 1 2 1 0 0 1
		/new 200 1 1 2 1 3 1`)
	equal(t, "links", rows(t, c, `SELECT target, fragment, kind, text, rel, same_site, line FROM links WHERE source = ? ORDER BY line, target`, home+"/"), `
		/cdn-cgi/x.js script 1 2
		/logo.png img 1 2
		https://other.test/ a o 0 3
		/logo.png a l 1 3
		/old part a Old name help 1 3
		/private a p 1 3`)
	equal(t, "coverage", fmt.Sprintf("%s %s %v %d %d %d %v", c.State, c.StopReason, c.Complete, c.Pages, c.Known, c.Pending, c.Skipped),
		"done finished true 3 10 0 map[asset:1 cdn_cgi:1 external:1 robots:1]")
}

func TestRobotsIgnoredIsNotRead(t *testing.T) {
	s := newSite(t, smallSite)
	s.crawl(t, Options{URL: home, CommonOptions: CommonOptions{Robots: "ignore"}})
	equal(t, "requests", s.requested(), "/ /deep /logo.png /mid /new /old /private")
}

func TestKeepHTML(t *testing.T) {
	const page = "<p>caf\xe9\n"
	s := newSite(t, "-- / --\n"+page)
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	if got, err := decoder.DecodeAll([]byte(rows(t, s.crawl(t, Options{URL: home}), `SELECT zstd FROM page_html`)), nil); string(got) != page {
		t.Errorf("stored %q, %v", got, err)
	}
	equal(t, "without", rows(t, s.crawl(t, Options{URL: home, KeepHTML: new(false)}), `SELECT count(*) FROM page_html`), "0")
}

func TestListModeRequestsExactlyTheList(t *testing.T) {
	var archive string
	var urls, requests []string
	for _, host := range []string{"a.test", "b.test"} {
		for i := range 6 {
			url := fmt.Sprintf("https://%s/%d?z=1&utm_source=x", host, i)
			urls, requests = append(urls, url, url+"#again"), append(requests, url)
			archive += "-- " + url + " --\n<title>" + url + "</title><script src=/cdn-cgi/e.js></script><script src=//b.test/cdn-cgi/e.js></script><a href=/unlisted>u</a>\n"
			if i == 0 {
				archive += `<a rel=nofollow href="https://a.test/plain">same site on a.test only</a>` + "\n"
			}
		}
		requests = append(requests, "https://"+host+"/robots.txt")
	}
	s := newSite(t, archive+"-- https://a.test/plain --\n")
	c := s.crawl(t, Options{URLs: append(urls, "a.test/plain")})

	equal(t, "requests", s.requested(), strings.Join(requests[:6], " ")+" https://a.test/plain "+strings.Join(requests[6:], " "))
	equal(t, "nofollow", rows(t, c, `SELECT url, subject FROM findings WHERE rule = 'INDEX-NOFOLLOW-INTERNAL'`),
		"https://a.test/0?z=1&utm_source=x https://a.test/plain")
	equal(t, "linking", rows(t, c, `SELECT count(*), count(depth), count(inlinks), count(link_score) FROM pages`), "13 0 0 0")
	equal(t, "skipped", rows(t, c, `SELECT url, audited, skip_reason FROM urls WHERE state != 'done' ORDER BY url`), `
		https://a.test/cdn-cgi/e.js 1 cdn_cgi
		https://a.test/unlisted 1 unlisted
		https://b.test/cdn-cgi/e.js 1 cdn_cgi
		https://b.test/unlisted 1 unlisted`)
	if !strings.HasPrefix(c.ID, "a-test-") {
		t.Errorf("the crawl is named %s", c.ID)
	}
}

func TestListModeFollowsRedirectsButAuditsOnlyItsSites(t *testing.T) {
	s := newSite(t, `
-- /away --
Status: 301
Location: https://other.test/
-- /www --
Status: 301
Location: https://www.site.test/www
-- https://other.test/ --
<a href=/more></a>
-- https://www.site.test/www --
<link rel=canonical href=/not-followed>`)
	file := filepath.Join(t.TempDir(), "list.txt")
	if err := os.WriteFile(file, []byte("site.test/away\r\nsecret words\r\nsite.test/www"), 0o600); err != nil {
		t.Fatal(err)
	}
	c := s.crawl(t, Options{URLsFile: file, CommonOptions: CommonOptions{Robots: "ignore"}})
	equal(t, "requests", s.requested(), "https://other.test/ /away /www https://www.site.test/www")
	equal(t, "pages", rows(t, c, `SELECT url FROM pages`), "https://www.site.test/www")
	equal(t, "notices", strings.Join(c.Notices, "\n"), "Left out of the list: line 2 (not a URL; write it like https://example.com/page).")
}

func TestSitemapModeAuditsExactlyItsURLs(t *testing.T) {
	const xmlns = ` xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`
	s := newSite(t, `
-- /index.xml --
<sitemapindex`+xmlns+`
<sitemap><loc>https://site.test/index.xml</loc></sitemap>
<sitemap><loc>https://site.test/pages.xml.gz</loc></sitemap>
<sitemap><loc>https://site.test/old.xml</loc></sitemap></sitemapindex>
-- /old.xml --
Status: 301
Location: /index.xml
-- /a --
<a href=/unlisted></a>
-- /b?x=1&y=2 --
`)
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = fmt.Fprint(w, "<urlset"+xmlns)
	for _, loc := range []string{"https://site.test/a", "HTTPS://SITE.test:443/x/../a#top", "https://site.test/a?utm_source=feed",
		"https://site.test/b?y=2&amp;x=1", "https://site.test/b?x=1&amp;y=2", "/relative"} {
		_, _ = fmt.Fprintf(w, "\n<url><loc>%s</loc></url>", loc)
	}
	_, _ = fmt.Fprint(w, "</urlset>")
	_ = w.Close()
	s.files = append(s.files, txtar.File{Name: "/pages.xml.gz", Data: zipped.Bytes()})

	c := s.crawl(t, Options{SitemapURL: home + "/index.xml"})
	equal(t, "requests", s.requested(), "/a /b?x=1&y=2 /index.xml /index.xml /old.xml /pages.xml.gz /robots.txt")
	equal(t, "listed", rows(t, c, `SELECT url FROM urls WHERE in_sitemap ORDER BY url`), "/a\n/b?x=1&y=2")
	equal(t, "problems", rows(t, c, `SELECT * FROM sitemap_problems`), `
		/index.xml 2 lists a sitemap that is listed already: /index.xml
		/pages.xml.gz 7 not an absolute http or https URL: /relative
		/old.xml 0 redirects to a sitemap that is listed already`)
}

func TestStartURLRedirects(t *testing.T) {
	s := newSite(t, `
-- http://site.test/ --
Status: 301
Location: https://www.site.test/
-- https://www.site.test/ --
<a href=/a></a> <a href=https://site.test/b></a>
-- https://www.site.test/a --
-- https://away.test/ --
Status: 302
Location: https://login.test/
`)
	c := s.crawl(t, Options{URL: "http://site.test"})
	equal(t, "site", fmt.Sprint(c.Site, " ", c.Pages, " ", c.Notices),
		"https://www.site.test 2 [The start URL redirects to https://www.site.test, which was audited in its place.]")
	for _, host := range []string{"site.test", "www.site.test"} {
		if id, err := s.engine.Find(host); id != c.ID {
			t.Errorf("Find(%s) = %s, %v", host, id, err)
		}
	}

	c = s.crawl(t, Options{URL: "away.test"})
	contains(t, "notice", c.Notices[0], "redirects to another site, https://login.test")
	if c.Complete || strings.Contains(s.requested(), "login.test") {
		t.Errorf("complete %v after %s", c.Complete, s.requested())
	}
}

func TestABlockedCrawlIsNoCleanBill(t *testing.T) {
	for archive, notice := range map[string]string{
		"-- /robots.txt --\nStatus: 503\n-- / --":                               "robots.txt answered 503",
		"-- /robots.txt --\nStatus: 429\n-- / --":                               "robots.txt answered 429",
		"-- /robots.txt --\nStatus: drop\n-- / --":                              "robots.txt could not be read",
		"-- /robots.txt --\nStatus: 200\n\nUser-agent: *\nDisallow: /\n-- / --": "robots.txt disallows 1 URL",
		"-- / --\nStatus: 403\n\nChecking your browser":                         "a bot challenge",
		"-- / --\nStatus: 429\nRetry-After: 86400":                              "asked us to slow down",
	} {
		s := newSite(t, archive)
		c := s.crawl(t, Options{URL: home})
		contains(t, "notices", strings.Join(c.Notices, " "), notice)
		equal(t, "findings", rows(t, c, `SELECT rule FROM findings WHERE severity != 'info'`), "")
		if c.Complete || c.StopReason != "blocked" || c.Pages > 0 || !strings.HasPrefix(c.Summary, "The crawl was blocked") {
			t.Errorf("%q: %+v", archive, c.Info)
		}
	}
}

func TestCanonicalsOnAnotherHostAreNoCleanBill(t *testing.T) {
	c := newSite(t, "-- / --\n<link rel=canonical href=https://production.test/>").crawl(t, Options{URL: home})
	contains(t, "notice", c.Notices[0], "Most pages name https://production.test in their canonicals")
	equal(t, "summary", c.Summary, "1 page. Read the notices first. 1 notice (1 cause).")
}

// The long way to /target answers first, and must not decide its depth.
func TestMaxDepthGoesByTheShortestPath(t *testing.T) {
	s := newSite(t, `
-- / --
<a href=/fast></a> <a href=/slow></a>
-- /fast --
<a href=/detour></a>
-- /detour --
<a href=/target></a>
-- /slow --
<a href=/target></a>
-- /target --
<a href=/last></a>
-- /last --
<a href=/too-deep></a>`)
	s.setHold(func(r *http.Request) {
		if r.URL.Path == "/slow" {
			time.Sleep(200 * time.Millisecond)
		}
	})
	c := s.crawl(t, Options{URL: home, MaxDepth: new(3)})
	equal(t, "deepest", rows(t, c, `SELECT url, depth, skip_reason FROM urls WHERE depth > 2 ORDER BY depth`), "/last 3\n/too-deep 4 depth")
	equal(t, "coverage", fmt.Sprint(c.Complete, c.Notices), "false [max_depth left out 1 URL.]")
}

// folders returns a site whose home page links to n pages in each folder.
func folders(n int, names ...string) string {
	index, pages := "-- / --\n", ""
	for _, name := range names {
		for i := range n {
			index += fmt.Sprintf("<a href=/%s/%d></a>\n", name, i)
			pages += fmt.Sprintf("-- /%s/%d --\n<p>Page %[1]s %[2]d <a href=/%[1]s/%[3]d></a>\n", name, i, i*2)
		}
	}
	return index + pages
}

func TestACappedCrawlSamplesEachFolder(t *testing.T) {
	s := newSite(t, folders(30, "a", "b", "c"))
	c := s.crawl(t, Options{URL: home, CommonOptions: CommonOptions{MaxPages: new(13)}})
	equal(t, "sample", rows(t, c, `SELECT substr(url, 18, 2), count(*) FROM pages GROUP BY 1`), "/ 1\n/a 4\n/b 4\n/c 4")
	equal(t, "coverage", fmt.Sprintf("%s %s %v %d", c.State, c.StopReason, c.Complete, len(s.requests)), "done max_pages false 14")
}

func TestConcurrencyIsReachedAndNotPassed(t *testing.T) {
	const concurrency = 3
	s := newSite(t, folders(20, "a"))
	var mu sync.Mutex
	var inFlight, peak int
	full := make(chan struct{})
	fill := sync.OnceFunc(func() { close(full) })
	s.setHold(func(r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/a/") {
			return
		}
		mu.Lock()
		inFlight++
		if peak = max(peak, inFlight); peak == concurrency {
			fill()
		}
		mu.Unlock()
		<-full
		time.Sleep(5 * time.Millisecond)
		mu.Lock()
		inFlight--
		mu.Unlock()
	})
	if s.crawl(t, Options{URL: home, CommonOptions: CommonOptions{Concurrency: concurrency}}); peak != concurrency {
		t.Errorf("%d requests at once, want %d", peak, concurrency)
	}
}

func TestTimeoutIsAFinding(t *testing.T) {
	s := newSite(t, "-- / --")
	s.setHold(func(r *http.Request) { <-r.Context().Done() })
	c := s.crawl(t, Options{URL: home, TimeoutSeconds: 0.1, CommonOptions: CommonOptions{Robots: "ignore"}})
	equal(t, "errors", rows(t, c, `SELECT rule, url, message FROM findings WHERE severity = 'error'`),
		"HTTP-NO-RESPONSE / no complete response within 100ms, on two tries")
}

func TestEndlessRedirectsEnd(t *testing.T) {
	archive := "-- / --\nStatus: 301\nLocation: /0\n"
	for i := range 50 {
		archive += fmt.Sprintf("-- /%d --\nStatus: 301\nLocation: /%d\n", i, i+1)
	}
	c := newSite(t, archive).crawl(t, Options{URL: home})
	equal(t, "skipped", rows(t, c, `SELECT url, skip_reason FROM urls WHERE state != 'done'`), "/20 redirect_limit")
	equal(t, "errors", rows(t, c, `SELECT rule, url FROM findings WHERE severity = 'error'`), "REDIRECT-CHAIN /")
}
