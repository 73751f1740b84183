// Package parse turns an HTML response into a [fact.Page] in one pass.
//
// It builds no tree. A stack of open elements follows the HTML standard's tree
// construction as far as an audit depends on it: where the head ends, what is
// SVG or an inert template, and where headings and links end. Scripting counts
// as on, so noscript holds only text.
package parse

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/html/atom"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
)

type section int

const (
	inHead section = iota
	afterHead
	inBody
)

type parser struct {
	scanner
	page    *fact.Page
	stack   []element // never empty: the first entry stands for the document
	section section
	xhtml   bool

	baseHref *string
	run      int
	form     form
	text     textBuffer

	mounts, scripts int
}

// Page reads the document that url answered with.
func Page(url string, header http.Header, body []byte) *fact.Page {
	contentType := header.Get("Content-Type")
	p := parser{
		scanner: newScanner(toUTF8(body, contentType)),
		page:    &fact.Page{URL: url, Bytes: len(body), BodyHash: xxhash.Sum64(body), HeadLine: 1},
		stack:   make([]element, 1, 32),
		xhtml:   strings.Contains(strings.ToLower(contentType), "xhtml"),
	}
	p.text.all = make([]byte, 0, len(p.src)/4)
	p.page.Links = make([]fact.Link, 0, min(len(p.src)/400, 1000))
	p.readHeader(header)
	for p.next() != endOfFile {
		switch p.kind {
		case startTag:
			p.startTag()
		case endTag:
			p.endTag()
		case cdataToken:
			p.characters(p.data)
		default:
			p.characters(unescapeText(p.data))
		}
		p.cdata = p.top().svg || p.xhtml
	}
	p.closeFrom(1)
	p.endBlock(p.top())
	p.resolveReferences()
	const shellWords = 20
	p.page.AppShell = p.mounts > 0 && p.scripts > 0 && p.text.words < shellWords
	return p.page
}

// atRoot reports whether a token can end the head, which none in a template does.
func (p *parser) atRoot() bool { return len(p.stack) == 1 }

func (p *parser) characters(text []byte) {
	if p.section != inBody && p.atRoot() {
		if len(bytes.Trim(text, " \t\n\f\r")) == 0 {
			return
		}
		p.section = inBody
	}
	if e := p.top(); !e.inert && !e.unseen {
		p.text.add(text)
	}
}

func (p *parser) startTag() {
	t := traitsOf[p.atom]
	if t&leavesSVG != 0 {
		p.leaveSVG()
	}
	if p.inSVG() {
		p.startSVG()
		return
	}
	p.placeInSection(t)
	switch {
	case p.atom == atom.Html || p.atom == atom.Head || p.atom == atom.Body:
		p.noteAnchor()
		return
	case p.atom == atom.Svg || p.atom == atom.Math:
		p.startSVG()
		return
	case t&tablePart != 0 && p.find(endsTableScope, endsTableScope) == notOpen:
		p.noteAnchor() // browsers drop the tag, but its author meant the id
		return
	}
	p.closeImplied(t)
	e := element{atom: p.atom, name: p.data, traits: t, context: p.top().context}
	if !e.inert {
		p.opened(&e)
	}
	switch {
	case t&void != 0:
	case p.xhtml && p.selfClosing:
		p.closed(&e)
	case t&rawContent != 0:
		p.rawElement(&e)
	case p.atom == atom.Plaintext:
		p.characters(p.src[p.pos:])
		p.pos = len(p.src)
	default:
		p.stack = append(p.stack, e)
	}
}

func (p *parser) placeInSection(t traits) {
	switch {
	case p.section == inBody || !p.atRoot() || p.atom == atom.Html:
	case p.atom == atom.Head:
		p.page.HeadLine = p.line()
	case t&metadata == 0, p.atom == atom.Noscript && p.section == afterHead:
		p.section = inBody
	}
}

