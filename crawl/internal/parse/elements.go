package parse

import "golang.org/x/net/html/atom"

// traits says how the HTML parsing algorithm and the audit treat an element.
type traits uint16

const (
	void       traits = 1 << iota // has no content or end tag
	rawContent                    // holds text, never tags
	metadata                      // may stand in the head
	special                       // stops the search of a stray end tag
	scopeEdge                     // hides the elements above it from end tags
	closesP
	formatting // its end tag leaves the blocks inside it open
	leavesSVG  // ends any SVG or MathML around it
	heading
	tablePart
	breaksText // starts a new block of text
)

var traitsOf = func() map[atom.Atom]traits {
	m := map[atom.Atom]traits{}
	give := func(t traits, atoms ...atom.Atom) {
		for _, a := range atoms {
			m[a] |= t
		}
	}
	give(void, atom.Area, atom.Base, atom.Basefont, atom.Bgsound, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Hr,
		atom.Image, atom.Img, atom.Input, atom.Keygen, atom.Link, atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr)
	give(rawContent, atom.Iframe, atom.Noembed, atom.Noframes, atom.Noscript, atom.Script, atom.Style, atom.Textarea,
		atom.Title, atom.Xmp)
	give(metadata, atom.Base, atom.Basefont, atom.Bgsound, atom.Link, atom.Meta, atom.Noframes, atom.Noscript, atom.Script,
		atom.Style, atom.Template, atom.Title)
	give(special|closesP|breaksText, atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Center, atom.Dd,
		atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure,
		atom.Footer, atom.Form, atom.Header, atom.Hgroup, atom.Hr, atom.Li, atom.Listing, atom.Main, atom.Menu, atom.Nav,
		atom.Ol, atom.P, atom.Plaintext, atom.Pre, atom.Search, atom.Section, atom.Summary, atom.Table, atom.Ul, atom.Xmp)
	give(special|closesP|breaksText|heading|leavesSVG, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6)
	give(special|tablePart|breaksText, atom.Caption, atom.Colgroup, atom.Tbody, atom.Td, atom.Tfoot, atom.Th, atom.Thead, atom.Tr)
	give(special|scopeEdge, atom.Applet, atom.Caption, atom.Marquee, atom.Object, atom.Select, atom.Table, atom.Td,
		atom.Template, atom.Th)
	give(special, atom.Button)
	give(breaksText, atom.Option)
	give(formatting, atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small,
		atom.Strike, atom.Strong, atom.Tt, atom.U)
	give(leavesSVG, atom.B, atom.Big, atom.Blockquote, atom.Body, atom.Br, atom.Center, atom.Code, atom.Dd, atom.Div, atom.Dl,
		atom.Dt, atom.Em, atom.Embed, atom.Head, atom.Hr, atom.I, atom.Img, atom.Li, atom.Listing, atom.Menu, atom.Meta,
		atom.Nobr, atom.Ol, atom.P, atom.Pre, atom.Ruby, atom.S, atom.Small, atom.Span, atom.Strike, atom.Strong, atom.Sub,
		atom.Sup, atom.Table, atom.Tt, atom.U, atom.Ul, atom.Var)
	return m
}()
