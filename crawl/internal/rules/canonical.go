package rules

import (
	"fmt"
	"strings"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

var canonicalRules = []*Rule{canonicalMissing, canonicalConflict, canonicalInvalid, canonicalRelative, canonicalFragment,
	canonicalQualified, canonicalCrossSite, canonicalToHTTP, canonicalWithNoindex,
	canonicalToError, canonicalToRedirect, canonicalToNoindex, canonicalToBlocked, canonicalChain, canonicalLoop}

// firstCanonical returns a Page function that reports the first declaration
// outside the body for which fault has a message.
func firstCanonical(fault func(*fact.Page, fact.Canonical) string) func(*fact.Page, *Reporter) {
	return func(p *fact.Page, r *Reporter) {
		for _, c := range p.Canonicals {
			if message := fault(p, c); message != "" && !c.InBody {
				r.Found(c.Line, "canonical %q %s", c.Href, message)
				return
			}
		}
	}
}

func when(fires bool, message string) string {
	if fires {
		return message
	}
	return ""
}

var canonicalMissing = &Rule{
	ID: "CANON-MISSING", Severity: Notice, Needs: Indexable | Content,
	Title:    "Page declares no canonical URL",
	Why:      "Search engines then choose among the URLs that lead to it, such as those with tracking parameters.",
	Fix:      "Add a rel=canonical link with the page's own absolute URL to the head.",
	Limits:   "A canonical is optional. One that is invalid or in the body does not count as missing.",
	Evidence: Documented, Source: sourceCanonical,
	Page: func(p *fact.Page, r *Reporter) {
		if len(p.Canonicals) == 0 {
			r.Found(p.HeadLine, "no canonical in the head or the Link header")
		}
	},
}

var canonicalConflict = &Rule{
	ID: "CANON-CONFLICT", Severity: Error,
	Title:    "Page declares different canonical URLs",
	Why:      "Given conflicting canonicals, a search engine may ignore them all.",
	Fix:      "Keep one. Check the Link header as well as the template.",
	Limits:   "Accepts the same URL declared twice. Ignores declarations that search engines disregard.",
	Evidence: Documented, Source: sourceCanonical,
	Page: func(p *fact.Page, r *Reporter) {
		place := func(c fact.Canonical) string {
			if c.Line == 0 {
				return "the Link header"
			}
			return fmt.Sprint("line ", c.Line)
		}
		if first, rival := p.RivalCanonicals(); rival.URL != "" {
			r.Found(rival.Line, "%s says %s but %s says %s", place(first), first.URL, place(rival), rival.URL)
		}
	},
}

var canonicalInvalid = &Rule{
	ID: "CANON-INVALID", Severity: Error,
	Title:    "Canonical is not a web address",
	Why:      "Search engines ignore it, or resolve it to a URL that does not exist.",
	Fix:      "Give the page's absolute URL, with https://.",
	Limits:   "Accepts a valid relative URL.",
	Evidence: Documented, Source: sourceCanonical,
	Page: firstCanonical(func(_ *fact.Page, c fact.Canonical) string {
		switch {
		case c.URL != "":
			return ""
		case c.Href == "":
			return "is blank"
		}
		return "is not a full http or https URL"
	}),
}

var canonicalRelative = &Rule{
	ID: "CANON-RELATIVE", Severity: Notice,
	Title:    "Canonical is a relative URL",
	Why:      "It works, but every copy of the site, such as staging, then names itself as the original.",
	Fix:      "Write the canonical as an absolute URL.",
	Limits:   "Counts //host/path as relative.",
	Evidence: Documented, Source: sourceCanonical,
	Page: firstCanonical(func(_ *fact.Page, c fact.Canonical) string {
		scheme, _, _ := strings.Cut(c.Href, "://")
		return when(c.URL != "" && !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https"), "is relative")
	}),
}

var canonicalFragment = &Rule{
	ID: "CANON-FRAGMENT", Severity: Notice,
	Title:    "Canonical has a fragment",
	Why:      "Search engines do not index a part of a page under its own URL.",
	Fix:      "Remove the # and what follows it.",
	Limits:   "Accepts an encoded hash sign, %23.",
	Evidence: Documented, Source: sourceCanonical,
	Page: firstCanonical(func(_ *fact.Page, c fact.Canonical) string { return when(c.Fragment != "", "has a fragment") }),
}

var canonicalQualified = &Rule{
	ID: "CANON-IGNORED-ATTRIBUTE", Severity: Warning,
	Title:    "Canonical has an attribute that voids it",
	Why:      "Google disregards a canonical with hreflang, lang, media or type.",
	Fix:      "Remove the attribute; declare other versions with rel=alternate.",
	Limits:   "Accepts all other attributes.",
	Evidence: Documented, Source: sourceCanonical,
	Page: firstCanonical(func(_ *fact.Page, c fact.Canonical) string {
		return when(c.Qualifier != "", "has the attribute "+c.Qualifier)
	}),
}

var canonicalCrossSite = &Rule{
	ID: "CANON-CROSS-SITE", Severity: Notice, Group: BySubject,
	Title:    "Canonical names another site",
	Why:      "Search engines are asked to show that site's page in place of this one.",
	Fix:      "Name the page's own URL, unless it is a copy or this is not the production host.",
	Limits:   "Does not request the other site.",
	Evidence: Documented, Source: sourceCanonical,
	Page: func(p *fact.Page, r *Reporter) {
		if c, ok := p.Canonical(); ok && !scope.SameSite(p.URL, c.URL) {
			r.FoundAbout(scope.Origin(c.URL), c.Line, "the canonical is %s", c.URL)
		}
	},
}

var canonicalToHTTP = &Rule{
	ID: "CANON-TO-HTTP", Severity: Warning,
	Title:    "An https page has an http canonical",
	Why:      "Search engines are asked to prefer the unencrypted URL.",
	Fix:      "Use https:// in the canonical.",
	Limits:   "Accepts a development server on loopback.",
	Evidence: Documented, Source: sourceCanonical,
	Page: firstCanonical(func(p *fact.Page, c fact.Canonical) string {
		return when(c.Counts() && scope.IsHTTPS(p.URL) && !scope.IsHTTPS(c.URL) && !scope.IsLoopback(p.URL), "is not https")
	}),
}

var canonicalWithNoindex = &Rule{
	ID: "CANON-WITH-NOINDEX", Severity: Notice,
	Title:    "Noindex page names another URL as canonical",
	Why:      "One signal drops the page and the other merges it with its canonical.",
	Fix:      "Keep the canonical for a duplicate, or noindex for a page to hide.",
	Limits:   "Accepts a noindex page that names itself.",
	Evidence: Documented, Source: sourceCanonical,
	Page: func(p *fact.Page, r *Reporter) {
		if d, ok := p.Noindex(); ok {
			if c, ok := p.Canonical(); ok && c.URL != p.URL {
				r.FoundAbout(c.URL, c.Line, "%s in %s, and the canonical is %s", d.Name, d.Source(), c.URL)
			}
		}
	},
}
