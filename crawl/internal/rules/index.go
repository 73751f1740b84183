package rules

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

var indexRules = []*Rule{noindex, noindexHome, nofollowPage, nofollowInternal, directiveConflict, directiveUnknown,
	snippetBlocked, imagesBlocked, expired, searchResults, sizeLimit}

var noindex = &Rule{
	ID: "INDEX-NOINDEX", Severity: Info,
	Title:    "Page is noindex",
	Why:      "It will not appear in search results, which may well be intended.",
	Fix:      "Remove noindex from any page that should be found.",
	Limits:   "Reads directives for all bots and for Googlebot. The home page has its own rule.",
	Evidence: Documented, Source: sourceRobotsTag,
	Site: `SELECT url_id, NULL, noindex, noindex_line FROM page WHERE noindex IS NOT NULL AND url_id NOT IN home`,
}

var noindexHome = &Rule{
	ID: "INDEX-NOINDEX-HOME", Severity: Error, Group: ByWholeSite,
	Title:    "Home page is noindex",
	Why:      "The site's main page is kept out of search results, often by a setting left over from staging.",
	Fix:      "Remove noindex from the home page, unless the site is private.",
	Limits:   "The home page is the host's root, after redirects.",
	Evidence: Documented, Source: sourceRobotsTag,
	Site: `SELECT u.id, url_origin(u.url), min(u.url) || ' has ' || noindex, noindex_line FROM page p JOIN url u ON u.id = p.url_id
		WHERE noindex IS NOT NULL AND u.id IN home GROUP BY 2`,
}

// hasDirective returns a Page function that fires on any of the tokens.
func hasDirective(tokens ...string) func(*fact.Page, *Reporter) {
	return func(p *fact.Page, r *Reporter) {
		if d, ok := p.Directive(tokens...); ok {
			r.Found(d.Line, "%s in %s", d.String(), d.Source())
		}
	}
}

var nofollowPage = &Rule{
	ID: "INDEX-NOFOLLOW-PAGE", Severity: Warning, Needs: Indexable,
	Title:    "Indexable page is nofollow",
	Why:      "Search engines follow none of its links, those to the site's own pages included.",
	Fix:      "Remove nofollow from the page, and put rel=nofollow on single links if need be.",
	Limits:   "Accepts a page that is noindex too.",
	Evidence: Documented, Source: sourceRobotsTag,
	Page: hasDirective("nofollow"),
}

var nofollowInternal = &Rule{
	ID: "INDEX-NOFOLLOW-INTERNAL", Severity: Notice,
	Title:    "Nofollow link to an indexable page of the same site",
	Why:      "Search engines generally do not follow it, so the target gains nothing from the link.",
	Fix:      "Remove nofollow, sponsored or ugc from the link.",
	Limits:   "Accepts links to other sites, to a part of the same page, and to login, cart and filter URLs.",
	Evidence: Documented, Source: sourceLinkRel,
	Link: `SELECT l.id, 'the link has rel="' || l.rel || '"' FROM link l
		WHERE ` + linkIs(store.LinkSameSite|store.LinkNavigates|store.LinkNofollow, store.LinkOwn) + `
		AND (SELECT NOT is_private_area(url) AND NOT is_facet(url) FROM indexable WHERE url_id = l.target_id)`,
}

var directiveConflict = &Rule{
	ID: "INDEX-DIRECTIVE-CONFLICT", Severity: Warning,
	Title:    "Robots directives contradict each other",
	Why:      "The stricter one wins, which may not be the one that was meant.",
	Fix:      "Keep one. Check the X-Robots-Tag header as well as the template.",
	Limits:   "Accepts a tag for one bot that differs from the tag for all.",
	Evidence: Documented, Source: sourceRobotsTag,
	Page: func(p *fact.Page, r *Reporter) {
		for _, open := range [...]string{"index", "follow"} {
			for _, yes := range p.Directives {
				if yes.Name != open {
					continue
				}
				if i := slices.IndexFunc(p.Directives, func(d fact.Directive) bool {
					return d.Bot == yes.Bot && (d.Name == "no"+open || d.Name == "none")
				}); i >= 0 {
					no := p.Directives[i]
					r.FoundAbout(open, max(no.Line, yes.Line), "%s in %s, but %s in %s", open, yes.Source(), no.Name, no.Source())
					break
				}
			}
		}
	},
}

var knownDirective = regexp.MustCompile(`^(all|none|(no)?(index|follow|archive|snippet|imageindex|translate|cache|odp|ydir|yaca)|` +
	`indexifembedded|nositelinkssearchbox|nopagereadaloud|noai|noimageai|max-(snippet|video-preview):(-1|\d+)|` +
	`max-image-preview:(none|standard|large)|unavailable_after:.+|ai-(training|grounding):\w+)$`)