func (p *parser) startSVG() {
	e := element{atom: p.atom, name: p.data, svg: true, context: p.top().context}
	switch p.atom {
	case atom.Foreignobject, atom.Desc, atom.Title, atom.Mi, atom.Mo, atom.Mn, atom.Ms, atom.Mtext, atom.ForeignObject:
		e.holdsHTML, e.traits = true, special|scopeEdge
	case atom.Script, atom.Style:
		e.unseen = true
	}
	if !e.inert {
		p.noteAnchor()
		if p.atom == atom.A {
			p.openAnchor(&e)
		}
	}
	if p.selfClosing {
		p.closed(&e)
		return
	}
	p.stack = append(p.stack, e)
}

func (p *parser) rawElement(e *element) {
	line := p.line()
	content := p.rawText()
	if e.atom == atom.Title && !e.inert {
		p.page.Titles = append(p.page.Titles, p.metaText(string(unescapeText(content)), line))
	}
}

func (p *parser) endTag() {
	switch {
	case p.section == inBody || !p.atRoot():
		p.closeNamed()
	case p.atom == atom.Head:
		p.section = afterHead
	case p.atom == atom.Body || p.atom == atom.Html || p.atom == atom.Br:
		p.section = inBody
	}
}

// opened records what the current start tag says.
func (p *parser) opened(e *element) {
	if e.traits&breaksText != 0 {
		p.endBlock(p.top())
		p.enterRegion(e)
	}
	p.noteAnchor()
	p.noteReferences(e)
	switch e.atom {
	case atom.Meta:
		p.readMeta()
	case atom.Template:
		e.inert = !p.has("shadowrootmode")
	case atom.Br:
		p.text.add([]byte{' '})
	case atom.Form:
		p.openForm()
	case atom.Input:
		p.readInput()
	case atom.Script:
		if p.has("src") || p.attr("type") == "module" {
			p.scripts++
		}
	}
	if e.traits&heading != 0 {
		p.collect(e, len(p.page.Headings))
		p.page.Headings = append(p.page.Headings, fact.Heading{Level: int(e.name[1] - '0'), Line: p.line()})
	}
	if e.mount = p.isMount(); e.mount {
		e.textFrom = len(p.text.all)
	}
}

// closed records what was inside an element.
func (p *parser) closed(e *element) {
	switch {
	case e.collects && e.traits&heading != 0:
		p.page.Headings[e.index].Text = p.text.since(e.textFrom, maxHeadingBytes)
	case e.collects:
		if text := p.text.since(e.textFrom, maxLinkTextBytes); text != "" {
			p.page.Links[e.index].Text = text
		}
	case e.mount && len(p.text.all)-e.textFrom <= len("Loading, please wait... "):
		p.mounts++
	}
	if e.traits&breaksText != 0 && !e.inert {
		p.endBlock(e)
	}
	if e.opensRun {
		p.run++
	}
}

func (p *parser) collect(e *element, index int) {
	e.collects, e.index, e.textFrom = true, index, len(p.text.all)
}

// noteAnchor records the names by which a fragment can point at the current tag.
func (p *parser) noteAnchor() {
	if p.top().inert {
		return
	}
	if id := p.attr("id"); id != "" {
		p.page.Anchors = append(p.page.Anchors, id)
	}
	if p.atom == atom.A {
		if name := p.attr("name"); name != "" {
			p.page.Anchors = append(p.page.Anchors, name)
		}
	}
}

// isMount recognises the elements that front-end frameworks render into.
func (p *parser) isMount() bool {
	if p.atom == 0 {
		return equalFold(p.data, "app-root")
	}
	id, _ := p.raw("id")
	switch string(id) {
	case "root", "app", "__next", "__nuxt", "___gatsby", "svelte", "q-app", "react-root", "swagger-ui", "main-app":
		return p.atom == atom.Div || p.atom == atom.Main
	}
	return false
}
