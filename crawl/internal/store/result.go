package store

import (
	"encoding/binary"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

// Save records the final result of a job.
func (w *Writer) Save(job fact.Job, r *fact.Result, googleBlocked bool) {
	var redirectID int64
	if r.RedirectTo != "" {
		redirectID = w.sight(scope.Discovery{URL: r.RedirectTo, Route: scope.Redirect, Level: job.Level, Hops: job.Hops + 1}, false)
	}
	k, state := w.mustLookup(r.URL), done
	if r.Failure == fact.Throttled {
		state = held
	}
	w.move(k, standing{state: state})
	w.Exec(`UPDATE url SET state = ?, status = ?, content_type = ?, response_ms = ?, redirect_id = ?, sets_fragment = ?,
		sets_cookie = ?, google_blocked = ?, failure = ?, detail = ? WHERE id = ?`,
		state, OrNull(r.Status), OrNull(strings.ToValidUTF8(r.ContentType, "")), r.Elapsed.Milliseconds(), OrNull(redirectID),
		strings.Contains(r.Location, "#"), r.SetsCookie, googleBlocked, OrNull(r.Failure), OrNull(r.Detail), k.id)

	if job.InLoop { // the URL has been saved before
		w.Exec(`DELETE FROM finding WHERE url_id = ?`, k.id)
	}
	for _, f := range r.Findings {
		w.Exec(`INSERT INTO finding (rule, severity, url_id, subject, message, line) VALUES (?, ?, ?, ?, ?, ?)`,
			f.Rule, f.Severity, k.id, OrNull(f.Subject), f.Message, OrNull(f.Line))
	}
	for rule, reason := range r.RuleFailures {
		w.Exec(`INSERT OR IGNORE INTO rule_failure VALUES (?, ?)`, rule, reason)
	}
	if r.Page != nil {
		w.pages++
		w.saveLinks(k.id, job.Level, r.Page)
		w.savePage(k.id, r.Page)
		w.saveText(k.id, r.Page)
	}
	if r.HTML != nil {
		w.Exec(`INSERT INTO page_html VALUES (?, ?)`, k.id, r.HTML)
	}
}

// hash returns a hash that fits SQLite's signed integers, and 0 for "".
func hash(s string) int64 {
	if s == "" {
		return 0
	}
	return int64(xxhash.Sum64String(s))
}

func (w *Writer) savePage(id int64, p *fact.Page) {
	title, description := p.Title(), p.Description()

	var canonicalID int64
	canonical, counts := p.Canonical()
	if counts && canonical.URL != p.URL {
		canonicalID = w.mustLookup(canonical.URL).id
	} else if !counts && len(p.Canonicals) > 0 {
		if canonical = p.Canonicals[0]; canonical.URL == "" {
			canonical.URL = fact.Excerpt(canonical.Href)
		}
	}

	var noindex string
	directive, ok := p.Noindex()
	if ok {
		noindex = directive.Name + " in " + directive.Source()
	}

	sequenced := false
	for i := range p.Links {
		l := &p.Links[i]
		sequenced = sequenced || l.Rel == "next" || l.Rel == "prev"
	}
	w.Exec(`INSERT INTO page VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, id,
		OrNull(title.Value), OrNull(title.Line), OrNull(hash(strings.ToLower(title.Value))),
		OrNull(description.Value), OrNull(description.Line), OrNull(hash(strings.ToLower(description.Value))),
		OrNull(p.H1()), OrNull(canonical.URL), OrNull(canonicalID), OrNull(canonical.Line),
		OrNull(p.NotIndexable()), OrNull(noindex), OrNull(directive.Line),
		p.AppShell, p.Refresh != nil, p.Truncated, p.Bytes, int64(p.BodyHash),
		hash(scope.SeriesKey(p.URL, sequenced)), hash(scope.VariantKey(p.URL)))

	for _, name := range p.Anchors {
		w.Exec(`INSERT OR IGNORE INTO anchor VALUES (?, ?)`, id, name)
	}
	for _, form := range p.SearchForms {
		w.Exec(`INSERT OR IGNORE INTO search_form VALUES (?, ?)`, form.Action, form.Field)
	}
}

const textBlockBytes = 12

func (w *Writer) saveText(id int64, p *fact.Page) {
	packed := make([]byte, 0, textBlockBytes*len(p.Blocks))
	for _, b := range p.Blocks {
		packed = binary.LittleEndian.AppendUint64(packed, b.Hash)
		packed = binary.LittleEndian.AppendUint32(packed, uint32(b.Words))
	}
	w.Exec(`INSERT INTO page_text VALUES (?, ?, coalesce(?, x''))`, id, int64(xxhash.Sum64(packed)), packed)
}

// UnpackText appends the blocks of a page_text row to blocks.
func UnpackText(blocks []fact.TextBlock, packed []byte) []fact.TextBlock {
	for ; len(packed) >= textBlockBytes; packed = packed[textBlockBytes:] {
		blocks = append(blocks, fact.TextBlock{Hash: binary.LittleEndian.Uint64(packed), Words: int(binary.LittleEndian.Uint32(packed[8:]))})
	}
	return blocks
}
