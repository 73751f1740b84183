// Package robots reads robots.txt files and says which line decides on a URL.
// It follows RFC 9309, and Google's parser where the two differ. It makes no
// requests.
package robots

import (
	"fmt"
	"slices"
	"strings"
)

// MaxBytes is how much of a file is read.
const MaxBytes = 500 << 10

// A File is a parsed robots.txt. The zero value allows everything.
type File struct {
	groups []group
}

type group struct {
	agents []string // product tokens in lower case, or "*"
	rules  []rule
	closed bool // a rule has been seen, so the next User-agent starts a new group
}

type rule struct {
	allow   bool
	pattern string
	line    int
	text    string
}

// Parse reads a file. It never fails: a line that makes no sense is passed over.
func Parse(data []byte) *File {
	text := string(data[:min(len(data), MaxBytes)])
	for _, b := range [...]string{"\xef", "\xbb", "\xbf"} { // a BOM, whole or cut short
		var found bool
		if text, found = strings.CutPrefix(text, b); !found {
			break
		}
	}
	f := &File{}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		switch key, value := splitLine(line); {
		case hasAnyPrefix(key, "user-agent", "useragent", "user agent"):
			f.addAgent(value)
		case hasAnyPrefix(key, "allow"):
			f.addRule(rule{true, escape(value), i + 1, line})
		case hasAnyPrefix(key, "disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"):
			f.addRule(rule{false, escape(value), i + 1, line})
		}
	}
	return f
}

// splitLine accepts a line of two words that lacks its colon.
func splitLine(line string) (key, value string) {
	key, value, ok := strings.Cut(line, ":")
	if !ok {
		words := strings.Fields(line)
		if len(words) != 2 {
			return "", ""
		}
		key, value = words[0], words[1]
	}
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func (f *File) addAgent(value string) {
	if len(f.groups) == 0 || f.groups[len(f.groups)-1].closed {
		f.groups = append(f.groups, group{})
	}
	g := &f.groups[len(f.groups)-1]
	if value == "*" || hasAnyPrefix(value, "* ", "*\t") {
		g.agents = append(g.agents, "*")
		return
	}
	// Google ends a token at its first digit; MJ12bot and others keep theirs.
	const letters = "abcdefghijklmnopqrstuvwxyz_-"
	value = strings.ToLower(value)
	for _, alphabet := range [...]string{letters, letters + "0123456789"} {
		g.agents = append(g.agents, value[:len(value)-len(strings.TrimLeft(value, alphabet))])
	}
}

func (f *File) addRule(r rule) {
	if len(f.groups) == 0 {
		return
	}
	g := &f.groups[len(f.groups)-1]
	g.closed = true
	if r.pattern == "" {
		return
	}
	g.rules = append(g.rules, r)
	// Google takes "Allow: /d/index.html" to allow "/d/" as well.
	if slash := strings.LastIndexByte(r.pattern, '/'); r.allow && strings.HasPrefix(r.pattern[slash+1:], "index.htm") {
		r.pattern = r.pattern[:slash+1] + "$"
		g.rules = append(g.rules, r)
	}
}

// escape percent-encodes non-ASCII bytes and puts escapes in upper case.
func escape(s string) string {
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c >= 0x80:
			fmt.Fprintf(&b, "%%%02X", c)
		case c == '%' && i+2 < len(s) && isHex(s[i+1]) && isHex(s[i+2]):
			b.WriteString(strings.ToUpper(s[i : i+3]))
			i += 2
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

func isHex(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'f' }
