package tools

import (
	"database/sql"

	"github.com/sitesonde/sitesonde/crawl"
)

type sitemapArgs struct {
	SitemapURL string `json:"sitemap_url" doc:"URL of the sitemap or sitemap index to audit; it may be gzipped."`
	crawl.CommonOptions
	waitArgs
}

func sitemapTool() Tool {
	return define(Tool{
		Name: "sitemap", Title: "Audit the URLs of a sitemap",
		Description: "Read a sitemap or sitemap index and audit exactly its URLs. Use it to learn whether a sitemap can be read " +
			"and lists only pages that work and may be indexed." + afterStarting,
		OpenWorld: true,
	}, func(r *request, in sitemapArgs) (crawlResult, error) {
		return r.start(crawl.Options{Mode: crawl.ModeSitemap, SitemapURL: in.SitemapURL, CommonOptions: in.CommonOptions}, in.waitArgs)
	})
}

type sitemapResult struct {
	Files         int              `json:"files"`
	URLs          int              `json:"urls"`
	Problems      []sitemapProblem `json:"problems"`
	ProblemsTotal int              `json:"problems_total"`
}

type sitemapProblem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func readSitemap(c *crawl.Crawl, limit int) (*sitemapResult, error) {
	s := &sitemapResult{Problems: []sitemapProblem{}}
	err := c.Each(`SELECT (SELECT count(*) FROM sitemaps), (SELECT count(*) FROM urls WHERE in_sitemap), (SELECT count(*) FROM sitemap_problems)`,
		func(row *sql.Rows) error { return row.Scan(&s.Files, &s.URLs, &s.ProblemsTotal) })
	if err != nil {
		return nil, err
	}
	return s, c.Each(`SELECT file, line, message FROM sitemap_problems LIMIT ?`, func(row *sql.Rows) error {
		var p sitemapProblem
		err := row.Scan(&p.File, &p.Line, &p.Message)
		s.Problems = append(s.Problems, p)
		return err
	}, limit)
}

func (s sitemapResult) cutTo(c cut) *sitemapResult {
	problems := []sitemapProblem{}
	for _, p := range s.Problems[:min(len(s.Problems), max(c.items, 1))] {
		problems = append(problems, sitemapProblem{c.clip(p.File), p.Line, c.clip(p.Message)})
	}
	s.Problems = problems
	return &s
}

func (s *sitemapResult) write(t *text) {
	t.line("Sitemap: %s, %s", counted(s.Files, "file"), counted(s.URLs, "URL"))
	t.heading("Sitemap problems", len(s.Problems), s.ProblemsTotal, "")
	for _, p := range s.Problems {
		t.line("  %s: %s", atLine(p.File, p.Line), p.Message)
	}
}
