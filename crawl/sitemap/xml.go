package sitemap

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"
)

const namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"

// A format says where the entries of one kind of XML file are.
type format struct {
	// path matches every sibling of an entry too: xmlquery never frees an element
	// that it did not match.
	path    string
	entries []string // the proper element, then one that is put there by mistake
	loc     func(*xmlquery.Node) string
}

var formats = map[string]format{
	"urlset":       {"/*/*", []string{"url", "sitemap"}, sitemapLoc},
	"sitemapindex": {"/*/*", []string{"sitemap", "url"}, sitemapLoc},
	"rss":          {"/*/*/*", []string{"item"}, rssLoc},
	"feed":         {"/*/*", []string{"entry"}, atomLoc},
}

func (r *reader) readXML(data []byte) {
	data = r.afterDeclaration(data)
	root := rootElement(data)
	f, known := formats[root.Local]
	switch {
	case strings.EqualFold(root.Local, "html") || bytes.Contains(bytes.ToLower(data[:min(len(data), 64)]), []byte("<!doctype html")):
		r.lost(1, "the file is an HTML page, not a sitemap")
		return
	case !known:
		r.lost(1, "the root element is not urlset, sitemapindex, rss or feed")
		return
	case slices.Contains(f.entries, "url") && root.Space != namespace:
		r.problems = append(r.problems, Problem{Line: 1, Message: "the root element's namespace is not " + namespace})
	}

	// A strict pass finds the first fault. A lenient one recovers what follows it.
	read, line, fault := r.stream(data, f, true, 0)
	if fault == nil {
		return
	}
	message := fault.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](fault); ok {
		message = syntax.Msg
	}
	if _, _, err := r.stream(withoutControls(data), f, false, read); err != nil {
		r.lost(line, "invalid XML: "+message)
	} else {
		r.malformed(line, "invalid XML: "+message)
	}
}

// afterDeclaration returns what follows the XML declaration, on the same line
// numbers. The data is UTF-8 by now, whatever the declaration says.
func (r *reader) afterDeclaration(data []byte) []byte {
	at := declaration.FindIndex(data[:min(len(data), sniffBytes)])
	if at == nil {
		return data
	}
	if at[0] > 0 {
		r.malformed(1, "the XML declaration is not the first thing in the file")
	}
	lines := bytes.Count(data[:at[1]], []byte("\n"))
	if lines == 0 {
		return data[at[1]:]
	}
	return append(bytes.Repeat([]byte("\n"), lines), data[at[1]:]...)
}

func rootElement(data []byte) xml.Name {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.Strict = false
	for {
		token, err := decoder.Token()
		if start, ok := token.(xml.StartElement); ok || err != nil {
			return start.Name
		}
	}
}

func withoutControls(data []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, data)
}

// stream yields the entries after the first skip. It returns how many it saw
// and, with an error, the line that it had reached.
func (r *reader) stream(data []byte, f format, strict bool, skip int) (seen, line int, err error) {
	source := &tagReader{rest: data, line: 1}
	options := xmlquery.DecoderOptions{Strict: strict}
	if !strict {
		options.Entity = xml.HTMLEntity
	}
	parser, err := xmlquery.CreateStreamParserWithOptions(source, xmlquery.ParserOptions{Decoder: &options}, f.path)
	for err == nil {
		var node *xmlquery.Node
		source.locLine = 0
		if node, err = parser.Read(); err != nil || !slices.Contains(f.entries, node.Data) {
			continue
		}
		if seen++; seen <= skip {
			continue
		}
		entry := Entry{Loc: f.loc(node), Line: source.entryLine(), Child: node.Data == "sitemap"}
		if node.Data != f.entries[0] && !r.mixed {
			r.mixed = true
			r.problems = append(r.problems, Problem{Line: entry.Line, Message: "a " + node.Data + " entry does not belong in this kind of file"})
		}
		// An entry of a feed may well have no page.
		if (entry.Loc != "" || node.Data == "url" || entry.Child) && !r.yield(entry) {
			break
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return seen, syntax.Line, err
	}
	return seen, source.line, err
}

// A tagReader hands over one tag at a time, so that it knows the line that the
// parser is on. xmlquery counts lines only when it has the whole document.
type tagReader struct {
	rest          []byte
	line, locLine int
}

func (t *tagReader) Read(p []byte) (int, error) {
	if len(t.rest) == 0 {
		return 0, io.EOF
	}
	chunk := t.rest[:min(len(p), len(t.rest))]
	if end := bytes.IndexByte(chunk, '>'); end >= 0 {
		chunk = chunk[:end+1]
	}
	t.rest = t.rest[len(chunk):]
	t.line += bytes.Count(chunk, []byte("\n"))
	if t.locLine == 0 && bytes.HasSuffix(chunk, []byte("<loc>")) {
		t.locLine = t.line
	}
	return copy(p, chunk), nil
}

func (t *tagReader) entryLine() int {
	if t.locLine > 0 {
		return t.locLine
	}
	return t.line
}

// childText ignores children in other namespaces, such as an image's loc.
func childText(n *xmlquery.Node, name string) string {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == xmlquery.ElementNode && c.Data == name && c.NamespaceURI == n.NamespaceURI {
			return strings.TrimSpace(c.InnerText())
		}
	}
	return ""
}

func sitemapLoc(n *xmlquery.Node) string {
	// Some indexes put the URL straight into the sitemap element.
	if only := n.FirstChild; only != nil && only == n.LastChild && only.Type == xmlquery.TextNode {
		return strings.TrimSpace(only.Data)
	}
	return childText(n, "loc")
}

func rssLoc(n *xmlquery.Node) string {
	if link := childText(n, "link"); link != "" {
		return link
	}
	if guid := childText(n, "guid"); isAbsolute(guid) {
		return guid
	}
	return ""
}

func atomLoc(n *xmlquery.Node) string {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if rel := c.SelectAttr("rel"); c.Type == xmlquery.ElementNode && c.Data == "link" && (rel == "" || rel == "alternate") {
			return strings.TrimSpace(c.SelectAttr("href"))
		}
	}
	return ""
}
