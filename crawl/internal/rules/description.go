package rules

import "github.com/sitesonde/sitesonde/crawl/internal/fact"

var descriptionRules = []*Rule{descriptionMissing, descriptionMultiple, descriptionDuplicate, descriptionTooLong, descriptionTooShort}

// The size of a snippet in a search result, and the widths it should keep to, in pixels.
const (
	descriptionFont     = 14
	descriptionMaxWidth = 990
	descriptionMinWidth = 300
)

var descriptionMissing = &Rule{
	ID: "DESC-MISSING", Severity: Notice, Needs: Indexable | Content,
	Title:    "Page has no meta description",
	Why:      "Search engines then have only the page's text to make a snippet from.",
	Fix:      "Add a meta description that sums up the page.",
	Limits:   "Skips a page that is empty until its scripts run.",
	Evidence: Documented, Source: sourceSnippets,
	Page: func(p *fact.Page, r *Reporter) {
		if len(p.Descriptions) == 0 {
			r.Found(p.HeadLine, "no meta description")
		} else if p.Description().Value == "" {
			r.Found(p.Descriptions[0].Line, "the meta description is blank")
		}
	},
}

var descriptionMultiple = &Rule{
	ID: "DESC-MULTIPLE", Severity: Notice,
	Title:    "Page has different meta descriptions",
	Why:      "There is no telling which one a search engine takes.",
	Fix:      "Keep one meta description.",
	Limits:   "Accepts the same text twice. Ignores og:description and twitter:description.",
	Evidence: Observed,
	Page: func(p *fact.Page, r *Reporter) {
		for _, d := range p.Descriptions {
			if first := p.Descriptions[0]; d.Value != first.Value {
				r.Found(d.Line, "%q on line %d, then %q", first.Value, first.Line, d.Value)
				return
			}
		}
	},
}

var descriptionDuplicate = &Rule{
	ID: "DESC-DUPLICATE", Severity: Notice, Group: ByValue,
	Title:    "Pages share a meta description",
	Why:      "The same snippet under several results helps no searcher choose.",
	Fix:      "Describe each page, or leave the description out of the template.",
	Limits:   "The pages of one paginated list, hreflang alternates and pages with the same main text count as one.",
	Evidence: Documented, Source: sourceSnippets,
	Site: sharing("description_key", "family", "description") +
		`SELECT url_id, subject, 'same description as ' || others, description_line FROM twin`,
}

var descriptionTooLong = &Rule{
	ID: "DESC-TOO-LONG", Severity: Notice, Needs: Indexable,
	Title:    "Meta description is likely to be cut in search results",
	Why:      "Results show about 990 px of a snippet.",
	Fix:      "Shorten the description, or put what matters first.",
	Limits:   "Estimates the width in 14 px Arial; devices differ.",
	Evidence: Observed,
	Page: func(p *fact.Page, r *Reporter) {
		if d := p.Description(); pixels(d.Value, descriptionFont) > descriptionMaxWidth {
			reportWidth(r, d, descriptionFont)
		}
	},
}

var descriptionTooShort = &Rule{
	ID: "DESC-TOO-SHORT", Severity: Notice, Needs: Indexable | Content,
	Title:    "Meta description is very short",
	Why:      "A description under 300 px seldom sums up a page.",
	Fix:      "Write a full sentence or two about the page.",
	Limits:   "Estimates the width in 14 px Arial.",
	Evidence: Unproven,
	Page: func(p *fact.Page, r *Reporter) {
		if d := p.Description(); d.Value != "" && pixels(d.Value, descriptionFont) < descriptionMinWidth {
			reportWidth(r, d, descriptionFont)
		}
	},
}
