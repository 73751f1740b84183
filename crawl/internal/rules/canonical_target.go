package rules

// onTarget selects each canonicalised page c whose target t, a row of table,
// meets the condition.
func onTarget(table, condition, fault string) string {
	return `SELECT c.url_id, c.target, 'the canonical ' || c.target || ' ' || ` + fault + `, c.line
		FROM canonicalised c CROSS JOIN ` + table + ` = c.target_id WHERE ` + condition
}

var canonicalToError = &Rule{
	ID: "CANON-TO-ERROR", Severity: Error, Group: BySubject,
	Title:    "Canonical URL answers with an error",
	Why:      "Search engines are asked to show a URL that does not work.",
	Fix:      "Name a URL that answers 200, usually the page's own.",
	Limits:   "Judges only a target that the crawl requested.",
	Evidence: Observed,
	Site:     onTarget(`answer t ON t.id`, `t.broken`, `'answers ' || t.status`),
}

var canonicalToRedirect = &Rule{
	ID: "CANON-TO-REDIRECT", Severity: Warning, Group: BySubject,
	Title:    "Canonical URL redirects",
	Why:      "The canonical and the redirect name different URLs as the one to show.",
	Fix:      "Name the final URL. Check the trailing slash.",
	Limits:   "Judges only a target that the crawl requested. An http canonical on an https page has its own rule.",
	Evidence: Documented, Source: sourceCanonical,
	Site: onTarget(`answer t ON t.id`, `t.redirect_id IS NOT NULL AND NOT (c.url LIKE 'https:%' AND c.target LIKE 'http:%')`,
		`'redirects to ' || (SELECT url FROM url WHERE id = t.redirect_id)`),
}

var canonicalToNoindex = &Rule{
	ID: "CANON-TO-NOINDEX", Severity: Error, Group: BySubject,
	Title:    "Canonical URL is noindex",
	Why:      "The page defers to one that may not be shown, so neither may be.",
	Fix:      "Remove noindex from the target, or name another canonical.",
	Limits:   "Accepts a noindex page that names itself, and one whose canonical is noindex like itself.",
	Evidence: Observed,
	Site: onTarget(`page t ON t.url_id`, `t.noindex IS NOT NULL AND (SELECT noindex IS NULL FROM page WHERE url_id = c.url_id)`,
		`'has ' || t.noindex`),
}

var canonicalToBlocked = &Rule{
	ID: "CANON-TO-BLOCKED", Severity: Warning, Group: BySubject, Needs: Robots,
	Title:    "Canonical URL is disallowed for Googlebot",
	Why:      "Google cannot read the page that it is asked to show.",
	Fix:      "Allow the target in robots.txt, or name another canonical.",
	Limits:   "Judges only a target that the crawl was to request.",
	Evidence: Documented, Source: sourceCanonical,
	Site: onTarget(`url t ON t.id`, `t.google_blocked`, `'is disallowed for Googlebot in robots.txt'`),
}

// canonicalWalk pairs each page with the URLs that its canonicals lead to.
const canonicalWalk = `WITH RECURSIVE walk (start, at, steps) AS (
		SELECT url_id, canonical_id, 1 FROM page WHERE canonical_id IS NOT NULL
		UNION ALL
		SELECT start, canonical_id, steps + 1 FROM walk JOIN page ON url_id = at
		WHERE canonical_id IS NOT NULL AND at != start AND steps < 10),
	looping AS (SELECT start FROM walk WHERE at = start)
	`

var canonicalChain = &Rule{
	ID: "CANON-CHAIN", Severity: Warning, Group: BySubject,
	Title:    "Canonical URL has a canonical of its own",
	Why:      "A search engine may not follow the chain to its end.",
	Fix:      "Name the last URL of the chain.",
	Limits:   "Loops have their own rule.",
	Evidence: Observed,
	Site: canonicalWalk + onTarget(`page t ON t.url_id`, `t.canonical_id IS NOT NULL AND c.url_id NOT IN looping`,
		`'in turn names ' || t.canonical`),
}

var canonicalLoop = &Rule{
	ID: "CANON-LOOP", Severity: Error,
	Title:    "Canonicals go round in a loop",
	Why:      "No page of the loop is declared the one to show.",
	Fix:      "Choose one URL, and name it on every page of the loop, itself included.",
	Limits:   "Finds loops of up to ten pages.",
	Evidence: Observed,
	Site:     canonicalWalk + onTarget(`page t ON t.url_id`, `c.url_id IN looping`, `'leads back to this page'`),
}
