package rules

import (
	"regexp"
	"strconv"

	"github.com/sitesonde/sitesonde/crawl/internal/scope"
	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

// Views holds the predicates that several rules share.
const Views = `
-- A URL whose status may be judged: not throttled, challenged or waiting for a retry.
CREATE TEMP VIEW IF NOT EXISTS answer AS
SELECT *, status IN (404, 410) OR status BETWEEN 500 AND 599 AS broken, seed OR linked OR sitemap_id IS NOT NULL AS named
FROM url WHERE state = 'done' AND failure IS NULL;

CREATE TEMP VIEW IF NOT EXISTS indexable AS
SELECT p.*, u.url, u.host, s.text_hash, s.words, s.alias, s.family
FROM page p JOIN url u ON u.id = p.url_id JOIN stat s ON s.url_id = p.url_id WHERE p.not_indexable IS NULL;

CREATE TEMP VIEW IF NOT EXISTS redirect AS
SELECT u.*, c.final_id, c.hops AS length, c.route FROM chain c CROSS JOIN answer u ON u.id = c.url_id WHERE u.audited;

-- The page at the root of an audited host, after its redirects.
CREATE TEMP VIEW IF NOT EXISTS home AS
SELECT DISTINCT coalesce(c.final_id, u.id) AS id FROM url u LEFT JOIN chain c ON c.url_id = u.id
WHERE u.audited AND (substr(u.url, -length(u.host) - 3) = '//' || u.host || '/' AND url_relative(u.url) = '/'
  OR u.seed AND u.url LIKE '%/index.htm%' AND url_relative(u.url) IN ('/index.html', '/index.htm'));

-- A page that names another URL as its canonical.
CREATE TEMP VIEW IF NOT EXISTS canonicalised AS
SELECT p.url_id, u.url, p.canonical_id AS target_id, p.canonical AS target, p.canonical_line AS line
FROM page p JOIN url u ON u.id = p.url_id WHERE p.canonical_id IS NOT NULL;
`

// linkIs returns the condition that link l has all the bits of set and none of unset.
func linkIs(set, unset int) string {
	return "l.flags & " + strconv.Itoa(set|unset) + " = " + strconv.Itoa(set)
}

// sharing selects the indexable pages that have the same key as others on their
// host. Pages with the same kin are alike on purpose, and count as one.
func sharing(key, kin, subject string) string {
	return `WITH shared AS MATERIALIZED (
			SELECT host, ` + key + ` AS key FROM indexable WHERE ` + key + ` IS NOT NULL AND NOT shell
			GROUP BY 1, 2 HAVING min(` + kin + `) != max(` + kin + `)),
		one AS (
			SELECT i.*, min(url) FROM indexable i WHERE (host, ` + key + `) IN shared AND NOT shell GROUP BY host, ` + key + `, ` + kin + `),
		twin AS (
			SELECT *, min(` + subject + `) OVER same AS subject,
				iif(url = min(url) OVER same, max(url) OVER same, min(url) OVER same) ||
				iif(count(*) OVER same > 2, ' and ' || (count(*) OVER same - 2) || ' more', '') AS others
			FROM one WINDOW same AS (PARTITION BY host, ` + key + `))
		`
}

var (
	privateArea = regexp.MustCompile(`(?i)(^|[/_.-])(log-?(in|on|out)|sign[-_]?(in|up|out)|register|my-?account|accounts?|auth|oauth2?|sso|` +
		`admin|dashboard|cart|basket|checkout|wishlist)($|[/_.?-])`)
	facet       = regexp.MustCompile(`(?i)\?.*(&|sort|order|filter|colou?r|size|price|brand|view|replytocom)`)
	homeVariant = regexp.MustCompile(`(?i)^/+([a-z]{2}([-_][a-z]{2,4})?/?)?((index|default|home)(\.\w+|/)?)?(\?.*)?$`)
)

func init() {
	matching := func(pattern *regexp.Regexp) func(string) bool {
		return func(url string) bool { return pattern.MatchString(scope.Relative(url)) }
	}
	store.DefineFunction("is_private_area", matching(privateArea))
	store.DefineFunction("is_facet", matching(facet))
	store.DefineFunction("is_home_variant", matching(homeVariant))
}
