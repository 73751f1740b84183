package rules

import (
	"errors"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

var redirectRules = []*Rule{redirectLoop, redirectChain, redirectToError, locationInvalid, redirectTemporary,
	redirectRefresh, manyToHome, httpsDowngrade}

// isHead holds for redirect u unless it is only a hop in another's chain.
const isHead = `(u.named OR u.id NOT IN (SELECT redirect_id FROM redirect))`

var redirectLoop = &Rule{
	ID: "REDIRECT-LOOP", Severity: Error, Group: ByServer,
	Title:    "Redirects go round in a loop",
	Why:      "No page is ever reached: browsers give up with an error.",
	Fix:      "Remove or change the redirect that leads back.",
	Limits:   "A loop that sets a cookie is walked again with it, and is accepted if it then ends.",
	Evidence: Observed,
	Site:     `SELECT id, NULL, 'loops: ' || route, NULL FROM redirect u WHERE final_id IS NULL AND ` + isHead,
}

var redirectChain = &Rule{
	ID: "REDIRECT-CHAIN", Severity: Warning, Group: ByServer,
	Title:    "URL takes two or more redirects",
	Why:      "Each hop costs a round trip, and long chains hinder crawling. Above ten hops this is an error.",
	Fix:      "Redirect straight to the final URL, and link to that.",
	Limits:   "Reports the start of a chain, not each hop. Stops counting after 21.",
	Evidence: Documented, Source: sourceErrors,
	Site:      `SELECT id, NULL, length || ' redirects: ' || route, NULL FROM redirect u WHERE final_id IS NOT NULL AND length >= 2 AND ` + isHead,
	ErrorWhen: `(SELECT hops FROM chain WHERE chain.url_id = hit.url_id) > 10`,
}

var redirectToError = &Rule{
	ID: "REDIRECT-TO-ERROR", Severity: Error, Group: ByServer,
	Title:    "Redirect ends in an error",
	Why:      "Visitors of the old URL reach an error page, and what it had earned in search is lost.",
	Fix:      "Redirect to a page that exists, or restore the target.",
	Limits:   "A site crawl does not request a target on another site.",
	Evidence: Observed,
	Site: `SELECT u.id, f.url, 'ends in ' || f.status || ': ' || u.route, NULL FROM redirect u JOIN answer f ON f.id = u.final_id
		WHERE f.broken AND ` + isHead,
}

var locationInvalid = &Rule{
	ID: "REDIRECT-LOCATION-INVALID", Severity: Error, Group: ByServer,
	Title:    "Redirect has no usable Location",
	Why:      "Browsers and crawlers have nowhere to go.",
	Fix:      "Send a Location header with the new URL.",
	Limits:   "Accepts relative URLs and the schemes of apps.",
	Evidence: Observed,
	Response: func(resp *fact.Response, r *Reporter) {
		if !resp.IsRedirect() || resp.RedirectTo != "" {
			return
		}
		if resp.Location == "" {
			r.Found(0, "answers %d with no Location header", resp.Status)
		} else if _, _, err := scope.NewBase(resp.URL).Resolve(resp.Location); !errors.Is(err, scope.ErrScheme) {
			r.Found(0, "answers %d with Location %q, which is not a URL", resp.Status, resp.Location)
		}
	},
}

var redirectTemporary = &Rule{
	ID: "REDIRECT-TEMPORARY", Severity: Notice, Group: ByServer,
	Title:    "Temporary redirect to an indexable page",
	Why:      "Search engines keep showing the old URL after a temporary redirect.",
	Fix:      "If the move is for good, answer 301 or 308.",
	Limits:   "Accepts redirects from the root, to a login, and those that set a cookie.",
	Evidence: Documented, Source: sourceRedirects,
	Site: `SELECT u.id, f.url, 'answers ' || u.status || ' and ends at ' || f.url, NULL
		FROM redirect u JOIN indexable f ON f.url_id = u.final_id
		WHERE u.status IN (302, 303, 307) AND f.host = u.host AND NOT u.sets_cookie
		AND url_relative(u.url) != '/' AND NOT is_private_area(f.url)`,
}

var redirectRefresh = &Rule{
	ID: "REDIRECT-REFRESH", Severity: Warning,
	Title:    "Page redirects by refresh",
	Why:      "A refresh is slower than a server's redirect and less surely understood; with a delay it counts as temporary.",
	Fix:      "Answer 301 from the server, or link straight to the target.",
	Limits:   "Ignores a refresh inside noscript, and one that reloads the same URL.",
	Evidence: Documented, Source: sourceRedirects,
	Page: func(p *fact.Page, r *Reporter) {
		if to := p.Refresh; to != nil {
			r.FoundAbout(to.URL, to.Line, "refreshes to %s after %d s", to.URL, to.Seconds)
		}
	},
}

var manyToHome = &Rule{
	ID: "REDIRECT-MANY-TO-HOME", Severity: Warning, Group: ByWholeSite,
	Title:    "Many URLs redirect to the home page",
	Why:      "Visitors lose what they came for, and search engines may treat such URLs as missing.",
	Fix:      "Redirect each to its closest replacement, or answer 404 or 410.",
	Limits:   "Needs five paths. Index files and language folders are accepted, as is a login page at the root.",
	Evidence: Observed,
	Site: `SELECT u.id, url_origin(f.url), count(DISTINCT url_relative(u.url)) || ' paths redirect to the home page, such as ' || min(u.url), NULL
		FROM redirect u JOIN url f ON f.id = u.final_id
		WHERE f.id IN home AND f.host = u.host AND NOT is_home_variant(u.url) AND NOT is_private_area(f.url) AND ` + isHead + `
		GROUP BY f.id HAVING count(DISTINCT url_relative(u.url)) >= 5`,
}

var httpsDowngrade = &Rule{
	ID: "REDIRECT-HTTPS-DOWNGRADE", Severity: Error, Group: ByServer,
	Title:    "Redirect goes from https to http",
	Why:      "The next request travels unencrypted, and search engines come to prefer the http URL.",
	Fix:      "Redirect to the https URL. Behind a proxy, make the server aware of the original scheme.",
	Limits:   "Accepts a redirect to another site, whose scheme is that site's choice.",
	Evidence: Documented, Source: sourceCanonical,
	Response: func(resp *fact.Response, r *Reporter) {
		to := resp.RedirectTo
		if to != "" && scope.IsHTTPS(resp.URL) && !scope.IsHTTPS(to) && (scope.Hostname(resp.URL) == scope.Hostname(to) || scope.Twins(resp.URL, to)) {
			r.FoundAbout(to, 0, "redirects to %s", to)
		}
	},
}
