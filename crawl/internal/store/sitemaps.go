package store

import (
	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
	"github.com/sitesonde/sitesonde/crawl/sitemap"
)

// AddSitemap records a sitemap file that is about to be read, and returns its id.
func (w *Writer) AddSitemap(url string) int64 {
	return w.Exec(`INSERT INTO sitemap_file (url) VALUES (?)`, url)
}

// SeedFromSitemap queues a URL that a sitemap file lists, normalised.
func (w *Writer) SeedFromSitemap(listed string, file int64, line int) {
	url := scope.Normalise(listed)
	w.scope.Audit(scope.Host(url))
	w.Exec(`UPDATE url SET sitemap_id = ?, sitemap_line = ?, normalised = ? WHERE id = ? AND (sitemap_id IS NULL OR normalised)`,
		file, line, url != listed, w.sight(scope.Discovery{URL: url}, false))
}

// SaveSitemap records how a sitemap file was read. One with a fault also
// becomes a known URL, for findings to refer to.
func (w *Writer) SaveSitemap(url string, resp *fact.Response, entries int, problems []sitemap.Problem) {
	faulty := resp.Failure != "" || resp.Status/100 != 2
	for _, p := range problems {
		faulty = faulty || p.Malformed
		w.Exec(`INSERT INTO sitemap_problem VALUES (?, ?, ?, ?, ?)`, url, p.Line, fact.Excerpt(p.Message), p.Malformed, p.Partial)
	}
	var id int64
	if faulty {
		k := w.lookup(url)
		if k == nil {
			k = &knownURL{}
			w.move(k, standing{state: done})
			k.id = w.Exec(`INSERT INTO url (url, host, audited, state, turn, level, hops, linked, status, failure, detail)
				VALUES (?, ?, 0, 'done', 0, 0, 0, 0, ?, ?, ?)`,
				url, scope.Host(url), OrNull(resp.Status), OrNull(resp.Failure), OrNull(resp.Detail))
		}
		id = k.id
	}
	w.Exec(`UPDATE sitemap_file SET url_id = ?, status = ?, failure = ?, entries = ? WHERE url = ?`,
		OrNull(id), OrNull(resp.Status), OrNull(resp.Failure), entries, url)
}

// ForgetSitemaps clears what an interrupted reading of the sitemaps left.
func (w *Writer) ForgetSitemaps() {
	w.Exec(`DELETE FROM sitemap_file; DELETE FROM sitemap_problem; UPDATE url SET sitemap_id = NULL`)
}
