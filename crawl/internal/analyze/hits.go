package analyze

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/sitesonde/sitesonde/crawl/internal/rules"
	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

// A hit is a row of finding or link_finding, with what its grouping depends on.
type hit struct {
	id       int64 // of the finding, or of the link
	node     int32 // the URL at fault; 0 for a link
	severity string
	url      string // the URL at fault, or the link's target
	subject  string // for a link, its fragment
	message  string
	line     int
	findings int // a link in a shared block stands for one on each page
	causeID  string

	// The links that lead to url, or the one link at fault.
	blocks   []int32
	sources  int
	source   string // the page among them that is nearest the start
	sourceID int32
	alone    bool   // all sources are that page or copies of it
	region   string // set when the template holds the links
	own      bool   // the link points into its own page
}

// templatePages is how many pages must share a link for it to be the template's.
const templatePages = 3

func (a *analysis) loadHits(rule *rules.Rule) []*hit {
	var hits []*hit
	if rule.Link != "" {
		for row := range a.Rows(`SELECT l.block_id, l.id, f.severity, f.message, t.url, coalesce(l.fragment, ''), l.line_offset, l.flags & ? > 0, b.region
			FROM link_finding f JOIN link l ON l.id = f.link_id JOIN url t ON t.id = l.target_id JOIN block b ON b.id = l.block_id
			WHERE f.rule = ?`, store.LinkOwn, rule.ID) {
			h, l := &hit{}, inlink{}
			row.Scan(&l.block, &h.id, &h.severity, &h.message, &h.url, &h.subject, &l.offset, &h.own, &l.region)
			a.trace(h, []inlink{l})
			h.findings = len(a.blockPages.of(l.block))
			hits = append(hits, h)
		}
		return hits
	}
	for row := range a.Rows(`SELECT f.id, f.url_id, f.severity, coalesce(u.url, f.origin), coalesce(f.origin, f.subject, ''), f.message,
			coalesce(f.line, 0), coalesce(f.cause_id, '')
		FROM finding f LEFT JOIN url u ON u.id = f.url_id WHERE f.rule = ?`, rule.ID) {
		h := &hit{findings: 1}
		row.Scan(&h.id, &h.node, &h.severity, &h.url, &h.subject, &h.message, &h.line, &h.causeID)
		if rule.Group == rules.ByLinks || rule.Group == rules.ByServer {
			a.trace(h, a.inlinksOf(h.node))
		}
		hits = append(hits, h)
	}
	return hits
}

type inlink struct {
	block  int32
	offset int
	region string
}

func (a *analysis) inlinksOf(target int32) []inlink {
	const wanted = store.LinkSameSite | store.LinkNavigates
	var links []inlink
	for row := range a.Rows(`SELECT l.block_id, min(l.line_offset), b.region FROM link l JOIN block b ON b.id = l.block_id
		WHERE l.target_id = ?1 AND l.flags & ?2 = ?2 GROUP BY l.block_id`, target, wanted) {
		var l inlink
		row.Scan(&l.block, &l.offset, &l.region)
		links = append(links, l)
	}
	return links
}

// trace finds the pages that hold the links, and the first link on the nearest.
func (a *analysis) trace(h *hit, links []inlink) {
	if len(links) == 0 {
		return
	}
	for _, l := range links {
		h.blocks = append(h.blocks, l.block)
	}
	body := a.nodes[a.blockPages.of(h.blocks[0])[0]].body
	h.alone = true
	a.newWalk()
	for page := range through(h.blocks, &a.blockPages) {
		if a.meet(page) {
			h.sources++
			h.alone = h.alone && a.nodes[page].body == body
		}
	}
	if h.region = a.templateRegion(links, h.sources); h.region != "" {
		links = slices.DeleteFunc(links, func(l inlink) bool { return l.region != h.region })
	}
	for _, l := range links {
		if page := slices.MinFunc(a.blockPages.of(l.block), a.nearer); h.sourceID == 0 || a.nearer(page, h.sourceID) < 0 {
			h.sourceID = page
		}
	}

	h.source, h.line = a.urlOf(h.sourceID), 0
	for row := range a.Rows(`SELECT block_id, line FROM page_block WHERE url_id = ?`, h.sourceID) {
		var block int32
		var line int
		row.Scan(&block, &line)
		for _, l := range links {
			if l.block == block && (h.line == 0 || line+l.offset < h.line) {
				h.line = line + l.offset
			}
		}
	}
}

// templateRegion returns the region that has the link on most of the pages that
// have it anywhere, or "".
func (g *graph) templateRegion(links []inlink, sources int) (best string) {
	pages := map[string]int{}
	for _, l := range links {
		if l.region != "" {
			pages[l.region] += len(g.blockPages.of(l.block))
		}
	}
	for _, region := range slices.Sorted(maps.Keys(pages)) {
		if n := pages[region]; n >= templatePages && n*2 > sources && n > pages[best] {
			best = region
		}
	}
	return best
}

// nearer orders pages by depth, the unreached last, and then by URL.
func (g *graph) nearer(a, b int32) int {
	x, y := &g.nodes[a], &g.nodes[b]
	return cmp.Or(cmp.Compare(uint32(x.depth), uint32(y.depth)), cmp.Compare(x.order, y.order))
}

// affected yields the pages on which visitors meet a hit, some more than once.
func (g *graph) affected(h *hit) iter.Seq[int32] {
	if h.sources > 0 {
		return through(h.blocks, &g.blockPages)
	}
	return func(yield func(int32) bool) {
		if h.node != 0 {
			yield(h.node)
		}
	}
}
