package parse

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
)

func parse(src string, header ...string) *fact.Page {
	h := http.Header{}
	for pair := range slices.Chunk(header, 2) {
		h.Add(pair[0], pair[1])
	}
	return Page(pageURL, h, []byte(src))
}

func TestLinks(t *testing.T) {
	for src, want := range map[string][]string{
		`<a href="start?x=1">a</a><base href="/v2/index.html"><base href="/no/"><a href="#s">c</a>`: {
			`1 a /v2/start?x=1 "a"`, `1 a /v2/index.html#s "c"`},
		"<p>\r\n<a\nhref=/a> one\n<b>two</b></a>\n<a href=/b><img src=/i.png alt=Logo></a>": {
			`2 a /a "one two"`, `5 a /b "Logo"`, `5 img /i.png ""`},
		"<p>\r\r<a href=/a aria-label=Close></a>": {`3 a /a "Close"`},
		`<picture><source srcset="/a,1.avif 1x,/b.avif, /c.avif 2x"></picture><img src="">`: {
			`1 source /a,1.avif ""`, `1 source /b.avif ""`, `1 source /c.avif ""`},
		`<link rel=preconnect href=/x><link rel=Stylesheet href=/s.css><a href="mailto:a@b.c">m</a>`:      {`1 stylesheet /s.css ""`},
		`<template><a href=/no></a></template><template shadowrootmode=open><a href=/yes></a></template>`: {`1 a /yes ""`},
		`<meta http-equiv=refresh content="0; URL='/next'">`:                                              {`1 refresh /next ""`},
		strings.Repeat("<div>", 5000) + `<a href=/deep>x</a>`:                                             {`1 a /deep "x"`},
	} {
		var got []string
		for _, l := range parse(src).Links {
			target := strings.TrimSuffix(strings.TrimPrefix(l.URL, "https://example.com")+"#"+l.Fragment, "#")
			got = append(got, fmt.Sprintf("%d %s %s %q", l.Line, l.Kind, target, l.Text))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%.80s\n got %q\nwant %q", src, got, want)
		}
	}
}

func TestCharsets(t *testing.T) {
	for _, c := range []struct{ contentType, src, want string }{
		{"text/html; charset=windows-1251", "\xef\xbb\xbf<head><title>Café</title>", "Café"},
		{"text/html", "<meta charset=windows-1251><title>\xc4\xee\xec</title>", "Дом"},
		{"text/html; charset=utf-8", "<meta charset=windows-1251><title>\xc4</title>", "\ufffd"},
		{"text/html", "<title>" + strings.Repeat(" ", 2000) + "Café</title>", "Café"},
		{"text/html", "<title>Caf\xe9</title>", "Café"},
		{"text/html", "\xff\xfe<\x00t\x00i\x00t\x00l\x00e\x00>\x00\xe9\x00", "é"},
		{"application/xhtml+xml", `<script src="a.js"/><title>XHTML</title>`, "XHTML"},
	} {
		if got := parse(c.src, "Content-Type", c.contentType).Title(); got.Value != c.want || !got.InHead {
			t.Errorf("%s %.40q: title %+v, want %q in the head", c.contentType, c.src, got, c.want)
		}
	}
}

func TestDirectives(t *testing.T) {
	p := parse(`<meta name=ROBOTS content="NoIndex nofollow,max-snippet: 0">`,
		"X-Robots-Tag", "unavailable_after: Friday, 25-Jun-10 15:00:00 GMT, noarchive",
		"X-Robots-Tag", "otherbot: noindex, max-image-preview:none")
	want := []fact.Directive{
		{Bot: "robots", Name: "unavailable_after", Value: "Friday, 25-Jun-10 15:00:00 GMT"},
		{Bot: "robots", Name: "noarchive"},
		{Bot: "otherbot", Name: "noindex"},
		{Bot: "otherbot", Name: "max-image-preview", Value: "none"},
		{Bot: "robots", Name: "noindex", Line: 1},
		{Bot: "robots", Name: "nofollow", Line: 1},
		{Bot: "robots", Name: "max-snippet", Value: "0", Line: 1},
	}
	if !reflect.DeepEqual(p.Directives, want) {
		t.Errorf("got %+v\nwant %+v", p.Directives, want)
	}
}

func TestRepeatedDirectivesCountOnce(t *testing.T) {
	p := parse(strings.Repeat("<meta name=robots content=index>\n", 5000) + "<meta name=robots content=noindex>")
	if _, noindex := p.Noindex(); len(p.Directives) != 2 || !noindex {
		t.Errorf("%d directives, noindex %v", len(p.Directives), noindex)
	}
}

func TestContentLeavesOutTheLayout(t *testing.T) {
	p := parse(`<header>Site <a href=/h>name</a></header><div role=navigation><a href=/n>menu</a></div>
		<article><header>One two</header><p>three <a href=/c>four</a> — 日本語だ</article>
		<div class="footer wide"><a href=/f>five</a></div><script>no words</script>`)
	var words []int
	for _, b := range p.Blocks {
		words = append(words, b.Words)
	}
	if want := []int{2, 4, 1}; !slices.Equal(words, want) {
		t.Errorf("words by block = %v, want %v", words, want)
	}
	var regions []string
	for _, l := range p.Links {
		regions = append(regions, l.Region)
	}
	if want := []string{"header", "nav", "", "footer"}; !slices.Equal(regions, want) {
		t.Errorf("regions = %q, want %q", regions, want)
	}
}

func TestAppShell(t *testing.T) {
	for src, want := range map[string]bool{
		`<div id=root></div><script src=/app.js></script>`:                                    true,
		`<app-root>Loading...</app-root><script src=/app.js></script>`:                        true,
		`<div id=root><h1>Rendered on the server, briefly</h1></div><script src=/a></script>`: false,
		`<div id=root></div><p>A short static page`:                                           false,
	} {
		if got := parse(src).AppShell; got != want {
			t.Errorf("%s: AppShell = %v, want %v", src, got, want)
		}
	}
}

func FuzzPage(f *testing.F) {
	for _, piece := range soup {
		f.Add(piece + piece)
	}
	f.Fuzz(func(t *testing.T, src string) {
		for _, l := range parse(src, "Link", src, "X-Robots-Tag", src).Links {
			if !strings.HasPrefix(l.URL, "http") {
				t.Errorf("link %q is not absolute", l.URL)
			}
		}
	})
}

func BenchmarkPage(b *testing.B) {
	const card = `<div class="card shadow-sm" data-track="teaser"><h2 class="heading">Brewing green tea</h2>
<p class="text-body">Let the water cool for a while, <em>then steep the leaves</em> for two minutes and no longer.</p>
<a class="card-link" href="/guides/green-tea"><svg viewBox="0 0 24 24"><path d="M1 4l8 8"/></svg><span>Read the guide</span></a></div>`
	src := []byte("<!DOCTYPE html><title>Guides</title>" + strings.Repeat(card, 100))
	b.SetBytes(int64(len(src)))
	b.ReportAllocs()
	for b.Loop() {
		Page(pageURL, http.Header{}, src)
	}
}
