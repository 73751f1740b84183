// Package scope decides what a URL is and whether a crawl may request it.
//
// A URL is passed around as a string in its WHATWG serialisation, without a
// fragment or credentials, so two URLs are the same when their strings are.
package scope

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// ErrScheme marks a valid URL that is not http or https, such as mailto:.
var ErrScheme = errors.New("not an http or https URL")

// A Base resolves references as a browser does.
type Base struct {
	url    string
	origin string
	dir    string      // url up to the last slash of its path
	parsed *whatwg.Url // made on first need
}

// NewBase returns the base for a URL that this package produced.
func NewBase(url string) *Base {
	origin, path := Origin(url), Path(url)
	return &Base{url: url, origin: origin, dir: origin + path[:strings.LastIndexByte(path, '/')+1]}
}

// Resolve returns the URL that ref names and, apart, its fragment.
func (b *Base) Resolve(ref string) (url, fragment string, err error) {
	if url, fragment, ok := b.resolvePlain(ref); ok {
		return url, fragment, nil
	}
	return b.resolveAny(ref)
}

func (b *Base) resolveAny(ref string) (url, fragment string, err error) {
	if b.parsed == nil {
		if b.parsed, err = whatwg.Parse(b.url); err != nil {
			return "", "", err
		}
	}
	u, err := b.parsed.Parse(escapeInvalidUTF8(ref))
	if err != nil {
		return "", "", err
	}
	return serialise(u)
}

// resolvePlain handles the references that need no escaping or clean-up, which
// are nearly all, at a fiftieth of the full parser's cost.
func (b *Base) resolvePlain(ref string) (url, fragment string, ok bool) {
	rest, fragment, _ := strings.Cut(ref, "#")
	if !isPlain(fragment) {
		return "", "", false
	}
	if rest == "" {
		return b.url, fragment, true
	}
	prefix := b.dir
	if path, found := strings.CutPrefix(rest, b.origin); found && strings.HasPrefix(path, "/") {
		rest = path
	}
	if rest[0] == '/' {
		prefix = b.origin
	}
	for strings.HasPrefix(rest, "../") && len(prefix) > len(b.origin)+1 {
		rest, prefix = rest[len("../"):], prefix[:strings.LastIndexByte(prefix[:len(prefix)-1], '/')+1]
	}
	if !isPlain(rest) || strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "//") || strings.Contains(rest, "/.") {
		return "", "", false
	}
	return prefix + rest, fragment, true
}

func isPlain(s string) bool {
	for i := range len(s) {
		switch c := s[i]; {
		case c >= 'a' && c <= 'z', c >= 'A' && c <= 'Z', c >= '-' && c <= '9', c == '_':
		default:
			return false
		}
	}
	return true
}

// escapeInvalidUTF8 keeps the bytes of a header in an unknown charset, which
// the parser would turn into replacement characters.
func escapeInvalidUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var b strings.Builder
	for i := range len(s) {
		if s[i] < utf8.RuneSelf {
			b.WriteByte(s[i])
		} else {
			fmt.Fprintf(&b, "%%%02X", s[i])
		}
	}
	return b.String()
}

func serialise(u *whatwg.Url) (url, fragment string, err error) {
	if scheme := u.Scheme(); scheme != "http" && scheme != "https" {
		return "", "", ErrScheme
	}
	if u.Username() != "" || u.Password() != "" {
		u.SetUsername("")
		u.SetPassword("")
	}
	return u.Href(true), u.Fragment(), nil
}

// Absolute parses an absolute http(s) URL and drops its fragment.
func Absolute(raw string) (string, error) {
	u, err := whatwg.Parse(escapeInvalidUTF8(raw))
	if err != nil {
		return "", err
	}
	url, _, err := serialise(u)
	return url, err
}
