package scope

import (
	"net/netip"
	"strings"
)

// Origin returns the scheme, host and port of url, with no trailing slash.
func Origin(url string) string {
	start := strings.Index(url, "://") + len("://")
	if end := strings.IndexByte(url[start:], '/'); end >= 0 {
		return url[:start+end]
	}
	return url
}

// Host returns the host of url with its port, unless that is the default.
// It identifies a site: http and https on one host are the same site.
func Host(url string) string {
	_, host, _ := strings.Cut(Origin(url), "://")
	return host
}

// Hostname returns the host of url without its port or brackets.
func Hostname(url string) string {
	host := Host(url)
	if i := strings.LastIndexByte(host, ':'); i > strings.LastIndexByte(host, ']') {
		host = host[:i]
	}
	return strings.Trim(host, "[]")
}

// Relative returns the path and query of url.
func Relative(url string) string { return url[len(Origin(url)):] }

// Path returns the path of url.
func Path(url string) string {
	path, _, _ := strings.Cut(Relative(url), "?")
	return path
}

// TopFolder returns the first folder of url's path, as "/docs/", or else "/".
func TopFolder(url string) string {
	path := Path(url)
	if path == "" {
		return "/"
	}
	return path[:strings.IndexByte(path[1:], '/')+2]
}

// IsHTTPS reports whether url's scheme is https.
func IsHTTPS(url string) bool { return strings.HasPrefix(url, "https:") }

// IsLoopback reports whether url names this machine.
func IsLoopback(url string) bool {
	name := Hostname(url)
	if addr, err := netip.ParseAddr(name); err == nil {
		return addr.IsLoopback() || addr.IsUnspecified()
	}
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}
