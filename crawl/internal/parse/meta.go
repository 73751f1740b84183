package parse

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
)

// maxDirectives is far more different directives than exist. Rules compare them in pairs.
const maxDirectives = 200

// robotNames are the names of the meta tags that hold indexing directives.
var robotNames = []string{"robots", "googlebot", "googlebot-news", "bingbot", "yandex"}

func (p *parser) readMeta() {
	switch name := strings.ToLower(strings.TrimSpace(p.attr("name"))); {
	case name == "description":
		p.page.Descriptions = append(p.page.Descriptions, p.metaText(p.attr("content"), p.line()))
	case slices.Contains(robotNames, name):
		p.readDirectives(name, p.attr("content"), p.line())
	case strings.EqualFold(p.attr("http-equiv"), "refresh"):
		p.readRefresh(p.attr("content"), p.line())
	}
}

func (p *parser) metaText(text string, line int) fact.Text {
	return fact.Text{Value: collapse(text, maxMetaBytes), Line: line, InHead: p.section != inBody}
}

var (
	linkValue = regexp.MustCompile(`<([^>]*)>((?:[^,"]|"[^"]*")*)`)
	linkParam = regexp.MustCompile(`(?i);\s*(rel|hreflang)\s*=\s*(?:"([^"]*)"|([^\s;]*))`)
)

func (p *parser) readHeader(header http.Header) {
	for _, value := range header.Values("X-Robots-Tag") {
		p.readDirectives("robots", value, 0)
	}
	if value := header.Get("Refresh"); value != "" {
		p.readRefresh(value, 0)
	}
	for _, link := range linkValue.FindAllStringSubmatch(strings.Join(header.Values("Link"), ","), -1) {
		params := map[string]string{}
		for _, param := range linkParam.FindAllStringSubmatch(link[2], -1) {
			params[strings.ToLower(param[1])] = collapse(strings.ToLower(param[2]+param[3]), maxLinkTextBytes)
		}
		switch href, rels := strings.TrimSpace(link[1]), strings.Fields(params["rel"]); {
		case slices.Contains(rels, "canonical"):
			p.page.Canonicals = append(p.page.Canonicals, fact.Canonical{Href: href})
		case slices.Contains(rels, "alternate") && params["hreflang"] != "":
			p.page.Links = append(p.page.Links, fact.Link{URL: href, Kind: fact.KindHreflang, Rel: "alternate", Text: params["hreflang"]})
		}
	}
}

var (
	// A date may hold spaces, colons and, after its weekday, a comma.
	directive = regexp.MustCompile(`(?i)(unavailable_after)\s*:\s*((?:[a-z]+,)?[^,]*)|([^\s,;:]+)(?:\s*(:)\s*)?`)
	// takesValue tells a directive's colon from that of a bot's name.
	takesValue = regexp.MustCompile(`^(max-|ai-)`)
)

// readDirectives splits a robots meta tag or, on line 0, an X-Robots-Tag
// header, in which "name:" addresses what follows to one bot.
func (p *parser) readDirectives(bot, content string, line int) {
	var directives []fact.Directive
	awaitsValue := false
	for _, m := range directive.FindAllStringSubmatch(collapse(content, maxMetaBytes), -1) {
		name, colon := strings.ToLower(m[1]+m[3]), m[4] != ""
		switch {
		case awaitsValue:
			directives[len(directives)-1].Value, awaitsValue = name, false
		case colon && line == 0 && !takesValue.MatchString(name):
			bot = name
		default:
			directives = append(directives, fact.Directive{Bot: bot, Name: name, Value: strings.TrimSpace(m[2]), Line: line})
			awaitsValue = colon
		}
	}
	for _, d := range directives {
		repeats := func(other fact.Directive) bool {
			return other.Bot == d.Bot && other.Name == d.Name && other.Value == d.Value
		}
		if len(p.page.Directives) < maxDirectives && !slices.ContainsFunc(p.page.Directives, repeats) {
			p.page.Directives = append(p.page.Directives, d)
		}
	}
}

var refresh = regexp.MustCompile(`(?is)^\s*(\d+|\.)[\d.]*[\s;,]+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))`)

func (p *parser) readRefresh(content string, line int) {
	if m := refresh.FindStringSubmatch(content); m != nil && p.page.Refresh == nil {
		seconds, _ := strconv.Atoi(m[1]) // ".5" is zero
		if href := strings.TrimSpace(m[2] + m[3] + m[4]); href != "" {
			p.page.Refresh = &fact.Refresh{URL: href, Seconds: seconds, Line: line}
		}
	}
}

// A form is the open form element.
type form struct {
	gets   bool
	action string
}

func (p *parser) openForm() {
	method := p.attr("method")
	p.form = form{gets: method == "" || strings.EqualFold(method, "get"), action: p.attr("action")}
}

var searchFields = []string{"q", "s", "query", "search", "keyword", "keywords"}

func (p *parser) readInput() {
	name, kind := p.attr("name"), strings.ToLower(p.attr("type"))
	searches := kind == "search" || (kind == "" || kind == "text") && slices.Contains(searchFields, name)
	if p.form.gets && name != "" && searches {
		p.page.SearchForms = append(p.page.SearchForms, fact.SearchForm{Action: p.form.action, Field: name})
	}
}
