package crawl

import (
	"context"
	"fmt"
	"strings"

	"github.com/sitesonde/sitesonde/crawl/internal/scope"
	"github.com/sitesonde/sitesonde/crawl/internal/store"
	"github.com/sitesonde/sitesonde/crawl/internal/urllist"
	"github.com/sitesonde/sitesonde/crawl/sitemap"
)

const (
	maxSitemapFiles    = 500
	maxProblemsPerFile = 100
)

// seed fills the frontier with the start URLs. If it is cut short, a resume does
// it again.
func (r *run) seed(ctx context.Context) {
	if store.Value[bool](r.Conn, `SELECT seeded FROM run`) {
		return
	}
	seeds := store.Value[string](r.Conn, `SELECT urls FROM seed_list`)
	if r.options.Mode == ModeSitemap {
		r.readSitemaps(ctx, seeds)
	} else {
		for url := range strings.SplitSeq(seeds, "\n") {
			if ctx.Err() != nil {
				break
			}
			r.Seed(url)
			r.keepUp(false)
		}
	}
	if ctx.Err() == nil {
		r.Exec(`UPDATE run SET seeded = 1`)
	}
}

// A sitemapWalk reads a sitemap and, breadth first, those that it lists.
type sitemapWalk struct {
	*run
	files   []string
	seen    map[string]bool // by the URL requested and by the one that answered
	entries int
}

func (r *run) readSitemaps(ctx context.Context, root string) {
	r.ForgetSitemaps()
	w := sitemapWalk{run: r, files: []string{root}, seen: map[string]bool{root: true}}
	for i := 0; i < len(w.files) && ctx.Err() == nil; i++ {
		w.readFile(ctx, w.files[i])
	}
}

func (w *sitemapWalk) readFile(ctx context.Context, url string) {
	answer := w.visitor.Client.File(ctx, url, sitemap.MaxBytes, w.engine.retryDelay)
	if ctx.Err() != nil {
		return
	}
	id, entries := w.AddSitemap(url), 0
	var problems []sitemap.Problem
	switch {
	case answer.Failure != "":
		problems = []sitemap.Problem{{Message: answer.Detail}}
	case answer.Status/100 != 2:
		problems = []sitemap.Problem{{Message: fmt.Sprintf("answers %d", answer.Status)}}
	case answer.URL != url && w.seen[answer.URL]:
		problems = []sitemap.Problem{{Message: "redirects to a sitemap that is listed already"}}
	default:
		w.seen[answer.URL] = true
		var faults []sitemap.Problem
		problems = sitemap.Read(answer.Body, func(e sitemap.Entry) bool {
			entries++
			p := w.take(e, id)
			if p.Message != "" && (len(faults) < maxProblemsPerFile || p.Partial) {
				faults = append(faults, p)
			}
			w.keepUp(false)
			return !p.Partial && ctx.Err() == nil
		})
		if problems = append(problems, faults...); len(faults) >= maxProblemsPerFile {
			problems = append(problems, sitemap.Problem{Message: fmt.Sprintf("only the first %d faulty entries are listed", maxProblemsPerFile)})
		}
		if entries == 0 && len(problems) == 0 {
			problems = []sitemap.Problem{{Message: "the file lists no URL"}}
		}
	}
	w.SaveSitemap(url, &answer.Response, entries, problems)
}

// take queues an entry, or says what is wrong with it.
func (w *sitemapWalk) take(e sitemap.Entry, file int64) sitemap.Problem {
	p := sitemap.Problem{Line: e.Line}
	switch url, err := scope.Absolute(e.Loc); {
	case e.Loc == "":
		p.Message = "the entry has no loc"
	case err != nil:
		p.Message = "not an absolute http or https URL: " + e.Loc
	case e.Child && w.seen[url]:
		p.Message = "lists a sitemap that is listed already: " + url
	case e.Child && len(w.files) == maxSitemapFiles:
		p.Message, p.Partial = fmt.Sprintf("past the limit of %d sitemap files; the rest were not read", maxSitemapFiles), true
	case e.Child:
		w.seen[url], w.files = true, append(w.files, url)
	case w.entries == urllist.MaxURLs:
		p.Message, p.Partial = fmt.Sprintf("past the limit of %d URLs; the rest were not read", urllist.MaxURLs), true
	default:
		w.entries++
		w.SeedFromSitemap(url, file, e.Line)
	}
	return p
}
