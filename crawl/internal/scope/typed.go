package scope

import (
	"errors"
	"regexp"
	"strings"
	"unicode"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// MaxURLBytes is the length of the longest URL that is requested.
const MaxURLBytes = 8192

var (
	errNotURL      = errors.New("not a URL; write it like https://example.com/page")
	errCredentials = errors.New("holds a user name or password, which would be stored with the crawl; remove it")
	errTooLong     = errors.New("longer than the limit of 8,192 bytes")

	// A colon before digits is a port; before anything else it ends a scheme.
	hasScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:($|[^0-9])`)
	// Without a scheme, only a dotted name, an address or a port shows a host.
	hasHost  = regexp.MustCompile(`^(?i:localhost|([^./?#:@]+\.)+[\pL][^./?#:@]+\.?|(\d+\.){3}\d+|\[[0-9a-f:.]+\]|[\pL][\w-]*:\d+)(:\d+)?($|[/?#])`)
	hostname = regexp.MustCompile(`^[a-z0-9_.:-]+$`)
)

// Typed reads a URL as a person writes one. Without a scheme it is https, or
// http on loopback. The error never repeats the input.
func Typed(raw string) (string, error) {
	raw = strings.TrimFunc(raw, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	if len(raw) > MaxURLBytes {
		return "", errTooLong
	}
	guessed := !hasScheme.MatchString(raw)
	if guessed {
		raw = strings.TrimPrefix(raw, "//")
		if !hasHost.MatchString(raw) {
			return "", errNotURL
		}
		raw = "http://" + raw
	}
	u, err := whatwg.Parse(raw)
	if err != nil {
		return "", errNotURL
	}
	if u.Username() != "" || u.Password() != "" {
		return "", errCredentials
	}
	url, _, err := serialise(u)
	switch {
	case err != nil:
		return "", err
	case !hostname.MatchString(Hostname(url)):
		return "", errNotURL
	case guessed && !IsLoopback(url):
		return Absolute("https" + strings.TrimPrefix(raw, "http"))
	}
	return url, nil
}