var directiveUnknown = &Rule{
	ID: "INDEX-DIRECTIVE-UNKNOWN", Severity: Notice, Group: BySubject,
	Title:    "Robots directive is not one that search engines know",
	Why:      "It is ignored, so a misspelt noindex leaves the page in search results.",
	Fix:      "Correct or remove the directive.",
	Limits:   "Accepts retired and common unofficial directives, and any that a header addresses to another bot.",
	Evidence: Documented, Source: sourceRobotsTag,
	Page: func(p *fact.Page, r *Reporter) {
		for _, d := range p.Directives {
			if token := strings.ToLower(d.String()); (d.Line > 0 || d.Applies()) && !knownDirective.MatchString(token) {
				r.FoundAbout(token, d.Line, "%q in %s", token, d.Source())
				return
			}
		}
	},
}

var snippetBlocked = &Rule{
	ID: "INDEX-SNIPPET-BLOCKED", Severity: Notice, Needs: Indexable,
	Title:    "Page forbids snippets",
	Why:      "Its search result shows no text, and Google's AI answers do not draw on it.",
	Fix:      "Remove the directive, or put data-nosnippet on just the parts to withhold.",
	Limits:   "Accepts any max-snippet but 0.",
	Evidence: Documented, Source: sourceRobotsTag,
	Page: hasDirective("nosnippet", "max-snippet:0"),
}

var imagesBlocked = &Rule{
	ID: "INDEX-IMAGES-BLOCKED", Severity: Notice, Needs: Indexable,
	Title:    "Page keeps its images out of search",
	Why:      "Its images are not indexed, or not previewed in results.",
	Fix:      "Remove the directive if the images should be found.",
	Limits:   "Accepts a page without images.",
	Evidence: Documented, Source: sourceRobotsTag,
	Page: func(p *fact.Page, r *Reporter) {
		if p.Images > 0 {
			hasDirective("noimageindex", "max-image-preview:none")(p, r)
		}
	},
}

var expiryLayouts = []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04:05", time.DateTime, time.RFC850, time.RFC1123, time.RFC1123Z,
	time.RFC822, time.RFC822Z, "2 Jan 2006 15:04:05 MST", "2 Jan 2006 15:04:05 -0700", "2-Jan-2006 15:04:05 MST", "2 Jan 2006"}

var expired = &Rule{
	ID: "INDEX-EXPIRED", Severity: Warning,
	Title:    "Page's unavailable_after date has passed",
	Why:      "Google no longer shows the page.",
	Fix:      "Move or remove the date, or retire the page.",
	Limits:   "Ignores a date that it cannot read, and allows a day for time zones.",
	Evidence: Documented, Source: sourceRobotsTag,
	Page: func(p *fact.Page, r *Reporter) {
		for _, d := range p.Directives {
			if d.Name != "unavailable_after" || !d.Applies() {
				continue
			}
			for _, layout := range expiryLayouts {
				if at, err := time.Parse(layout, d.Value); err == nil && p.FetchedAt.Sub(at) > 24*time.Hour {
					r.Found(d.Line, "%s in %s", d.String(), d.Source())
					return
				}
			}
		}
	},
}

var searchResults = &Rule{
	ID: "INDEX-SEARCH-RESULTS", Severity: Notice,
	Title:    "Site search results are indexable",
	Why:      "They are endless and thin, and take crawling from real pages.",
	Fix:      "Make the results page noindex, or disallow it in robots.txt.",
	Limits:   "Knows results only by the action and field of a GET search form on the site.",
	Evidence: Observed,
	Site: `SELECT u.id, NULL, 'matches the search form with the field ' || min(f.field), NULL
		FROM search_form f CROSS JOIN url u ON u.url > f.action || '?' AND u.url < f.action || '@' CROSS JOIN page p ON p.url_id = u.id
		WHERE p.not_indexable IS NULL AND instr('&' || substr(u.url, length(f.action) + 2), '&' || f.field || '=') GROUP BY u.id`,
}

const fetchLimit = 2 << 20

var sizeLimit = &Rule{
	ID: "INDEX-SIZE-LIMIT", Severity: Error, Needs: Indexable,
	Title:    "HTML is larger than Googlebot reads",
	Why:      "Googlebot stops after 2 MB, so text and links beyond that are not indexed.",
	Fix:      "Split the page, or move inline scripts, styles and data into files.",
	Limits:   "Measures the uncompressed HTML alone, against 2,097,152 bytes.",
	Evidence: Documented, Source: sourceGooglebot,
	Page: func(p *fact.Page, r *Reporter) {
		if p.Truncated {
			r.Found(0, "the HTML is over %d bytes", p.Bytes)
		} else if p.Bytes > fetchLimit {
			r.Found(0, "the HTML is %d bytes", p.Bytes)
		}
	},
}
