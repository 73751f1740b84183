package analyze

import (
	"math"
	"slices"
	"strings"

	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

// follow returns the URLs that a request for id passes through, id first. In a
// loop, the last repeats an earlier one.
func (g *graph) follow(id int32) (route []int32, loops bool) {
	route = append(route, id)
	for next := g.nodes[id].redirect; next != 0 && !loops && len(route) <= scope.MaxHops+1; next = g.nodes[next].redirect {
		route, loops = append(route, next), slices.Contains(route, next)
	}
	return route, loops
}

// final returns the URL at which a request for id ends.
func (g *graph) final(id int32) int32 {
	for hop := 0; g.nodes[id].redirect != 0 && hop <= scope.MaxHops; hop++ {
		id = g.nodes[id].redirect
	}
	return id
}

func (a *analysis) saveChains() {
	const shown = 5
	for id := range int32(len(a.nodes)) {
		if a.nodes[id].redirect == 0 {
			continue
		}
		route, loops := a.follow(id)
		var origin string
		var steps []string
		setsFragment := false
		for i, hop := range route {
			var url string
			var sets bool
			for row := range a.Rows(`SELECT url, coalesce(sets_fragment AND redirect_id, 0) FROM url WHERE id = ?`, hop) {
				row.Scan(&url, &sets)
			}
			setsFragment = setsFragment || sets
			if i == 0 {
				origin = scope.Origin(url)
			}
			if i < shown || i == len(route)-1 {
				steps = append(steps, shorten(url, origin))
			} else if i == shown {
				steps = append(steps, "…")
			}
		}
		a.Exec(`INSERT INTO chain VALUES (?, iif(?, NULL, ?), ?, ?, ?)`,
			id, loops, route[len(route)-1], len(route)-1, setsFragment, strings.Join(steps, " → "))
	}
}

// shorten leaves out url's origin if it is the given one.
func shorten(url, origin string) string {
	if scope.Origin(url) == origin {
		return scope.Relative(url)
	}
	return url
}

func (a *analysis) measureLinking() {
	if a.FollowsLinks {
		a.measureDepth()
		a.countInlinks()
		a.scoreLinks()
	}
}

// measureDepth counts clicks from the start URL. A redirect costs none.
func (g *graph) measureDepth() {
	var queue []int32
	reach := func(id, depth int32) {
		for ; id != 0 && g.nodes[id].depth == unreached; id = g.nodes[id].redirect {
			g.nodes[id].depth, queue = depth, append(queue, id)
		}
	}
	for _, seed := range g.seeds {
		reach(seed, 0)
	}
	for i := 0; i < len(queue); i++ {
		for target := range through(g.pageBlocks.of(queue[i]), &g.targets) {
			reach(target, g.nodes[queue[i]].depth+1)
		}
	}
}

// countInlinks counts the other pages that link to each, also through redirects.
func (g *graph) countInlinks() {
	for _, page := range g.pages {
		g.newWalk()
		g.meet(page)
		for target := range through(g.pageBlocks.of(page), &g.targets) {
			if target = g.final(target); g.meet(target) {
				g.nodes[target].inlinks++
			}
		}
	}
}

// scoreLinks runs PageRank over the followed links, and puts it on a
// logarithmic scale on which the best page has 100.
func (a *analysis) scoreLinks() {
	const damping, rounds = 0.85, 30
	rank, next := make([]float64, len(a.nodes)), make([]float64, len(a.nodes))
	perLink := make([]float64, len(a.blockPages.starts)) // what each link of a block passes on
	for round := 0; round < rounds && a.ctx.Err() == nil; round++ {
		clear(perLink)
		for _, page := range a.pages {
			blocks, links := a.pageBlocks.of(page), 0
			for _, block := range blocks {
				links += len(a.followed.of(block))
			}
			for _, block := range blocks {
				perLink[block] += damping * (1 + rank[page]) / float64(max(links, 1))
			}
		}
		clear(next)
		for block, share := range perLink {
			for _, target := range a.followed.of(int32(block)) {
				next[a.final(target)] += share
			}
		}
		rank, next = next, rank
	}
	best := 0.0
	for _, page := range a.pages {
		best = max(best, rank[page])
	}
	for _, page := range a.pages {
		a.nodes[page].score = float32(100 * math.Log(2+rank[page]) / math.Log(2+best))
	}
}
