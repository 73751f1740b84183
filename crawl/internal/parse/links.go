package parse

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/html/atom"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

// noteReferences records the URLs that the current tag names. They stay as
// written until the end, because a later base element applies to them too.
func (p *parser) noteReferences(e *element) {
	switch e.atom {
	case atom.A:
		p.openAnchor(e)
	case atom.Area:
		if p.has("href") {
			p.addLink(fact.KindArea, p.attr("href")).Text = collapse(p.attr("alt"), maxLinkTextBytes)
		}
	case atom.Base:
		if href := p.attr("href"); p.baseHref == nil && p.has("href") {
			p.baseHref = &href
		}
	case atom.Link:
		p.readLinkElement()
	case atom.Img, atom.Image:
		p.readImage(e)
	case atom.Source:
		p.addSource("source", "src")
		p.addSrcset("source")
	case atom.Video:
		p.addSource("video", "src")
		p.addSource("img", "poster")
	case atom.Object:
		p.addSource("object", "data")
	case atom.Script, atom.Iframe, atom.Frame, atom.Audio, atom.Embed, atom.Track:
		p.addSource(fact.Kind(e.atom.String()), "src")
	}
}

func (p *parser) addLink(kind fact.Kind, href string) *fact.Link {
	link := fact.Link{URL: href, Kind: kind, Rel: p.rel(), Line: p.line(), Region: p.top().region, Run: p.run}
	if p.section != inBody {
		link.Region, link.Run = "head", -1
	}
	p.page.Links = append(p.page.Links, link)
	return &p.page.Links[len(p.page.Links)-1]
}

func (p *parser) rel() string {
	if !p.has("rel") {
		return ""
	}
	return strings.ToLower(collapse(p.attr("rel"), maxLinkTextBytes))
}

func (p *parser) addSource(kind fact.Kind, attr string) {
	if href := p.attr(attr); strings.TrimSpace(href) != "" {
		p.addLink(kind, href)
	}
}

// addSrcset adds each candidate. A comma ends one only after a space or at the
// end of its URL, so URLs may hold commas.
func (p *parser) addSrcset(kind fact.Kind) {
	rest := p.attr("srcset")
	for {
		if rest = strings.TrimLeft(rest, ", \t\n\f\r"); rest == "" {
			return
		}
		href := rest
		if end := strings.IndexAny(rest, " \t\n\f\r"); end >= 0 {
			href = rest[:end]
		}
		if rest = rest[len(href):]; !strings.HasSuffix(href, ",") {
			_, rest, _ = strings.Cut(rest, ",")
		}
		p.addLink(kind, strings.TrimRight(href, ","))
	}
}

func (p *parser) openAnchor(e *element) {
	name := "href"
	if e.svg && !p.has(name) {
		name = "xlink:href"
	}
	if p.has(name) {
		p.collect(e, len(p.page.Links))
		p.addLink(fact.KindAnchor, p.attr(name)).Text = collapse(p.attr("aria-label"), maxLinkTextBytes)
	}
}

func (p *parser) readImage(e *element) {
	p.page.Images++
	if i := p.find(is(atom.A), endsScope); i != notOpen && p.stack[i].collects {
		if link := &p.page.Links[p.stack[i].index]; link.Text == "" {
			link.Text = collapse(p.attr("alt"), maxLinkTextBytes)
		}
	}
	p.addSource("img", "src")
	p.addSrcset("img")
	if src, _ := p.raw("src"); !e.chrome {
		lazy, _ := p.raw("data-src")
		p.page.Blocks = append(p.page.Blocks, fact.TextBlock{Hash: xxhash.Sum64(src) ^ xxhash.Sum64(lazy)})
	}
}

// readLinkElement leaves out relations that name no resource, such as preconnect.
func (p *parser) readLinkElement() {
	for rel := range strings.FieldsSeq(p.rel()) {
		switch rel {
		case "canonical":
			p.readCanonical()
		case "alternate":
			if lang := p.attr("hreflang"); lang != "" && p.has("href") {
				p.addLink(fact.KindHreflang, p.attr("href")).Text = collapse(lang, maxLinkTextBytes)
			}
		case "next", "prev", "stylesheet", "icon", "preload", "manifest":
			p.addSource(fact.Kind(rel), "href")
		}
	}
}

func (p *parser) readCanonical() {
	c := fact.Canonical{Href: strings.TrimSpace(p.attr("href")), Line: p.line(), InBody: p.section == inBody}
	for _, name := range [...]string{"hreflang", "lang", "media", "type"} {
		if p.has(name) {
			c.Qualifier = name
			break
		}
	}
	p.page.Canonicals = append(p.page.Canonicals, c)
}

// resolveReferences makes every recorded URL absolute and drops those that are
// not http(s). Headers, which have line 0, know nothing of the base element.
func (p *parser) resolveReferences() {
	page := p.page
	own := scope.NewBase(page.URL)
	base := own
	if p.baseHref != nil {
		if url, _, err := own.Resolve(*p.baseHref); err == nil {
			base = scope.NewBase(url)
		}
	}
	resolve := func(href string, line int) (url, fragment string) {
		b := base
		if line == 0 {
			b = own
		}
		url, fragment, _ = b.Resolve(href)
		return url, fragment
	}

	for i := range page.Links {
		l := &page.Links[i]
		l.URL, l.Fragment = resolve(l.URL, l.Line)
	}
	for i := range page.Canonicals {
		if c := &page.Canonicals[i]; c.Href != "" && !lacksScheme(c.Href, page.URL) {
			c.URL, c.Fragment = resolve(c.Href, c.Line)
			page.Links = append(page.Links, fact.Link{URL: c.URL, Kind: fact.KindCanonical, Rel: "canonical", Line: c.Line})
		}
	}
	if r := page.Refresh; r != nil {
		if r.URL, _ = resolve(r.URL, r.Line); r.URL == "" || r.URL == page.URL {
			page.Refresh = nil
		} else {
			page.Links = append(page.Links, fact.Link{URL: r.URL, Kind: fact.KindRefresh, Line: r.Line})
		}
	}
	for i := range page.SearchForms {
		f := &page.SearchForms[i]
		action := page.URL // an empty action ignores the base element
		if f.Action != "" {
			action, _ = resolve(f.Action, 1)
		}
		f.Action, _, _ = strings.Cut(action, "?")
	}
	page.Links = slices.DeleteFunc(page.Links, func(l fact.Link) bool { return l.URL == "" })
}

var bareHost = regexp.MustCompile(`(?i)^(www\.[a-z0-9-]+\.[a-z.]+|([a-z0-9-]+\.)+(com|org|net|io|dev|co\.uk|de|fr))(:\d+)?/`)

// lacksScheme reports whether href starts with a host name, which a browser
// would take for a folder.
func lacksScheme(href, pageURL string) bool {
	href += "/"
	return strings.HasPrefix(href, scope.Host(pageURL)+"/") || !strings.Contains(href, "://") && bareHost.MatchString(href)
}
