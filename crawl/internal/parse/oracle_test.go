package parse

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

const pageURL = "https://example.com/dir/page"

// A digest lists what both parsers must agree on. It is sorted and has no
// repeats, because a tree moves content out of tables and clones open links.
type digest []string

func (d *digest) add(format string, args ...any) { *d = append(*d, fmt.Sprintf(format, args...)) }

func (d digest) sorted() digest { return slices.Compact(slices.Sorted(slices.Values(d))) }

func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }

func digestOfPage(p *fact.Page) digest {
	var d digest
	for _, l := range p.Links {
		if l.Kind == fact.KindAnchor {
			d.add("link %s#%s", l.URL, l.Fragment)
		}
	}
	for _, title := range p.Titles {
		d.add("title %q head=%v", squeeze(title.Value), title.InHead)
	}
	for _, desc := range p.Descriptions {
		d.add("description %q head=%v", squeeze(desc.Value), desc.InHead)
	}
	for _, c := range p.Canonicals {
		d.add("canonical %q head=%v", c.Href, !c.InBody)
	}
	for _, h := range p.Headings {
		d.add("h%d %.100q", h.Level, squeeze(h.Text))
	}
	return d.sorted()
}

func digestOfTree(doc *goquery.Document) digest {
	inHTML := func(_ int, s *goquery.Selection) bool { return s.Nodes[0].Namespace == "" }
	doc.Find("template").FilterFunction(inHTML).Remove()
	doc.Find("script, style, noscript, iframe, textarea, noembed, noframes, xmp").FilterFunction(inHTML).Remove()
	doc.Find("script, style").Find("*").AddBack().Contents().FilterFunction(func(_ int, s *goquery.Selection) bool {
		return s.Nodes[0].Type == html.TextNode
	}).Remove()
	inHead := func(s *goquery.Selection) bool { return s.Closest("head").Length() > 0 }

	base := scope.NewBase(pageURL)
	if href, ok := doc.Find("base[href]").FilterFunction(inHTML).Attr("href"); ok {
		if url, _, err := base.Resolve(href); err == nil {
			base = scope.NewBase(url)
		}
	}
	var d digest
	for _, a := range doc.Find("a[href]").EachIter() {
		if url, fragment, err := base.Resolve(a.AttrOr("href", "")); err == nil {
			d.add("link %s#%s", url, fragment)
		}
	}
	for _, title := range doc.Find("title").FilterFunction(inHTML).EachIter() {
		d.add("title %q head=%v", squeeze(title.Text()), inHead(title))
		title.Remove()
	}
	for _, meta := range doc.Find(`meta[name="description" i]`).EachIter() {
		d.add("description %q head=%v", squeeze(meta.AttrOr("content", "")), inHead(meta))
	}
	for _, link := range doc.Find(`link[rel~="canonical" i]`).FilterFunction(inHTML).EachIter() {
		d.add("canonical %q head=%v", strings.TrimSpace(link.AttrOr("href", "")), inHead(link))
	}
	for _, h := range doc.Find("h1, h2, h3, h4, h5, h6").EachIter() {
		d.add("%s %.100q", goquery.NodeName(h), squeeze(h.Text()))
	}
	return d.sorted()
}

// disagreement returns what only one of the two parsers saw, or "".
func disagreement(src []byte) string {
	doc, err := goquery.NewDocumentFromReader(bytes.NewReader(toUTF8(src, "")))
	if err != nil {
		return "goquery: " + err.Error()
	}
	ours, theirs := digestOfPage(Page(pageURL, http.Header{}, src)), digestOfTree(doc)
	if slices.Equal(ours, theirs) {
		return ""
	}
	only := func(a, b digest) digest {
		return slices.DeleteFunc(slices.Clone(a), func(s string) bool { return slices.Contains(b, s) })
	}
	return fmt.Sprintf("only ours: %s\nonly goquery's: %s", only(ours, theirs), only(theirs, ours))
}

var soup = strings.Split(`<html>|<head>|</head>|<body>|</body>|</html>|<!doctype html>| |`+"\n"+`|w@|w@|&amp;|&#32;|a < b|`+
	`<title>t@ &lt;</title>|<TITLE>t@</TITLE >|<meta name=description content="d@">|<meta NAME='Description' content=d@/>|`+
	`<link rel=canonical href=/c@>|<base href=/b@/>|<style>a<b</style>|<script>"<a href=/no>"</script>|`+
	`<script><!--<script></script><a href=/no>--></script>|<script><!-- </script>|<noscript><img src=x><a href=/no></a></noscript>|`+
	`<template><a href=/no><h1>no</h1></template>|<textarea><a href=/no></textarea>|<iframe><h1>no</h1></iframe>|`+
	`<!-- <a href=/no> -->|<!-->|<!-- x --!>|<?php x ?>|</>|<![CDATA[ x ]]>|`+
	`<a href=/l@>|<a href="l@?a=1&copy=2&amp;b=&lt;">|<A HREF = 'l@#f' href=/no>|<a/href=/l@>|<a title=">" href=l@>|</a>|`+
	`<h1>|<h2>|</h1>|</h2>|</h3>|<div>|</div>|<p>|</p>|<ul><li>|<li>|</li>|</ul>|<dl><dt>|<dd>|</dl>|<section>|</section>|`+
	`<span>|</span>|<x-y>|</x-y>|<b>w@</b>|</b>|<br>|</br>|<img src=i>|<hr>|<button>|</button>|`+
	`<table><tr><td>w@<td><h2>w@<tr><td><a href=/l@></table>|<td>|</td>|</table>|`+
	`<svg><title>s@</title><a href=/l@>s</a><path/></svg>|<svg><g>|</svg>|<svg/>|<svg><foreignObject><title>t@</title></foreignObject></svg>`, "|")

func TestAgreesWithGoqueryOnTagSoup(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	failures := 0
	for range 20_000 {
		var src strings.Builder
		for i := range 1 + rng.IntN(14) {
			src.WriteString(strings.ReplaceAll(soup[rng.IntN(len(soup))], "@", fmt.Sprint(i)))
		}
		if diff := disagreement([]byte(src.String())); diff != "" {
			t.Errorf("%s\n%s", src.String(), diff)
			if failures++; failures == 8 {
				return
			}
		}
	}
}

// SITESONDE_TEST_SITES names a folder of real sites, such as Debian's
// documentation packages unpacked.
func TestAgreesWithGoqueryOnRealSites(t *testing.T) {
	root := os.Getenv("SITESONDE_TEST_SITES")
	if root == "" {
		t.Skip("SITESONDE_TEST_SITES names no folder of real sites")
	}
	pages := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".html" {
			return err
		}
		src, err := os.ReadFile(path)
		if diff := disagreement(src); diff != "" {
			t.Errorf("%s\n%.600s", path, diff)
		}
		pages++
		return err
	})
	if err != nil || pages == 0 {
		t.Fatalf("read %d pages: %v", pages, err)
	}
	t.Logf("compared %d pages", pages)
}
