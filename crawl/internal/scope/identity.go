package scope

import (
	"regexp"
	"slices"
	"strings"
)

var trackingParams = []string{"gclid", "fbclid", "msclkid", "mc_cid", "mc_eid", "srsltid", "_ga", "_gl", "dclid", "gbraid", "wbraid", "yclid"}

func paramName(param string) string {
	name, _, _ := strings.Cut(param, "=")
	return name
}

// Normalise sorts url's parameters by name and drops the tracking ones.
func Normalise(url string) string {
	base, query, ok := strings.Cut(url, "?")
	if !ok {
		return url
	}
	params := slices.DeleteFunc(strings.Split(query, "&"), func(param string) bool {
		name := strings.ToLower(paramName(param))
		return param == "" || strings.HasPrefix(name, "utm_") || slices.Contains(trackingParams, name)
	})
	if len(params) == 0 {
		return base
	}
	slices.SortStableFunc(params, func(a, b string) int { return strings.Compare(paramName(a), paramName(b)) })
	return base + "?" + strings.Join(params, "&")
}

var indexFiles = []string{"/index.html", "/index.htm", "/index.php", "/default.aspx", "/default.asp"}

// VariantKey is equal for URLs that differ only by scheme, letter case, query,
// index file name or trailing slash.
func VariantKey(url string) string {
	path := strings.ToLower(Path(url))
	for _, name := range indexFiles {
		path = strings.TrimSuffix(path, name)
	}
	return Host(url) + strings.TrimSuffix(path, "/")
}

var (
	pageInQuery = regexp.MustCompile(`(?i)[?&]([\w-]*page|paged|page_?(num|number|no)|pg|start|offset)=\d+`)
	pageInPath  = regexp.MustCompile(`(?i)/page[/_-]?\d+(\.html?)?/?$`)
	// These are page numbers only where rel=next or rel=prev says so: they are
	// as often the ids of articles.
	bareNumber = regexp.MustCompile(`/p?\d+/?$|[?&]p=\d+`)
)

// SeriesKey is equal for the pages of one paginated list. Pass sequenced for a
// page that has a rel=next or rel=prev link.
func SeriesKey(url string, sequenced bool) string {
	rest := Relative(url)
	if sequenced {
		rest = bareNumber.ReplaceAllString(rest, "")
	}
	if strings.Contains(rest, "?") {
		rest = pageInQuery.ReplaceAllString(rest, "")
	}
	path, query, _ := strings.Cut(strings.Replace(rest, "?", "&", 1), "&")
	if strings.Contains(strings.ToLower(path), "/page") {
		path = pageInPath.ReplaceAllString(path, "")
	}
	return Host(url) + strings.TrimSuffix(path, "/") + "?" + query
}
