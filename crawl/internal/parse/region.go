package parse

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// enterRegion notes which part of the page's layout the block element e begins.
func (p *parser) enterRegion(e *element) {
	switch landmark := p.landmark(); {
	case landmark == "main":
		// Whatever wraps the content was no menu, whatever its class said.
		e.content, e.region, e.opensRun = true, "", true
	case landmark == "" && e.region == "" && (e.atom == atom.Div || e.atom == atom.Ul):
		e.region = p.regionByName()
		e.opensRun = e.region != ""
	case landmark == "", e.chrome:
	case e.content && (landmark == "header" || landmark == "footer"): // an article's own
	default:
		e.chrome, e.region, e.opensRun = true, landmark, true
	}
	if e.opensRun {
		p.run++
	}
}

// landmark names the current tag's landmark, by element or by ARIA role.
func (p *parser) landmark() string {
	role, _ := p.raw("role")
	switch {
	case p.atom == atom.Main, p.atom == atom.Article, string(role) == "main":
		return "main"
	case p.atom == atom.Nav, string(role) == "navigation":
		return "nav"
	case p.atom == atom.Header, string(role) == "banner":
		return "header"
	case p.atom == atom.Footer, string(role) == "contentinfo":
		return "footer"
	case p.atom == atom.Aside, string(role) == "complementary":
		return "aside"
	}
	return ""
}

// regionByName guesses a region from the id or first class, for layouts without
// landmarks. A guess only groups links; it never takes text from the content.
func (p *parser) regionByName() string {
	for _, attr := range [...]string{"id", "class"} {
		value, _ := p.raw(attr)
		name, _, _ := bytes.Cut(value, []byte(" "))
		switch string(bytes.TrimPrefix(name, []byte("site-"))) {
		case "nav", "navbar", "navigation", "menu", "mainmenu", "main-menu", "topnav":
			return "nav"
		case "header", "masthead":
			return "header"
		case "footer":
			return "footer"
		case "sidebar":
			return "aside"
		}
	}
	return ""
}
