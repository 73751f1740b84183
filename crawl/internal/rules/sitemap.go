package rules

var sitemapRules = []*Rule{sitemapUnreachable, sitemapMalformed, sitemapURLError, sitemapURLRedirect, sitemapURLNoindex,
	sitemapURLBlocked, sitemapURLNoncanonical}

// listed selects each URL u of a sitemap that meets the condition, with its page p.
func listed(table, condition, message string) string {
	return `SELECT u.id, f.url, ` + message + `, u.sitemap_line
		FROM ` + table + ` u CROSS JOIN sitemap_file f ON f.id = u.sitemap_id LEFT JOIN page p ON p.url_id = u.id WHERE ` + condition
}

var sitemapUnreachable = &Rule{
	ID: "SITEMAP-UNREACHABLE", Severity: Error, Needs: Sitemap, Group: ByServer,
	Title:    "Sitemap cannot be fetched",
	Why:      "Search engines learn nothing from it.",
	Fix:      "Publish the sitemap at this URL, or correct the URL where it is named.",
	Limits:   "A throttled, challenged or forbidden sitemap is unverified instead.",
	Evidence: Observed,
	Site: `SELECT u.id, NULL, coalesce(u.detail, 'answers ' || f.status), NULL FROM sitemap_file f JOIN url u ON u.id = f.url_id
		WHERE f.failure IS NULL AND (f.status IN (404, 410) OR f.status >= 500) OR f.failure IN ('unreachable', 'no_response') AND f.id > 1`,
}

var sitemapMalformed = &Rule{
	ID: "SITEMAP-MALFORMED", Severity: Error, Needs: Sitemap,
	Title:    "Sitemap is not a valid sitemap file",
	Why:      "A search engine may reject the whole file.",
	Fix:      "Correct the file at the line given. In XML, write & as &amp;.",
	Limits:   "Reports the first fault of each file. Does not check dates or extensions.",
	Evidence: Documented, Source: sourceSitemaps,
	Site: `SELECT f.url_id, NULL, p.message, nullif(min(p.line), 0) FROM sitemap_problem p JOIN sitemap_file f ON f.url = p.file
		WHERE p.malformed GROUP BY f.id`,
}

var sitemapURLError = &Rule{
	ID: "SITEMAP-URL-ERROR", Severity: Error, Needs: Sitemap, Group: BySitemap,
	Title:    "Sitemap lists a URL that answers with an error",
	Why:      "A sitemap should list only pages to show in search results.",
	Fix:      "Remove the URL from the sitemap, or restore the page.",
	Limits:   "Covers 404, 410 and 5xx.",
	Evidence: Documented, Source: sourceSitemaps,
	Site: listed("answer", `u.broken`, `'answers ' || u.status`),
}

var sitemapURLRedirect = &Rule{
	ID: "SITEMAP-URL-REDIRECT", Severity: Warning, Needs: Sitemap, Group: BySitemap,
	Title:    "Sitemap lists a URL that redirects",
	Why:      "The sitemap and the redirect name different URLs as the one to show.",
	Fix:      "List the final URL.",
	Limits:   "Skips a URL whose parameters were sorted or dropped before the request.",
	Evidence: Documented, Source: sourceSitemaps,
	Site: listed("answer", `u.redirect_id IS NOT NULL AND NOT u.normalised`, `'redirects to ' || (SELECT url FROM url WHERE id = u.redirect_id)`),
}

var sitemapURLNoindex = &Rule{
	ID: "SITEMAP-URL-NOINDEX", Severity: Error, Needs: Sitemap, Group: BySitemap,
	Title:    "Sitemap lists a noindex page",
	Why:      "The sitemap asks for the page to be shown and the page forbids it.",
	Fix:      "Remove the URL from the sitemap, or noindex from the page.",
	Limits:   "Judges only HTML pages.",
	Evidence: Documented, Source: sourceSitemaps,
	Site: listed("answer", `p.noindex IS NOT NULL`, `'has ' || p.noindex`),
}

var sitemapURLBlocked = &Rule{
	ID: "SITEMAP-URL-BLOCKED", Severity: Error, Needs: Sitemap | Robots, Group: BySitemap,
	Title:    "Sitemap lists a URL that is disallowed for Googlebot",
	Why:      "The sitemap asks for the page to be crawled and robots.txt forbids it.",
	Fix:      "Remove the URL from the sitemap, or allow it in robots.txt.",
	Limits:   "Ignores rules that apply only to other bots.",
	Evidence: Documented, Source: sourceSitemaps,
	Site: listed("url", `u.google_blocked`, `'is disallowed for Googlebot in robots.txt'`),
}

var sitemapURLNoncanonical = &Rule{
	ID: "SITEMAP-URL-NONCANONICAL", Severity: Warning, Needs: Sitemap, Group: BySitemap,
	Title:    "Sitemap lists a page that names another URL as canonical",
	Why:      "The sitemap and the page name different URLs as the one to show.",
	Fix:      "List the canonical URL instead.",
	Limits:   "Skips a URL whose parameters were sorted or dropped before the request.",
	Evidence: Documented, Source: sourceCanonical,
	Site: listed("answer", `p.canonical_id IS NOT NULL AND NOT u.normalised`, `'its canonical is ' || p.canonical`),
}
