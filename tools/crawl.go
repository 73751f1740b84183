package tools

import "github.com/sitesonde/sitesonde/crawl"

const afterStarting = " Returns the things to fix (causes), ranked, each with a page and line, and what was not checked. " +
	"If state is running, call status with the crawl_id."

type crawlArgs struct {
	crawl.Options
	waitArgs
}

func crawlTool() Tool {
	return define(Tool{
		Name: "crawl", Title: "Audit a website",
		Description: "Crawl a website and audit it for broken links, redirects, titles, descriptions, canonicals, indexing and " +
			"duplicates. Use it to learn what to fix on a site: give url. It also takes a list or a sitemap, with every option." + afterStarting,
		OpenWorld: true,
	}, func(r *request, in crawlArgs) (crawlResult, error) { return r.start(in.Options, in.waitArgs) })
}

func (r *request) start(options crawl.Options, wait waitArgs) (crawlResult, error) {
	id, err := r.engine.Start(options)
	if err != nil {
		return crawlResult{}, err
	}
	return r.await(id, wait, r.CommandLine)
}
