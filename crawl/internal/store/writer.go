package store

import (
	"encoding/json"
	"maps"

	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

// A Writer records what a crawl finds. A visit's page, links, findings, new
// URLs and done mark share a transaction, so the file is its own journal.
type Writer struct {
	*Conn
	scope *scope.Scope
	// wake is told of each host that gets a pending URL.
	wake func(host string)

	urls   cache[string, *knownURL]
	blocks cache[uint64, int64]
	turns  map[uint64]int32 // URLs queued so far, by host and top folder
	tally  map[standing]int
	pages  int
}

// NewWriter continues the crawl in c, and wakes each host that has work left.
func NewWriter(c *Conn, s *scope.Scope, wake func(host string)) *Writer {
	w := &Writer{Conn: c, scope: s, wake: wake, turns: map[uint64]int32{}, tally: map[standing]int{}}
	w.pages = Value[int](c, `SELECT count(*) FROM page`)
	for row := range c.Rows(`SELECT url, state, coalesce(skip_reason, '') FROM url`) {
		var url string
		var at standing
		row.Scan(&url, &at.state, &at.skip)
		if w.tally[at]++; at.state != skipped {
			w.turns[folderKey(url)]++
		}
	}
	w.WakeAll()
	return w
}

// Pages returns the number of pages stored.
func (w *Writer) Pages() int { return w.pages }

// Done returns the number of URLs that have their final answer.
func (w *Writer) Done() int { return w.tally[standing{state: done}] }

// Pending returns the number of URLs in the frontier.
func (w *Writer) Pending() int { return w.tally[standing{state: pending}] }

// Flush commits, with the counts that readers show as progress.
func (w *Writer) Flush() error {
	known, skips := 0, map[scope.Skip]int{}
	for at, n := range w.tally {
		if known += n; at.state == skipped {
			skips[at.skip] = n
		}
	}
	maps.DeleteFunc(skips, func(_ scope.Skip, n int) bool { return n == 0 })
	skipsJSON, _ := json.Marshal(skips) // a map of numbers cannot fail
	w.Exec(`UPDATE run SET pages = ?, known = ?, done = ?, pending = ?, skipped = ?`, w.pages, known,
		w.Done(), w.Pending()+w.tally[standing{state: held}], string(skipsJSON))
	return w.Commit()
}

// A cache keeps the entries used lately, in two generations, so that memory
// does not follow the size of the crawl.
type cache[K comparable, V any] struct{ young, old map[K]V }

const generation = 100_000

func (c *cache[K, V]) get(key K) (V, bool) {
	value, ok := c.young[key]
	if !ok {
		if value, ok = c.old[key]; ok {
			c.put(key, value)
		}
	}
	return value, ok
}

func (c *cache[K, V]) put(key K, value V) {
	if c.young == nil || len(c.young) >= generation {
		c.young, c.old = map[K]V{}, c.young
	}
	c.young[key] = value
}
