package fact

import (
	"slices"
	"strings"
)

// Title returns the title that browsers show: the first.
func (p *Page) Title() Text {
	if len(p.Titles) == 0 {
		return Text{}
	}
	return p.Titles[0]
}

// Description returns the first meta description that is not blank.
func (p *Page) Description() Text {
	for _, d := range p.Descriptions {
		if d.Value != "" {
			return d
		}
	}
	return Text{}
}

// H1 returns the text of the first h1 that has any.
func (p *Page) H1() string {
	for _, h := range p.Headings {
		if h.Level == 1 && h.Text != "" {
			return h.Text
		}
	}
	return ""
}

// Counts reports whether a search engine takes the declaration into account.
func (c Canonical) Counts() bool { return c.URL != "" && !c.InBody && c.Qualifier == "" }

// Canonical returns the page's canonical. There is none when no declaration
// counts, or when those that count disagree.
func (p *Page) Canonical() (Canonical, bool) {
	if first, rival := p.RivalCanonicals(); first.URL != "" && rival.URL == "" {
		return first, true
	}
	return Canonical{}, false
}

// RivalCanonicals returns the first declaration that counts and the first that
// disagrees with it. Each is zero if there is none.
func (p *Page) RivalCanonicals() (first, rival Canonical) {
	for _, c := range p.Canonicals {
		switch {
		case !c.Counts():
		case first.URL == "":
			first = c
		case c.URL != first.URL:
			return first, c
		}
	}
	return first, Canonical{}
}

// String returns the directive as it would be written.
func (d Directive) String() string {
	if d.Value == "" {
		return d.Name
	}
	return d.Name + ":" + d.Value
}

// Source says where the directive was found.
func (d Directive) Source() string {
	if d.Line == 0 {
		return "the X-Robots-Tag header"
	}
	return "the " + d.Bot + " meta tag"
}

// Applies reports whether the directive addresses Googlebot, the bot that pages
// are audited for.
func (d Directive) Applies() bool { return d.Bot == "robots" || d.Bot == "googlebot" }

// Directive returns the first directive for Googlebot that is one of tokens,
// which are written in lower case, as in "max-snippet:0".
func (p *Page) Directive(tokens ...string) (Directive, bool) {
	for _, d := range p.Directives {
		if d.Applies() && slices.Contains(tokens, strings.ToLower(d.String())) {
			return d, true
		}
	}
	return Directive{}, false
}

// Noindex returns the directive that keeps the page out of the index.
func (p *Page) Noindex() (Directive, bool) { return p.Directive("noindex", "none") }

// NotIndexable returns why a search engine would not index the page under its
// own URL, or "" when it would. The values are stored.
func (p *Page) NotIndexable() string {
	_, noindex := p.Noindex()
	canonical, declared := p.Canonical()
	switch {
	case p.Status != 200:
		return "status"
	case p.GoogleBlocked:
		return "robots"
	case noindex:
		return "noindex"
	case p.Refresh != nil && p.Refresh.Seconds == 0: // read as a permanent redirect
		return "refresh"
	case declared && canonical.URL != p.URL:
		return "canonical"
	}
	return ""
}

// Nofollow reports whether the link's rel tells search engines not to credit it.
func (l *Link) Nofollow() bool {
	for token := range strings.FieldsSeq(strings.ReplaceAll(l.Rel, ",", " ")) {
		if token == "nofollow" || token == "sponsored" || token == "ugc" {
			return true
		}
	}
	return false
}
