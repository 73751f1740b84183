package rules

import (
	"slices"
	"strings"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

var titleRules = []*Rule{titleMissing, titleMultiple, titleDuplicate, titleTooLong, titleTooShort, titlePlaceholder}

// The size of a title in a search result, and the widths it should keep to, in pixels.
const (
	titleFont     = 20
	titleMaxWidth = 580
	titleMinWidth = 100
)

var titleMissing = &Rule{
	ID: "TITLE-MISSING", Severity: Error, Needs: Indexable | Content,
	Title:    "Page has no title",
	Why:      "The title names the page in search results, tabs and bookmarks.",
	Fix:      "Add a title element that describes the page.",
	Limits:   "Skips a page that is empty until its scripts run. Accepts a title outside the head.",
	Evidence: Documented, Source: sourceTitles,
	Page: func(p *fact.Page, r *Reporter) {
		if len(p.Titles) == 0 {
			r.Found(p.HeadLine, "no title element")
		} else if !slices.ContainsFunc(p.Titles, func(t fact.Text) bool { return t.Value != "" }) {
			r.Found(p.Title().Line, "the title element is empty")
		}
	},
}

var titleMultiple = &Rule{
	ID: "TITLE-MULTIPLE", Severity: Warning,
	Title:    "Page has more than one title",
	Why:      "Browsers use the first, which may not be the one that was meant.",
	Fix:      "Keep one title element, in the head.",
	Limits:   "Ignores titles in SVG and templates.",
	Evidence: Observed,
	Page: func(p *fact.Page, r *Reporter) {
		if len(p.Titles) > 1 {
			first, second := p.Titles[0], p.Titles[1]
			r.Found(second.Line, "%d titles: %q on line %d, then %q", len(p.Titles), first.Value, first.Line, second.Value)
		}
	},
}

var titleDuplicate = &Rule{
	ID: "TITLE-DUPLICATE", Severity: Warning, Group: ByValue,
	Title:    "Pages share a title",
	Why:      "Searchers cannot tell them apart.",
	Fix:      "Give each page a title of its own.",
	Limits:   "The pages of one paginated list, hreflang alternates and pages with the same main text count as one.",
	Evidence: Documented, Source: sourceTitles,
	Site: sharing("title_key", "family", "title") + `SELECT url_id, subject, 'same title as ' || others, title_line FROM twin`,
}

var titleTooLong = &Rule{
	ID: "TITLE-TOO-LONG", Severity: Notice, Needs: Indexable,
	Title:    "Title is likely to be cut in search results",
	Why:      "Results show about 580 px of a title.",
	Fix:      "Shorten the title, or put what matters first.",
	Limits:   "Estimates the width in 20 px Arial; devices differ.",
	Evidence: Observed,
	Page: func(p *fact.Page, r *Reporter) {
		if title := p.Title(); pixels(title.Value, titleFont) > titleMaxWidth {
			reportWidth(r, title, titleFont)
		}
	},
}

var titleTooShort = &Rule{
	ID: "TITLE-TOO-SHORT", Severity: Notice, Needs: Indexable | Content,
	Title:    "Title is very short",
	Why:      "A title under 100 px seldom says what the page offers.",
	Fix:      "Add what sets the page apart, or the site's name.",
	Limits:   "Accepts a short title on the home page. A placeholder has its own rule.",
	Evidence: Unproven,
	Page: func(p *fact.Page, r *Reporter) {
		title, isHome := p.Title(), scope.VariantKey(p.URL) == scope.Host(p.URL)
		if title.Value != "" && pixels(title.Value, titleFont) < titleMinWidth && !isHome && !isPlaceholder(title.Value) {
			reportWidth(r, title, titleFont)
		}
	},
}

var placeholders = []string{"untitled", "untitled document", "untitled page", "no title", "title", "page title", "new page",
	"home", "document", "undefined", "null", "[object object]", "react app", "create next app", "vite app", "vite + react",
	"vite + react + ts", "vite + vue", "vue app", "webpack app"}

func isPlaceholder(title string) bool { return slices.Contains(placeholders, strings.ToLower(title)) }

var titlePlaceholder = &Rule{
	ID: "TITLE-PLACEHOLDER", Severity: Warning, Needs: Indexable, Group: BySubject,
	Title:    "Title is a stock default",
	Why:      "It says nothing about the page, so search engines make up their own.",
	Fix:      "Write a title that describes the page.",
	Limits:   "Knows English defaults and those of common frameworks, and only as the whole title.",
	Evidence: Documented, Source: sourceTitles,
	Page: func(p *fact.Page, r *Reporter) {
		if title := p.Title(); isPlaceholder(title.Value) {
			r.FoundAbout(title.Value, title.Line, "the title is %q", title.Value)
		}
	},
}
