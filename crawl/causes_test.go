package crawl

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"
)

const causesOf = `SELECT findings, pages, place, '|', example_url, example_line, example_target FROM causes WHERE rule = ? ORDER BY rank`

// faultySite has one fault of each kind that grouping knows.
func faultySite() string {
	var archive, index string
	add := func(path, body string) {
		index += "<a href=" + path + "></a>"
		archive += fmt.Sprintf("-- %s --\n<title>Page %[1]s</title><a href=#main>Skip</a><p>Text of %[1]s\n%s\n"+
			"<footer><a href=/terms>Terms</a>\n<a href=/privacy>Privacy</a> <a href=/#contact>Contact</a></footer>\n", path, body)
	}
	add("/matrix", "<a href=/m/1></a>\n<a href=/m/sub/2></a> <a href=/m/3></a> <a href=/typo></a>")
	for i, lang := range []string{"de", "fr", "pt-BR"} {
		add("/"+lang+"/about", "<a href=team></a>")
		add(fmt.Sprint("/post-", i), fmt.Sprintf("\n<a href=/old/%d></a> <a href=/popular></a>", i))
	}
	return "-- / --\n<title>Index of the site</title>" + index + "\n" + archive
}

func TestFindingsGroupIntoThingsToFix(t *testing.T) {
	c := newSite(t, faultySite()).crawl(t, Options{URL: home})
	equal(t, "broken links", rows(t, c, causesOf, "HTTP-NOT-FOUND"), `
		2 7 links in the shared footer to several URLs | /de/about 3 /terms
		3 3 /*/team in several languages | /de/about 2 /de/team
		3 3 URLs like /old/* | /post-0 3 /old/0
		1 3 links to /popular | /post-0 3 /popular
		3 1 links on /matrix to /m/ | /matrix 2 /m/1
		1 1 links on /matrix to /typo | /matrix 3 /typo`)
	equal(t, "fragments", rows(t, c, causesOf, "LINK-FRAGMENT-MISSING"), `
		7 7 links to #main within many pages | /de/about 1 /de/about#main
		7 7 links in the shared footer to / | /de/about 4 /#contact`)
	equal(t, "template", rows(t, c, causesOf, "DESC-MISSING"), "8 8 most pages of site.test, so probably their template | / 1")
	equal(t, "lines of a shared block", rows(t, c, `SELECT source, line FROM links WHERE target = ? AND source LIKE '%/m%' OR
		target = ?1 AND source LIKE '%/de/%' ORDER BY 1`, home+"/privacy"), "/de/about 4\n/matrix 5")
	equal(t, "stored copies of it", rows(t, c, `SELECT count(*) FROM link WHERE text = 'Privacy'`), "1")
	equal(t, "severities", rows(t, c, `SELECT severity FROM causes GROUP BY 1 ORDER BY max(rank)`), "error\nwarning\nnotice\ninfo")
	contains(t, "summary", c.Summary, "8 pages. 13 broken link targets come from 6 causes.")
}

func TestALinkInAFewMenusIsNotTheTemplates(t *testing.T) {
	archive := "-- / --\n\n<a href=/gone></a>"
	pages := ""
	for i := range 7 {
		archive += fmt.Sprintf("<a href=/%d></a>", i)
		pages += fmt.Sprintf("-- /%d --\n%s<a href=/gone>%[1]d</a>\n", i, strings.Repeat("<nav>", min(i/4, 1)))
	}
	c := newSite(t, archive+"\n"+pages).crawl(t, Options{URL: home})
	equal(t, "cause", rows(t, c, causesOf, "HTTP-NOT-FOUND"), "1 8 links to /gone | / 2 /gone")
}

func TestAFailingHostIsOneCause(t *testing.T) {
	c := newSite(t, "-- /a --\n").crawl(t, Options{URLs: []string{"site.test/a", "gone.test/a", "gone.test/b/c", "site.test/b"}})
	equal(t, "causes", rows(t, c, causesOf, "HTTP-NOT-FOUND"), `
		2 2 every URL requested from gone.test | https://gone.test/a
		1 1 /b | /b`)
}

func TestBoilerplateIsNotMainText(t *testing.T) {
	archive := "-- / --\n<a href=/0></a><a href=/1></a><a href=/2></a><a href=/3></a><a href=/4></a><a href=/5></a>\n"
	for i, text := range []string{"One", "Two", "Three", "Four", "", ""} {
		archive += fmt.Sprintf("-- /%d --\n<div>A banner on every page</div><p>%s\n", i, text)
	}
	c := newSite(t, archive).crawl(t, Options{URL: home})
	equal(t, "words", rows(t, c, `SELECT group_concat(word_count, '' ORDER BY url) FROM pages`), "0111100")
	equal(t, "duplicates", rows(t, c, `SELECT url FROM findings WHERE rule = 'DUP-EXACT'`), "")
}

// dump returns all that must not depend on how a crawl went.
func dump(t *testing.T, c *Crawl) string {
	t.Helper()
	var parts []string
	for _, query := range []string{
		`SELECT * FROM urls ORDER BY url`,
		`SELECT url, title, indexable, depth, inlinks, link_score, word_count FROM pages ORDER BY url`,
		`SELECT * FROM links ORDER BY source, line, target, kind, text`,
		`SELECT * FROM findings ORDER BY rule, url, subject, line`,
		`SELECT * FROM causes ORDER BY rank`,
	} {
		parts = append(parts, rows(t, c, query))
	}
	return strings.Join(append(parts, c.Summary), "\n")
}

func TestResultsDependOnNeitherOrderNorOrigin(t *testing.T) {
	s := newSite(t, faultySite())
	first := s.crawl(t, Options{URL: home, CommonOptions: CommonOptions{Concurrency: 1}})
	for seed := range uint64(4) {
		s.setHold(func(r *http.Request) {
			rng := rand.New(rand.NewPCG(seed, uint64(len(r.URL.Path))*131+uint64(r.URL.Path[len(r.URL.Path)-1])))
			time.Sleep(time.Duration(rng.IntN(15)) * time.Millisecond)
		})
		equal(t, "a shuffled crawl", dump(t, s.crawl(t, Options{URL: home, CommonOptions: CommonOptions{Concurrency: 30}})), dump(t, first))
	}

	const ids = `SELECT id FROM causes ORDER BY rank`
	staging := newSite(t, strings.ReplaceAll(faultySite(), "-- /", "-- http://staging.test:81/"))
	equal(t, "ids on staging", rows(t, staging.crawl(t, Options{URL: "http://staging.test:81"}), ids), rows(t, first, ids))
}
