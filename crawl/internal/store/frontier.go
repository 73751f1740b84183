package store

import (
	"github.com/cespare/xxhash/v2"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

// The states of a URL.
const (
	pending = "pending"
	done    = "done"
	skipped = "skipped"
	held    = "held"
)

// A URL's turn is its number within its top folder, so folders take turns and a
// capped crawl is a fair sample. Above that number stand its retries, which put
// it at the end of the queue, and under a depth limit its level.
const (
	retryShift = 32
	levelShift = 40
)

type standing struct {
	state string
	skip  scope.Skip
}

type knownURL struct {
	id int64
	standing
	level  int
	linked bool
}

func folderKey(url string) uint64 { return xxhash.Sum64String(scope.Host(url) + scope.TopFolder(url)) }

func (w *Writer) lookup(url string) *knownURL {
	k, ok := w.urls.get(url)
	if !ok {
		for row := range w.Rows(`SELECT id, state, coalesce(skip_reason, ''), level, linked FROM url WHERE url = ?`, url) {
			k = &knownURL{}
			row.Scan(&k.id, &k.state, &k.skip, &k.level, &k.linked)
			w.urls.put(url, k)
		}
	}
	return k
}

// mustLookup is for a URL that was stored. It is missing only after an error,
// when nothing more is written.
func (w *Writer) mustLookup(url string) *knownURL {
	if k := w.lookup(url); k != nil {
		return k
	}
	return &knownURL{}
}

func (w *Writer) move(k *knownURL, to standing) {
	if k.state != "" {
		w.tally[k.standing]--
	}
	w.tally[to]++
	k.standing = to
}

// place moves a URL to where a sighting puts it, and returns its turn.
func (w *Writer) place(k *knownURL, d scope.Discovery, skip scope.Skip) int64 {
	if k.level = d.Level; skip != scope.Fetch {
		w.move(k, standing{skipped, skip})
		return 0
	}
	w.move(k, standing{state: pending})
	w.wake(scope.Host(d.URL))
	folder := folderKey(d.URL)
	w.turns[folder]++
	if w.scope.MaxDepth == nil {
		return int64(w.turns[folder])
	}
	return int64(d.Level)<<levelShift + int64(w.turns[folder])
}

// sight records a URL, queues it if it has earned a request, and returns its id.
func (w *Writer) sight(d scope.Discovery, linked bool) int64 {
	k, skip := w.lookup(d.URL), w.scope.Decide(d)
	switch {
	case k == nil:
		k = &knownURL{linked: linked}
		turn := w.place(k, d, skip)
		k.id = w.Exec(`INSERT INTO url (url, host, audited, state, skip_reason, turn, level, hops, linked)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			d.URL, scope.Host(d.URL), w.scope.Audited(d.URL), k.state, OrNull(skip), turn, d.Level, d.Hops, linked)
		w.urls.put(d.URL, k)
	case w.improves(k, d, skip):
		turn := w.place(k, d, skip)
		w.Exec(`UPDATE url SET audited = ?, state = ?, skip_reason = ?, turn = ?, level = ?, hops = ? WHERE id = ?`,
			w.scope.Audited(d.URL), k.state, OrNull(skip), turn, d.Level, d.Hops, k.id)
	}
	if linked && !k.linked {
		k.linked = true
		w.Exec(`UPDATE url SET linked = 1 WHERE id = ?`, k.id)
	}
	return k.id
}

// improves reports whether a new sighting gives a known URL a better claim.
func (w *Writer) improves(k *knownURL, d scope.Discovery, skip scope.Skip) bool {
	switch {
	case k.state == pending:
		return skip == scope.Fetch && w.scope.MaxDepth != nil && d.Level < k.level
	case k.state != skipped || k.skip == scope.SkipRobots || k.skip == skip:
		return false
	}
	return skip == scope.Fetch || k.skip == scope.SkipAsset
}

// Seed queues a URL that the user named.
func (w *Writer) Seed(url string) {
	w.scope.Audit(scope.Host(url))
	w.Exec(`UPDATE url SET seed = 1 WHERE id = ?`, w.sight(scope.Discovery{URL: url}, false))
}

// WakeAll wakes each host that has pending URLs.
func (w *Writer) WakeAll() {
	for row := range w.Rows(`SELECT DISTINCT host FROM url WHERE state = 'pending'`) {
		var host string
		row.Scan(&host)
		w.wake(host)
	}
}

// Jobs returns the head of a host's queue. Under a depth limit it goes no
// deeper than maxLevel.
func (w *Writer) Jobs(host string, maxLevel, limit int) []fact.Job {
	var jobs []fact.Job
	for row := range w.Rows(`SELECT url, audited, level, hops, retried, throttles, in_loop FROM url
		WHERE state = 'pending' AND host = ? AND turn < ? ORDER BY turn LIMIT ?`, host, int64(maxLevel+1)<<levelShift, limit) {
		job := fact.Job{Host: host}
		row.Scan(&job.URL, &job.Audited, &job.Level, &job.Hops, &job.Retried, &job.Throttles, &job.InLoop)
		jobs = append(jobs, job)
	}
	return jobs
}

// Requeue puts a job, as changed, at the end of its host's queue.
func (w *Writer) Requeue(job fact.Job) {
	k := w.mustLookup(job.URL)
	w.move(k, standing{state: pending})
	w.Exec(`UPDATE url SET state = 'pending', turn = turn + ?, retried = ?, throttles = ?, in_loop = ? WHERE id = ?`,
		int64(1)<<retryShift, job.Retried, job.Throttles, job.InLoop, k.id)
	w.wake(job.Host)
}

// Deny skips a URL because of robots.txt.
func (w *Writer) Deny(url, detail string, unavailable, googleBlocked bool) {
	k := w.mustLookup(url)
	w.move(k, standing{skipped, scope.SkipRobots})
	w.Exec(`UPDATE url SET state = 'skipped', skip_reason = 'robots', detail = ?, failure = iif(?, 'robots_unavailable', NULL),
		google_blocked = ? WHERE id = ?`, detail, unavailable, googleBlocked, k.id)
}

// Settle marks a URL as done, with the answer that it has.
func (w *Writer) Settle(url string) {
	k := w.mustLookup(url)
	w.move(k, standing{state: done})
	w.Exec(`UPDATE url SET state = 'done' WHERE id = ?`, k.id)
}

// CookieLoop returns the URLs of the redirect loop that url is part of, if one
// of them sets a cookie.
func (w *Writer) CookieLoop(url string) []string {
	var loop []string
	setsCookie := false
	for row := range w.Rows(`WITH RECURSIVE hop (n, url, next, sets_cookie) AS (
			SELECT 0, url, redirect_id, sets_cookie FROM url WHERE url = ?
			UNION ALL
			SELECT n + 1, u.url, u.redirect_id, u.sets_cookie FROM hop JOIN url u ON u.id = hop.next WHERE n < ?)
		SELECT url, coalesce(sets_cookie, 0) FROM hop`, url, scope.MaxHops) {
		var hop string
		var sets bool
		if row.Scan(&hop, &sets); hop == url && len(loop) > 0 {
			if setsCookie {
				return loop
			}
			break
		}
		loop, setsCookie = append(loop, hop), setsCookie || sets
	}
	return nil
}

// Reopen queues again the URLs and sitemaps that a firewall, throttling or an unreadable
// robots.txt kept from being verified. Call it before [NewWriter].
func Reopen(c *Conn) {
	const blocked = `failure IN ('throttled', 'challenged', 'robots_unavailable', 'refused')`
	c.Exec(`UPDATE run SET seeded = 0 WHERE EXISTS (SELECT 1 FROM sitemap_file WHERE ` + blocked + `)`)
	// The sitemaps will be read anew, and a faulty one be entered again.
	c.Exec(`DELETE FROM url WHERE NOT (SELECT seeded FROM run) AND id IN (SELECT url_id FROM sitemap_file) AND NOT audited
		AND id NOT IN (SELECT target_id FROM link) AND id NOT IN (SELECT redirect_id FROM url WHERE redirect_id IS NOT NULL)`)
	c.Exec(`UPDATE url SET state = 'pending', skip_reason = NULL, retried = 0, throttles = 0, status = NULL, failure = NULL, detail = NULL
		WHERE ` + blocked + ` AND turn > 0`)
}
