package analyze

import (
	"fmt"
	"strings"

	"github.com/sitesonde/sitesonde/crawl/internal/scope"
	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

// failureAdvice says what to do about each kind of unverified URL.
var failureAdvice = map[string]string{
	"challenged":         "Allow this machine in the site's firewall, then resume.",
	"throttled":          "Resume later, or crawl again with a lower concurrency.",
	"robots_unavailable": "An unreadable robots.txt disallows everything. Resume once it answers, or use robots=ignore on your own site.",
}

// notices lists what a reader must know before trusting the findings, gravest first.
func (a *analysis) notices() (notices []string) {
	say := func(format string, args ...any) { notices = append(notices, fmt.Sprintf(format, args...)) }
	for row := range a.Rows(`SELECT failure, count(*), min(host), detail, count(DISTINCT host) FROM url
		WHERE failure IS NOT NULL AND ` + isUnverified + ` GROUP BY failure ORDER BY 2 DESC, 1`) {
		var failure, host, detail string
		var urls, hosts int
		if row.Scan(&failure, &urls, &host, &detail, &hosts); hosts > 1 {
			host += " and " + counted(hosts-1, "other host")
		}
		say("%s", strings.TrimSpace(fmt.Sprintf("Could not verify %s on %.100s: %s. %s", counted(urls, "URL"), host, detail, failureAdvice[failure])))
	}
	if n := a.count(`SELECT count(*) FROM url WHERE skip_reason = 'robots' AND failure IS NULL AND (seed OR level = 0)`); n > 0 {
		say("robots.txt disallows %s that you asked for. To audit your own site regardless, use robots=ignore.", counted(n, "URL"))
	}
	if input := store.Value[string](a.Conn, `SELECT input_notice FROM run`); input != "" {
		say("%s", input)
	}
	if a.FollowsLinks && len(a.seeds) > 0 {
		if notice := a.startNotice(); notice != "" {
			say("%s", notice)
		}
	}
	if n := a.unreadSitemaps(); n > 0 {
		say("%s could not be read in full, so URLs may be missing; see sitemap.problems.", counted(n, "sitemap file"))
	}
	for row := range a.Rows(`SELECT subject FROM finding WHERE rule = 'CANON-CROSS-SITE' GROUP BY subject HAVING count(*) * 2 > ?`, len(a.pages)) {
		var origin string
		row.Scan(&origin)
		say("Most pages name %.100s in their canonicals. They count as not indexable here, so their titles, descriptions and "+
			"duplicates were not judged, and links to that site were not checked.", origin)
	}
	for _, c := range []struct{ query, format string }{
		{`SELECT skipped ->> 'depth' FROM run`, "max_depth left out %s."},
		{`SELECT skipped ->> 'too_long' FROM run`, "The limit of 8,192 bytes for a URL left out %s."},
		{`SELECT count(*) FROM page WHERE shell`, "Content was not judged on %s that JavaScript fills in."},
		{`SELECT count(*) FROM page WHERE truncated`, "Only the first 16 MiB were read of %s."},
	} {
		if n := a.count(c.query); n > 0 {
			say(c.format, counted(n, "URL"))
		}
	}
	if n := a.count(`SELECT count(*) FROM rule_run WHERE state = 'failed'`); n > 0 {
		say("%s failed to run; the rule_runs view says why.", counted(n, "rule"))
	}
	return notices
}

// startNotice explains a start URL that is not simply a page of the site.
func (a *analysis) startNotice() string {
	start, end := a.seeds[0], a.final(a.seeds[0])
	var url, skip, contentType string
	var status int
	for row := range a.Rows(`SELECT url, coalesce(skip_reason, ''), iif(failure IS NULL, coalesce(status, 0), 0), coalesce(content_type, '')
		FROM url WHERE id = ?`, end) {
		row.Scan(&url, &skip, &status, &contentType)
	}
	switch origin := scope.Origin(url); {
	case skip == string(scope.SkipExternal):
		return fmt.Sprintf("The start URL redirects to another site, %.100s, which was not audited. If that is the site you mean, crawl it.", origin)
	case status == 401 || status == 403:
		return fmt.Sprintf("The start URL answers %d: the site needs a login, or its firewall turns this crawler away.", status)
	case status/100 == 2 && a.nodes[end].order == 0 && strings.HasSuffix(contentType, "xml"):
		return "The start URL is XML, not a page. If it is a sitemap, pass it as sitemap_url."
	case status/100 == 2 && a.nodes[end].order == 0:
		return "The start URL is not an HTML page, so there were no links to follow."
	case origin != scope.Origin(a.urlOf(start)):
		return fmt.Sprintf("The start URL redirects to %.100s, which was audited in its place.", origin)
	}
	return ""
}
