package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

var httpRules = []*Rule{notFound, clientError, authRequired, serverError, noResponse, contentTypeWrong}

var notFound = &Rule{
	ID: "HTTP-NOT-FOUND", Severity: Error, Group: ByLinks,
	Title:    "Linked or listed URL does not exist",
	Why:      "Visitors who follow the link reach an error page, and search engines do not index the URL.",
	Fix:      "Correct or remove the links, or publish the targets.",
	Limits:   "A URL known only from a sitemap, canonical or redirect has its own rule. Images, scripts and other sites are not requested.",
	Evidence: Documented, Source: sourceErrors,
	Site: `SELECT id, NULL, 'answers ' || status, NULL FROM answer WHERE audited AND status IN (404, 410) AND (linked OR seed)`,
}

var clientError = &Rule{
	ID: "HTTP-CLIENT-ERROR", Severity: Error, Group: ByLinks,
	Title:    "URL is rejected by the server",
	Why:      "The server refuses an ordinary GET of its own URL, so neither visitors nor search engines get a page.",
	Fix:      "Correct the links, or make the server accept the URL.",
	Limits:   "Leaves out 401, 403, 404, 410, throttling and bot challenges.",
	Evidence: Observed,
	Site: `SELECT id, NULL, 'answers ' || status, NULL FROM answer
		WHERE audited AND status BETWEEN 400 AND 499 AND status NOT IN (401, 403, 404, 410)`,
}

var authRequired = &Rule{
	ID: "HTTP-AUTH-REQUIRED", Severity: Notice, Group: ByLinks,
	Title:    "Linked or listed URL needs a login or is forbidden",
	Why:      "Anonymous visitors and search engines cannot open it.",
	Fix:      "Make the URL public if it is meant to be; otherwise remove the links or mark them nofollow.",
	Limits:   "Accepts nofollow links to a login or account area. A firewall that leaves no known mark looks the same.",
	Evidence: Observed,
	Site: `SELECT id, NULL, 'answers ' || status, NULL FROM answer u
		WHERE audited AND status IN (401, 403) AND (seed OR sitemap_id IS NOT NULL
			OR id IN (SELECT final_id FROM redirect WHERE seed OR sitemap_id IS NOT NULL)
			OR EXISTS (SELECT 1 FROM link l JOIN page_block b ON b.block_id = l.block_id JOIN page p ON p.url_id = b.url_id
				WHERE l.target_id = u.id AND p.not_indexable IS NULL AND ` + linkIs(store.LinkSameSite|store.LinkNavigates, 0) + `
				AND NOT (` + linkIs(store.LinkNofollow, 0) + ` AND is_private_area(u.url))))`,
}

var serverError = &Rule{
	ID: "HTTP-SERVER-ERROR", Severity: Error, Group: ByServer,
	Title:    "URL fails with a server error",
	Why:      "Visitors get no page, and search engines crawl a failing site less.",
	Fix:      "Find the failure in the server's log for these URLs.",
	Limits:   "Fires only if a second try fails too. A 503 with Retry-After is throttling. A URL known only from a sitemap, canonical or redirect has its own rule.",
	Evidence: Documented, Source: sourceErrors,
	Site: `SELECT id, NULL, 'answers ' || status || ' on a second try too', NULL FROM answer
		WHERE audited AND status BETWEEN 500 AND 599 AND (linked OR seed)`,
}

var noResponse = &Rule{
	ID: "HTTP-NO-RESPONSE", Severity: Error, Group: ByServer,
	Title:    "URL gives no complete response",
	Why:      "Visitors get no page, and search engines crawl a failing site less.",
	Fix:      "Check the address, that the server is running, and that it answers within timeout_seconds.",
	Limits:   "Fires only if a second try fails too. A TLS fault leaves the URL unverified instead.",
	Evidence: Documented, Source: sourceErrors,
	Site: `SELECT id, NULL, detail || ', on two tries', NULL FROM url
		WHERE failure IN ('unreachable', 'no_response') AND state = 'done'
		AND (audited OR id IN (SELECT url_id FROM sitemap_file WHERE id = 1) OR id IN (SELECT final_id FROM redirect))`,
}

// sourceSamples are the extensions under which markup is shown on purpose.
var sourceSamples = []string{".txt", ".md", ".rst", ".tpl", ".tmpl", ".template", ".xml", ".patch", ".diff"}

var contentTypeWrong = &Rule{
	ID: "HTTP-CONTENT-TYPE-WRONG", Severity: Warning,
	Title:    "HTML is served under another content type",
	Why:      "Browsers may show the markup as text or download it.",
	Fix:      "Serve the page with Content-Type: text/html.",
	Limits:   "Accepts downloads, and source samples at URLs that end in .txt and the like.",
	Evidence: Observed,
	Response: func(resp *fact.Response, r *Reporter) {
		switch {
		case resp.Status != 200, !resp.LooksLikeHTML, resp.Attachment,
			resp.ContentType == "text/html", resp.ContentType == "application/xhtml+xml",
			slices.Contains(sourceSamples, strings.ToLower(path.Ext(scope.Path(resp.URL)))):
		case resp.ContentType == "":
			r.Found(0, "the body is HTML but there is no Content-Type")
		default:
			r.Found(0, "the body is HTML but Content-Type is %s", resp.ContentType)
		}
	},
}
