package analyze

import (
	"iter"

	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

// A graph is the crawl's URLs and links in memory, by their ids in the file.
// Links stay in their shared blocks, so a menu costs the same on any number of pages.
type graph struct {
	nodes []node
	pages []int32 // in the order of their URLs
	seeds []int32

	pageBlocks, blockPages lists
	// Same-site targets of each block: all that visitors can follow, and those
	// that search engines follow too.
	targets, followed lists

	// visited[n] == visit marks n as met in the current walk over the nodes.
	visited []int32
	visit   int32
}

type node struct {
	redirect int32
	order    int32 // a page's place in pages, from 1; 0 for any other URL
	depth    int32 // unreached where no path of links leads
	inlinks  int32
	words    int32
	score    float32

	body, text    uint64
	alias, family int32
}

const unreached = -1

// lists holds a list of ids for each of the keys 0, 1, 2 and so on.
type lists struct{ starts, items []int32 }

// add appends to the last list or starts a later one.
func (l *lists) add(key, item int32) {
	for len(l.starts) <= int(key) {
		l.starts = append(l.starts, int32(len(l.items)))
	}
	l.items = append(l.items, item)
}

func (l *lists) of(key int32) []int32 {
	switch {
	case int(key) >= len(l.starts):
		return nil
	case int(key) == len(l.starts)-1:
		return l.items[l.starts[key]:]
	}
	return l.items[l.starts[key]:l.starts[key+1]]
}

// inverted lists the keys by item, for items below size.
func (l *lists) inverted(size int) lists {
	out := lists{starts: make([]int32, size), items: make([]int32, len(l.items))}
	for _, item := range l.items {
		out.starts[item]++
	}
	for i := 1; i < size; i++ {
		out.starts[i] += out.starts[i-1]
	}
	for key := int32(len(l.starts)) - 1; key >= 0; key-- {
		for _, item := range l.of(key) {
			out.starts[item]--
			out.items[out.starts[item]] = key
		}
	}
	return out
}

func (a *analysis) loadGraph() {
	size := 1 + store.Value[int](a.Conn, `SELECT max(id) FROM url`)
	g := &graph{nodes: make([]node, size), visited: make([]int32, size)}
	a.graph = g
	for i := range g.nodes {
		g.nodes[i].depth = unreached
	}
	var id, other int32
	for row := range a.Rows(`SELECT id, redirect_id FROM answer WHERE redirect_id IS NOT NULL`) {
		row.Scan(&id, &other)
		g.nodes[id].redirect = other
	}
	for row := range a.Rows(`SELECT id FROM url WHERE seed AND ?`, a.FollowsLinks) {
		row.Scan(&id)
		g.seeds = append(g.seeds, id)
	}
	var body int64
	for row := range a.Rows(`SELECT u.id, p.body_hash FROM url u CROSS JOIN page p ON p.url_id = u.id ORDER BY u.url`) {
		row.Scan(&id, &body)
		g.pages = append(g.pages, id)
		g.nodes[id].order, g.nodes[id].body = int32(len(g.pages)), uint64(body)
	}
	for row := range a.Rows(`SELECT url_id, block_id FROM page_block ORDER BY url_id`) {
		row.Scan(&id, &other)
		g.pageBlocks.add(id, other)
	}
	g.blockPages = g.pageBlocks.inverted(1 + store.Value[int](a.Conn, `SELECT max(id) FROM block`))

	var flags int
	for row := range a.Rows(`SELECT block_id, target_id, flags FROM link WHERE ? AND flags & ? = ? ORDER BY id`,
		a.FollowsLinks, store.LinkSameSite|store.LinkNavigates|store.LinkOwn, store.LinkSameSite|store.LinkNavigates) {
		row.Scan(&id, &other, &flags)
		if g.targets.add(id, other); flags&store.LinkNofollow == 0 {
			g.followed.add(id, other)
		}
	}
}

// newWalk forgets which nodes have been met.
func (g *graph) newWalk() { g.visit++ }

// meet reports whether this is the current walk's first meeting with a node.
func (g *graph) meet(id int32) bool {
	first := g.visited[id] != g.visit
	g.visited[id] = g.visit
	return first
}

// through yields what lists has for each of the keys.
func through(keys []int32, l *lists) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for _, key := range keys {
			for _, item := range l.of(key) {
				if !yield(item) {
					return
				}
			}
		}
	}
}

func (a *analysis) urlOf(id int32) string {
	return store.Value[string](a.Conn, `SELECT url FROM url WHERE id = ?`, id)
}

func (a *analysis) saveStats() {
	for id := range a.nodes {
		switch n := &a.nodes[id]; {
		case n.order > 0:
			a.Exec(`INSERT INTO stat VALUES (?1, nullif(?2, -1), iif(?3, ?4, NULL), iif(?3, round(?5, 1), NULL), ?6, nullif(?7, 0), ?8, ?9)`,
				id, n.depth, a.FollowsLinks, n.inlinks, n.score, n.words, int64(n.text), n.alias, n.family)
		case n.depth != unreached:
			a.Exec(`INSERT INTO stat (url_id, depth) VALUES (?, ?)`, id, n.depth)
		}
	}
}
