package tools

import "github.com/sitesonde/sitesonde/crawl"

type listArgs struct {
	URLs     []string `json:"urls,omitempty" doc:"The URLs to audit; they may span sites."`
	URLsFile string   `json:"urls_file,omitempty" doc:"Absolute path of a text or CSV file of URLs, in place of urls."`
	crawl.CommonOptions
	waitArgs
}

func listTool() Tool {
	return define(Tool{
		Name: "list", Title: "Audit a list of URLs",
		Description: "Audit exactly these URLs, on any number of sites. Follows their redirects and no links. Use it to check " +
			"known pages; use crawl to discover pages and broken links." + afterStarting,
		OpenWorld: true,
	}, func(r *request, in listArgs) (crawlResult, error) {
		return r.start(crawl.Options{Mode: crawl.ModeList, URLs: in.URLs, URLsFile: in.URLsFile, CommonOptions: in.CommonOptions}, in.waitArgs)
	})
}
