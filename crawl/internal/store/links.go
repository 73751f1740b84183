package store

import (
	"encoding/binary"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

// The bits of link.flags.
const (
	LinkSameSite  = 1 << iota // stays on the site of the page that holds it
	LinkNavigates             // see [fact.Kind.Navigates]
	LinkNofollow
	LinkOwn // says something of its own page: a fragment of it, or its canonical
)

const linkColumns = 9

// insertLinks[n] inserts n+1 links. OR FAIL spares SQLite a journal for the statement.
var insertLinks = func() (statements [8]string) {
	row := "(?" + strings.Repeat(", ?", linkColumns-1) + ")"
	for n := range statements {
		statements[n] = "INSERT OR FAIL INTO link VALUES " + row + strings.Repeat(", "+row, n)
	}
	return statements
}()

// saveLinks cuts a page's links into blocks where the layout does. Those that
// differ from page to page by nature go apart, or no two menus would be equal.
func (w *Writer) saveLinks(id int64, level int, p *fact.Page) {
	var run, own []*fact.Link
	seq := 0
	save := func(links []*fact.Link, region string, flags int) {
		line := links[0].Line
		w.Exec(`INSERT INTO page_block VALUES (?, ?, ?, ?)`, id, seq, w.block(p.URL, level, links, region, flags), line)
		seq++
	}
	for i := range p.Links {
		switch l := &p.Links[i]; {
		case l.URL == p.URL && l.Fragment != "", l.Kind == fact.KindCanonical, l.Kind == fact.KindHreflang:
			own = append(own, l)
		case len(run) > 0 && l.Run != run[0].Run:
			save(run, run[0].Region, 0)
			run = append(run[:0], l)
		default:
			run = append(run, l)
		}
	}
	if len(run) > 0 {
		save(run, run[0].Region, 0)
	}
	if len(own) > 0 {
		save(own, "", LinkOwn)
	}
}

// block returns the id of a block of links, storing it if it is new.
func (w *Writer) block(pageURL string, level int, links []*fact.Link, region string, flags int) int64 {
	key := blockHash(scope.Host(pageURL), region, flags, links)
	id, ok := w.blocks.get(key)
	if ok {
		return id
	}
	if id = Value[int64](w.Conn, `SELECT id FROM block WHERE hash = ?`, int64(key)); id != 0 {
		w.blocks.put(key, id) // only blocks that repeat are worth the memory
		return id
	}
	id = w.Exec(`INSERT INTO block (hash, region) VALUES (?, ?)`, int64(key), region)
	values := make([]any, 0, linkColumns*min(len(links), len(insertLinks)))
	for seq, l := range links {
		d := scope.Discovery{URL: l.URL, Route: scope.AssetLink, Level: level + 1}
		if l.Kind.LeadsToPage() {
			d.Route = scope.PageLink
		}
		sameSite := scope.SameSite(pageURL, l.URL)
		values = append(values, id<<24+int64(seq), id, w.sight(d, sameSite && l.Kind.Navigates()),
			string(l.Kind), OrNull(l.Fragment), OrNull(l.Text), OrNull(l.Rel), l.Line-links[0].Line,
			flags|bit(sameSite, LinkSameSite)|bit(l.Kind.Navigates(), LinkNavigates)|bit(l.Nofollow(), LinkNofollow))
		if len(values) == cap(values) || seq == len(links)-1 {
			w.Exec(insertLinks[len(values)/linkColumns-1], values...)
			values = values[:0]
		}
	}
	return id
}

func bit(set bool, value int) int {
	if set {
		return value
	}
	return 0
}

// blockHash includes the page's host, on which LinkSameSite depends.
func blockHash(host, region string, flags int, links []*fact.Link) uint64 {
	var h xxhash.Digest
	h.Reset()
	var scratch [binary.MaxVarintLen64]byte
	add := func(number int, texts ...string) {
		_, _ = h.Write(binary.AppendVarint(scratch[:0], int64(number))) // a digest never fails
		for _, text := range texts {
			_, _ = h.WriteString(text)
			_, _ = h.WriteString("\x00")
		}
	}
	add(flags, host, region)
	for _, l := range links {
		add(l.Line-links[0].Line, l.URL, l.Fragment, string(l.Kind), l.Text, l.Rel)
	}
	return h.Sum64()
}
