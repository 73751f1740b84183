package parse

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// A scanner splits HTML into tokens by the WHATWG rules. Tokens point into the
// source and nothing is decoded until asked for, which makes a whole audit about
// three times cheaper than one on x/net/html's tokenizer.
type scanner struct {
	src []byte
	pos int
	// cdata is set inside SVG and MathML, where CDATA sections exist.
	cdata bool

	token

	newline          []byte
	lines, countedTo int
}

type tokenKind int

const (
	endOfFile tokenKind = iota
	textToken
	cdataToken
	startTag
	endTag
)

type token struct {
	kind        tokenKind
	start       int
	data        []byte // the text, or the tag's name as written
	atom        atom.Atom
	attrs       []attribute
	selfClosing bool
}

type attribute struct{ name, value []byte }

func newScanner(src []byte) scanner {
	s := scanner{src: src, newline: []byte{'\n'}, lines: 1}
	if bytes.IndexByte(src, '\n') < 0 {
		s.newline[0] = '\r'
	}
	return s
}

// line returns the line on which the current token starts.
func (s *scanner) line() int {
	s.lines += bytes.Count(s.src[s.countedTo:s.start], s.newline)
	s.countedTo = s.start
	return s.lines
}

// The bytes that end a part of a tag, as bits of a word: all are below 64.
const (
	spaces       = 1<<' ' | 1<<'\n' | 1<<'\t' | 1<<'\r' | 1<<'\f'
	endsValue    = spaces | 1<<'>'
	endsTagName  = endsValue | 1<<'/'
	endsAttrName = endsTagName | 1<<'='
)

func isIn(set uint64, c byte) bool { return c < 64 && set>>c&1 != 0 }

// skipTo returns the position of the first byte from i on that is in set.
func skipTo(set uint64, src []byte, i int) int {
	for i < len(src) && !isIn(set, src[i]) {
		i++
	}
	return i
}

func isSpace(c byte) bool  { return isIn(spaces, c) }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// next advances to the next text or tag, passing over comments and doctypes.
func (s *scanner) next() tokenKind {
	for s.kind = endOfFile; s.kind == endOfFile && s.pos < len(s.src); {
		s.start = s.pos
		switch rest := s.src[s.pos:]; {
		case rest[0] != '<' || len(rest) == 1:
			s.scanText()
		case isLetter(rest[1]):
			s.scanTag(startTag, s.pos+1)
		case rest[1] == '/' && len(rest) > 2 && isLetter(rest[2]):
			s.scanTag(endTag, s.pos+2)
		case bytes.HasPrefix(rest, []byte("<!--")):
			s.skipComment()
		case s.cdata && bytes.HasPrefix(rest, []byte("<![CDATA[")):
			s.pos += len("<![CDATA[")
			s.kind, s.data = cdataToken, s.readPast("]]>")
		case rest[1] == '!', rest[1] == '?', rest[1] == '/' && len(rest) > 2:
			s.readPast(">")
		default:
			s.scanText()
		}
	}
	return s.kind
}

func (s *scanner) scanText() {
	end := len(s.src)
	if i := bytes.IndexByte(s.src[s.pos+1:], '<'); i >= 0 {
		end = s.pos + 1 + i
	}
	s.kind, s.data, s.pos = textToken, s.src[s.pos:end], end
}

// readPast returns the bytes before the next marker and moves past it.
func (s *scanner) readPast(marker string) []byte {
	before, after, _ := bytes.Cut(s.src[s.pos:], []byte(marker))
	s.pos = len(s.src) - len(after)
	return before
}

func (s *scanner) skipComment() {
	s.pos += len("<!--")
	text := s.readPast(">")
	if len(text) == 0 || string(text) == "-" {
		return
	}
	for s.pos < len(s.src) && !bytes.HasSuffix(text, []byte("--")) && !bytes.HasSuffix(text, []byte("--!")) {
		text = s.readPast(">")
	}
}

