// Package fact holds the plain data that passes between the stages of a crawl.
// Facts are observations; verdicts belong to the rules.
package fact

import (
	"strings"
	"time"
)

// A Job is a pending URL as the frontier holds it.
type Job struct {
	URL       string
	Host      string
	Audited   bool
	Level     int  // links followed from a seed
	Hops      int  // redirects followed since the last link
	Retried   bool // a first try failed
	Throttles int  // tries that the server turned away
	InLoop    bool // it is to be visited with [Request.Loop]
}

// A Request asks for one visit.
type Request struct {
	URL string
	// StatusOnly is set off the audited sites, where nothing is parsed or judged.
	StatusOnly bool
	// GoogleBlocked is set when robots.txt disallows the URL for Googlebot.
	GoogleBlocked bool
	// Loop lists the URLs of a redirect loop that set cookies. The visit walks
	// it again with a cookie jar, as a browser would.
	Loop []string
}

// A Result is all that one visit learned.
type Result struct {
	Response
	Page     *Page  // nil unless an audited URL answered 2xx with HTML
	HTML     []byte // the page's bytes, compressed with zstd, when they are kept
	Findings []Finding
	// RuleFailures maps the id of a rule that panicked to the reason.
	RuleFailures map[string]string
}

// A Response is what a server answered, less the body.
type Response struct {
	URL         string
	Status      int    // 0 when no complete response came
	ContentType string // the media type alone, in lower case
	Elapsed     time.Duration
	Failure     Failure
	Detail      string // explains Failure, in our own words

	Location   string // the header as sent
	RedirectTo string // Location resolved, when it is an http(s) URL
	SetsCookie bool
	RetryAfter time.Duration

	Attachment    bool // Content-Disposition asks for a download
	LooksLikeHTML bool // the body opens with a doctype or an html tag
}

// IsRedirect reports whether the status tells a browser to follow Location.
func (r *Response) IsRedirect() bool {
	switch r.Status {
	case 301, 302, 303, 307, 308:
		return true
	}
	return false
}

// MayPass reports whether the response is a fault that a second try could clear.
func (r *Response) MayPass() bool {
	return r.Failure == Unreachable || r.Failure == NoResponse || r.Failure == "" && r.Status/100 == 5
}

// A Failure says why a response cannot be judged. The values are stored.
type Failure string

// Unreachable and NoResponse are the site's fault. The others leave the URL
// unverified.
const (
	Unreachable Failure = "unreachable" // no connection could be made
	NoResponse  Failure = "no_response" // connected, but no complete answer came
	TLS         Failure = "tls"
	Throttled   Failure = "throttled"
	Challenged  Failure = "challenged"
	Unreadable  Failure = "unreadable" // a body or header that we cannot decode
	Refused     Failure = "refused"    // this side would not or could not dial
	Internal    Failure = "internal"   // our own code failed on the response
)

// A Finding is one rule firing once on the visited URL.
type Finding struct {
	Rule     string
	Severity string
	Subject  string
	Message  string
	Line     int
}

// Excerpt returns as much of a site's text as a message should quote.
func Excerpt(text string) string {
	const limit = 200
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.ToValidUTF8(text, "\ufffd")
}
