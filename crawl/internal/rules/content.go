package rules

import "github.com/sitesonde/sitesonde/crawl/internal/store"

var contentRules = []*Rule{duplicateExact, fragmentMissing}

var duplicateExact = &Rule{
	ID: "DUP-EXACT", Severity: Warning, Group: ByValue,
	Title:    "Pages have the same main text",
	Why:      "Search engines show only one of them, of their own choosing, and links to them are split.",
	Fix:      "Choose one URL, and redirect the others to it or name it as their canonical.",
	Limits:   "Hreflang alternates count as one, as do URLs that differ only by slash, case, index file or query. Pages with different images differ.",
	Evidence: Documented, Source: sourceCanonical,
	Site: sharing("text_hash", "alias", "url") + `SELECT url_id, subject, 'same main text (' || words || ' words) as ' || others, NULL FROM twin`,
}

var fragmentMissing = &Rule{
	ID: "LINK-FRAGMENT-MISSING", Severity: Warning,
	Title:    "Link points to a part of a page that does not exist",
	Why:      "Visitors land at the top of the page instead.",
	Fix:      "Correct the fragment, or give the target element that id.",
	Limits:   "Cannot see ids that scripts add. Accepts #top, text fragments, and routes or settings for scripts (#!, #/, #a=b).",
	Evidence: Observed,
	Link: `SELECT l.id, 'the target has no id or anchor named "' || substr(url_decode(l.fragment), 1, 200) || '"'
		FROM link l LEFT JOIN chain c ON c.url_id = l.target_id CROSS JOIN page t ON t.url_id = coalesce(c.final_id, l.target_id)
		WHERE l.fragment IS NOT NULL AND l.kind IN ('a', 'area') AND ` + linkIs(store.LinkSameSite, 0) + `
		AND NOT EXISTS (SELECT 1 FROM anchor WHERE url_id = t.url_id AND name = l.fragment)
		AND NOT EXISTS (SELECT 1 FROM anchor WHERE url_id = t.url_id
			AND name IN (url_decode(l.fragment), 'user-content-' || url_decode(l.fragment)))
		AND lower(l.fragment) != 'top' AND l.fragment NOT GLOB '[!/]*' AND NOT instr(l.fragment, '=')
		AND NOT (t.shell OR t.truncated OR t.refreshes OR coalesce(c.sets_fragment, 0))`,
}
