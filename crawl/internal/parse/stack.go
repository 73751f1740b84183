package parse

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"
)

const (
	// searchDepth bounds how far up the stack one tag looks, so that a page of
	// unclosed elements takes linear time. Browsers flatten trees at this depth.
	searchDepth = 512
	notOpen     = -1
)

// An element is an entry of the stack of open elements.
type element struct {
	atom   atom.Atom
	name   []byte
	traits traits
	// svg is set in SVG and MathML, and holdsHTML where those admit HTML again.
	svg, holdsHTML bool

	context
	opensRun bool
	mount    bool // a script may fill it with the whole application

	// collects is set while the text inside is wanted for a heading or a link.
	collects        bool
	index, textFrom int
}

// A context is what an element inherits from those around it.
type context struct {
	inert   bool   // in a template
	unseen  bool   // in SVG's script or style
	content bool   // in main or article
	chrome  bool   // in nav, aside, or the page's header or footer
	region  string // see fact.Link.Region
}

func (p *parser) top() *element { return &p.stack[len(p.stack)-1] }

// inSVG reports whether tags are read as SVG or MathML.
func (p *parser) inSVG() bool { return p.top().svg && !p.top().holdsHTML }

// find returns the position of the nearest open element that matches, unless
// one that stops the search is nearer.
func (p *parser) find(matches, stops func(*element) bool) int {
	for i := len(p.stack) - 1; i > 0 && i >= len(p.stack)-searchDepth; i-- {
		if e := &p.stack[i]; matches(e) {
			return i
		} else if stops(e) {
			break
		}
	}
	return notOpen
}

func is(a atom.Atom) func(*element) bool {
	return func(e *element) bool { return e.atom == a && !e.svg }
}

func with(t traits) func(*element) bool { return func(e *element) bool { return e.traits&t != 0 } }

func endsScope(e *element) bool       { return e.traits&scopeEdge != 0 }
func endsButtonScope(e *element) bool { return endsScope(e) || e.atom == atom.Button }
func endsListScope(e *element) bool   { return endsScope(e) || e.atom == atom.Ul || e.atom == atom.Ol }
func endsTableScope(e *element) bool {
	return !e.svg && (e.atom == atom.Table || e.atom == atom.Template)
}

func endsItemSearch(e *element) bool {
	return e.traits&special != 0 && e.atom != atom.Div && e.atom != atom.P && e.atom != atom.Address
}

// closeFrom closes the element at position i and all inside it.
func (p *parser) closeFrom(i int) {
	for i != notOpen && len(p.stack) > i {
		p.closed(p.top())
		p.stack = p.stack[:len(p.stack)-1]
	}
}

// closeAlone closes the element at position i and leaves those inside it open.
func (p *parser) closeAlone(i int) {
	if i != notOpen {
		p.closed(&p.stack[i])
		p.stack = slices.Delete(p.stack, i, i+1)
	}
}

func (p *parser) leaveSVG() {
	for p.inSVG() {
		p.closeFrom(len(p.stack) - 1)
	}
}

// closeImplied closes the elements that the current start tag ends.
func (p *parser) closeImplied(t traits) {
	switch p.atom {
	case atom.Li:
		p.closeFrom(p.find(is(atom.Li), endsItemSearch))
	case atom.Dd, atom.Dt:
		p.closeFrom(p.find(func(e *element) bool { return is(atom.Dd)(e) || is(atom.Dt)(e) }, endsItemSearch))
	case atom.A:
		p.closeFormatting()
	case atom.Button:
		p.closeFrom(p.find(is(atom.Button), endsScope))
	case atom.Option:
		if p.top().atom == atom.Option {
			p.closeFrom(len(p.stack) - 1)
		}
	}
	if t&tablePart != 0 {
		isCell := p.atom == atom.Td || p.atom == atom.Th
		parent := p.find(func(e *element) bool { return endsTableScope(e) || isCell && is(atom.Tr)(e) }, endsTableScope)
		p.closeFrom(parent + 1)
	}
	if t&closesP != 0 {
		p.closeFrom(p.find(is(atom.P), endsButtonScope))
	}
	if t&heading != 0 && p.top().traits&heading != 0 {
		p.closeFrom(len(p.stack) - 1)
	}
}

// closeFormatting ends an element such as b or a. Blocks opened inside it stay
// open, as they do after the standard's adoption agency algorithm.
func (p *parser) closeFormatting() {
	i := p.find(is(p.atom), endsScope)
	if i == notOpen {
		return
	}
	for p.top().traits&special == 0 && len(p.stack) > i+1 {
		p.closeFrom(len(p.stack) - 1)
	}
	p.closeAlone(i)
}

// closeNamed handles the current end tag.
func (p *parser) closeNamed() {
	if p.atom == p.top().atom && p.atom != 0 && p.atom != atom.Form { // as in all well-formed HTML
		p.closeFrom(len(p.stack) - 1)
		return
	}
	named := func(e *element) bool { return e.atom == p.atom && (p.atom != 0 || bytes.EqualFold(e.name, p.data)) }
	if p.top().svg {
		if p.atom == atom.P || p.atom == atom.Br {
			p.leaveSVG()
		} else if i := p.find(func(e *element) bool { return e.svg && named(e) }, func(e *element) bool { return !e.svg }); i != notOpen {
			p.closeFrom(i)
			return
		}
	}
	switch t := traitsOf[p.atom]; {
	case p.atom == atom.Template:
		p.closeFrom(p.find(is(atom.Template), with(0)))
	case p.atom == atom.P:
		p.closeFrom(p.find(is(atom.P), endsButtonScope))
	case p.atom == atom.Li:
		p.closeFrom(p.find(is(atom.Li), endsListScope))
	case p.atom == atom.Form:
		p.form = form{}
		p.closeAlone(p.find(is(atom.Form), endsScope))
	case t&heading != 0:
		p.closeFrom(p.find(with(heading), endsScope))
	case t&tablePart != 0 || p.atom == atom.Table:
		p.closeFrom(p.find(is(p.atom), endsTableScope))
	case t&formatting != 0:
		p.closeFormatting()
	case t&special != 0:
		p.closeFrom(p.find(is(p.atom), endsScope))
	default:
		p.closeFrom(p.find(named, with(special)))
	}
}
