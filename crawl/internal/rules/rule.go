// Package rules is the catalogue of what an audit checks, a file to a topic.
// A rule is a value: its explanation, what it needs, and either a pure function
// of one answer or one SELECT over the whole crawl.
package rules

import (
	"fmt"
	"slices"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
)

// All lists every rule. SCOPE-COVERAGE reports on the others, so it is last.
var All = slices.Concat(httpRules, redirectRules, indexRules, canonicalRules, titleRules, descriptionRules,
	contentRules, sitemapRules, scopeRules)

// The severities, gravest first.
const (
	Error   = "error"
	Warning = "warning"
	Notice  = "notice"
	Info    = "info"
)

// Severities lists the severities, gravest first.
var Severities = []string{Error, Warning, Notice, Info}

// The classes of evidence that a finding matters.
const (
	Documented = "documented" // a standard or a search engine states it, at Source
	Observed   = "observed"
	Unproven   = "unproven"
)

// A Need is something without which a rule is not run.
type Need int

// What a rule can need.
const (
	// Indexable passes only indexable pages to a Page function.
	Indexable Need = 1 << iota
	// Content passes only pages whose HTML was read whole and is no app shell.
	Content
	Robots  // robots.txt was read
	Sitemap // a sitemap was read
)

// A Grouping says how a rule's findings become causes.
type Grouping int

// The groupings.
const (
	ByTemplate  Grouping = iota // the fault is in the page, or in what made it
	BySubject                   // as ByTemplate, and pages with one subject share a cause
	ByValue                     // pages that share a value, which is the subject
	ByLinks                     // the fault is in the links to the URL
	ByServer                    // the fault is in how the server answers the URL
	BySitemap                   // the subject is the sitemap file to edit
	ByWholeSite                 // the subject is an origin, and becomes the finding's URL
)

// A Rule has exactly one of Response, Page, Site and Link.
type Rule struct {
	ID       string
	Severity string
	Title    string
	Why      string
	Fix      string
	Limits   string // what it does not check
	Evidence string
	Source   string
	Needs    Need
	Group    Grouping

	// Response judges any complete answer of an audited URL.
	Response func(*fact.Response, *Reporter)
	// Page judges an audited URL that answered 2xx with HTML.
	Page func(*fact.Page, *Reporter)
	// Site selects url_id, subject, message and line. It may use [Views].
	Site string
	// Link selects the id of each link that is at fault, and a message.
	Link string
	// ErrorWhen is a condition on hit, a row of Site, that makes it an error.
	ErrorWhen string
}

// A Reporter takes a rule's findings on one URL.
type Reporter struct {
	rule   *Rule
	result *fact.Result
}

// Found reports what was seen on a line, or on line 0 in the headers.
func (r *Reporter) Found(line int, format string, args ...any) {
	r.FoundAbout("", line, format, args...)
}

// FoundAbout is [Reporter.Found] with a subject, which tells a rule's findings
// on one URL apart. Text from the site is cut to an excerpt.
func (r *Reporter) FoundAbout(subject string, line int, format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = fact.Excerpt(text)
		}
	}
	r.result.Findings = append(r.result.Findings, fact.Finding{
		Rule: r.rule.ID, Severity: r.rule.Severity, Subject: fact.Excerpt(subject), Message: fmt.Sprintf(format, args...), Line: line,
	})
}

// Judge adds to a result the findings of the Response and Page rules.
func Judge(result *fact.Result) {
	var met Need
	if p := result.Page; p != nil {
		if p.NotIndexable() == "" {
			met |= Indexable
		}
		if !p.AppShell && !p.Truncated {
			met |= Content
		}
	}
	r := Reporter{result: result}
	for _, r.rule = range All {
		r.run(met)
	}
}

func (r *Reporter) run(met Need) {
	defer func() {
		if cause := recover(); cause != nil {
			if r.result.RuleFailures == nil {
				r.result.RuleFailures = map[string]string{}
			}
			r.result.RuleFailures[r.rule.ID] = fmt.Sprint(cause)
		}
	}()
	switch {
	case r.rule.Response != nil:
		r.rule.Response(&r.result.Response, r)
	case r.rule.Page != nil && r.result.Page != nil && r.rule.Needs&^met == 0:
		r.rule.Page(r.result.Page, r)
	}
}

// The pages that documented rules rest on.
const (
	google          = "https://developers.google.com/search/docs/"
	sourceCanonical = google + "crawling-indexing/consolidate-duplicate-urls"
	sourceRobotsTag = google + "crawling-indexing/robots-meta-tag"
	sourceRedirects = google + "crawling-indexing/301-redirects"
	sourceErrors    = google + "crawling-indexing/troubleshoot-crawling-errors"
	sourceSitemaps  = google + "crawling-indexing/sitemaps/build-sitemap"
	sourceGooglebot = google + "crawling-indexing/googlebot"
	sourceLinkRel   = google + "crawling-indexing/qualify-outbound-links"
	sourceTitles    = google + "appearance/title-link"
	sourceSnippets  = google + "appearance/snippet"
)
