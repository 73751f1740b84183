package scope

import "strings"

// A Skip is the reason why a known URL is not requested. The values are stored.
type Skip string

// The reasons to skip a URL.
const (
	Fetch        Skip = "" // not skipped
	SkipRobots   Skip = "robots"
	SkipExternal Skip = "external"
	SkipUnlisted Skip = "unlisted"
	SkipDepth    Skip = "depth"
	SkipCDN      Skip = "cdn_cgi"
	SkipAsset    Skip = "asset"
	SkipTooLong  Skip = "too_long"
	SkipHops     Skip = "redirect_limit"
)

// MaxHops is the number of redirects that browsers follow before giving up.
const MaxHops = 20

// A Route is the way in which a crawl came upon a URL.
type Route int

// The routes to a URL.
const (
	Seed Route = iota // named by the user or listed in the sitemap under audit
	Redirect
	PageLink
	AssetLink
)

// A Discovery is one sighting of a URL.
type Discovery struct {
	URL   string
	Route Route
	Level int // links followed from a seed
	Hops  int // redirects followed since the last link
}

// A Scope answers "is this URL on an audited site, and may it be requested?".
// Whether a link stays on the site of its page is another question, which
// [SameSite] answers.
type Scope struct {
	// FollowLinks is set in site mode. Otherwise only seeds and their redirects
	// are requested.
	FollowLinks bool
	MaxDepth    *int // nil means no limit

	hosts map[string]bool
}

// SameSite reports whether a link from page to target stays on page's site.
func SameSite(page, target string) bool { return Host(page) == Host(target) }

// Twins reports whether two URLs' hosts differ by a leading "www." alone.
func Twins(a, b string) bool { return Host(a) == "www."+Host(b) || Host(b) == "www."+Host(a) }

// Audit adds a host to the audited sites.
func (s *Scope) Audit(host string) {
	if s.hosts == nil {
		s.hosts = map[string]bool{}
	}
	s.hosts[host] = true
}

// Drop removes a host from the audited sites.
func (s *Scope) Drop(host string) { delete(s.hosts, host) }

// Audited reports whether url is on an audited site.
func (s *Scope) Audited(url string) bool { return s.hosts[Host(url)] }

// Decide returns why a sighting does not earn its URL a request, or [Fetch].
func (s *Scope) Decide(d Discovery) Skip {
	audited := s.Audited(d.URL)
	switch {
	// Where a listed URL ends up is part of its answer, on whatever site.
	case !audited && (s.FollowLinks || d.Route != Redirect):
		return SkipExternal
	case audited && strings.HasPrefix(Relative(d.URL), "/cdn-cgi/"):
		return SkipCDN
	case len(d.URL) > MaxURLBytes:
		return SkipTooLong
	case d.Hops > MaxHops:
		return SkipHops
	case d.Route == AssetLink:
		return SkipAsset
	case d.Route == PageLink && !s.FollowLinks:
		return SkipUnlisted
	case s.MaxDepth != nil && d.Level > *s.MaxDepth:
		return SkipDepth
	}
	return Fetch
}
