package analyze

import (
	"database/sql"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

// A block of text is boilerplate when more than half of a host's different
// pages have it, and at least minRepeats do. A sample of the pages decides.
const (
	minRepeats = 4
	sampleSize = 2000
)

type hostBlock struct {
	host string
	hash uint64
}

func (a *analysis) boilerplate() map[hostBlock]bool {
	type count struct{ pages, lastPage int }
	counts, sampled := map[hostBlock]count{}, map[string]int{}
	var host string
	var packed sql.RawBytes
	var blocks []fact.TextBlock
	for row := range a.Rows(`SELECT host, blocks FROM page_text JOIN (
			SELECT min(t.url_id) AS url_id, u.host FROM page_text t JOIN url u ON u.id = t.url_id
			GROUP BY t.hash, u.host ORDER BY t.hash, u.host LIMIT ?) USING (url_id)`, sampleSize) {
		row.Scan(&host, &packed)
		sampled[host]++
		blocks = store.UnpackText(blocks[:0], packed)
		for _, b := range blocks {
			if c := counts[hostBlock{host, b.Hash}]; c.lastPage != sampled[host] {
				counts[hostBlock{host, b.Hash}] = count{c.pages + 1, sampled[host]}
			}
		}
	}
	repeated := map[hostBlock]bool{}
	for b, c := range counts {
		if c.pages >= minRepeats && c.pages*2 > sampled[b.host] {
			repeated[b] = true
		}
	}
	return repeated
}

// findMainText gives each page the hash and length of its text less boilerplate,
// then joins the pages that are alike on purpose.
func (a *analysis) findMainText() {
	boilerplate := a.boilerplate()
	var id int32
	var host string
	var packed sql.RawBytes
	var blocks []fact.TextBlock
	var kept []byte
	for row := range a.Rows(`SELECT t.url_id, u.host, t.blocks FROM page_text t JOIN url u ON u.id = t.url_id`) {
		row.Scan(&id, &host, &packed)
		n := &a.nodes[id]
		blocks, kept = store.UnpackText(blocks[:0], packed), kept[:0]
		for _, b := range blocks {
			if !boilerplate[hostBlock{host, b.Hash}] {
				kept, n.words = binary.LittleEndian.AppendUint64(kept, b.Hash), n.words+int32(b.Words)
			}
		}
		if n.words > 0 {
			n.text = xxhash.Sum64(kept)
		}
	}
	a.joinKin()
}

// joinKin sets each page's alias and family; the stat table says what they are.
func (a *analysis) joinKin() {
	sets := newSets(len(a.nodes))
	var id, other int32
	for row := range a.Rows(`SELECT b.url_id, l.target_id FROM link l CROSS JOIN page_block b ON b.block_id = l.block_id WHERE l.kind = 'hreflang'`) {
		row.Scan(&id, &other)
		sets.join(id, a.final(other))
	}
	joinBy := func(column string, key func(n *node, value uint64) uint64) {
		first := map[uint64]int32{}
		var value int64
		for row := range a.Rows(`SELECT url_id, ` + column + ` FROM page WHERE not_indexable IS NULL`) {
			row.Scan(&id, &value)
			if k := key(&a.nodes[id], uint64(value)); first[k] == 0 {
				first[k] = id
			} else {
				sets.join(id, first[k])
			}
		}
	}
	joinBy("variant_key", func(n *node, variant uint64) uint64 { return variant ^ n.content() })
	for _, page := range a.pages {
		a.nodes[page].alias = sets.find(page)
	}
	joinBy("0", func(n *node, _ uint64) uint64 { return n.content() })
	joinBy("series_key", func(_ *node, series uint64) uint64 { return series })
	for _, page := range a.pages {
		a.nodes[page].family = sets.find(page)
	}
}

// content is equal for pages with the same main text or, lacking any, the same bytes.
func (n *node) content() uint64 {
	if n.text != 0 {
		return n.text
	}
	return n.body
}

// sets is a union-find structure: each id points towards the root of its set.
type sets []int32

func newSets(size int) sets {
	s := make(sets, size)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

func (s sets) find(id int32) int32 {
	for s[id] != id {
		s[id] = s[s[id]]
		id = s[id]
	}
	return id
}

func (s sets) join(a, b int32) { s[s.find(a)] = s.find(b) }