// scanTag reads the tag whose name starts at i. A tag that the file cuts short
// is no token.
func (s *scanner) scanTag(kind tokenKind, i int) {
	src, from := s.src, i
	i = skipTo(endsTagName, src, i)
	s.data, s.atom = src[from:i], lookupAtom(src[from:i])
	s.attrs, s.selfClosing = s.attrs[:0], false
	for i < len(src) {
		switch c := src[i]; {
		case c == '>':
			s.kind, s.pos = kind, i+1
			return
		case c == '/' || isSpace(c):
			s.selfClosing = c == '/'
			i++
		default:
			s.selfClosing = false
			i = s.scanAttribute(i)
		}
	}
	s.pos = len(src)
}

// scanAttribute reads the attribute that starts at i and returns where it ends.
func (s *scanner) scanAttribute(i int) int {
	src, from := s.src, i
	i = skipTo(endsAttrName, src, i+1)
	a := attribute{name: src[from:i]}
	if i = s.skipSpace(i); i < len(src) && src[i] == '=' {
		if i = s.skipSpace(i + 1); i < len(src) && (src[i] == '"' || src[i] == '\'') {
			length := bytes.IndexByte(src[i+1:], src[i])
			if length < 0 {
				return len(src)
			}
			a.value, i = src[i+1:i+1+length], i+length+2
		} else {
			from, i = i, skipTo(endsValue, src, i)
			a.value = src[from:i]
		}
	}
	s.attrs = append(s.attrs, a)
	return i
}

func (s *scanner) skipSpace(i int) int {
	for i < len(s.src) && isSpace(s.src[i]) {
		i++
	}
	return i
}

func lookupAtom(name []byte) atom.Atom {
	if a := atom.Lookup(name); a != 0 {
		return a
	}
	return atom.Lookup(bytes.ToLower(name))
}

// rawText returns the content of the element just opened, which holds no tags,
// and moves past its end tag.
func (s *scanner) rawText() []byte {
	from, name := s.pos, s.atom.String()
	// In a script, "<!--" and then "<script" make the next "</script" text.
	var commented, nested bool
	for i := from; ; i++ {
		skipped := bytes.IndexByte(s.src[i:], '<')
		if skipped < 0 {
			s.pos = len(s.src)
			return s.src[from:]
		}
		if commented && bytes.Contains(s.src[i:i+skipped], []byte("-->")) {
			commented, nested = false, false
		}
		i += skipped
		switch rest := s.src[i:]; {
		case isTag(rest, "</", name) && !nested:
			s.scanTag(endTag, i+2)
			return s.src[from:i]
		case isTag(rest, "</", name):
			nested = false
		case name == "script" && bytes.HasPrefix(rest, []byte("<!--")):
			commented = true
		case commented && isTag(rest, "<", name):
			nested = true
		}
	}
}

// isTag reports whether src starts with opener and the whole tag name.
func isTag(src []byte, opener, name string) bool {
	end := len(opener) + len(name)
	return len(src) > end && string(src[:len(opener)]) == opener && equalFold(src[len(opener):end], name) && isIn(endsTagName, src[end])
}

// equalFold compares with a lower-case ASCII name, ignoring case.
func equalFold(b []byte, lower string) bool {
	if len(b) != len(lower) {
		return false
	}
	for i, c := range b {
		if c >= 'A' && c <= 'Z' {
			c |= 0x20
		}
		if c != lower[i] {
			return false
		}
	}
	return true
}

// raw returns an attribute's value as written. Of two with one name, the first counts.
func (t *token) raw(name string) ([]byte, bool) {
	for i := range t.attrs {
		if equalFold(t.attrs[i].name, name) {
			return t.attrs[i].value, true
		}
	}
	return nil, false
}

func (t *token) has(name string) bool {
	_, ok := t.raw(name)
	return ok
}

// attr returns an attribute's decoded value, or "" if there is none.
func (t *token) attr(name string) string {
	value, _ := t.raw(name)
	return unescapeAttribute(value)
}
