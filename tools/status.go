package tools

import "github.com/sitesonde/sitesonde/crawl"

type statusArgs struct {
	CrawlID string `json:"crawl_id,omitempty" doc:"A crawl's id, or a host for its latest site crawl. Leave it out to list the stored crawls."`
	Cursor  string `json:"cursor,omitempty" doc:"The cursor of the last list of crawls, to get what follows it."`
	waitArgs
}

// A statusResult is a crawl's result, or else the list of crawls.
type statusResult struct {
	*crawlResult
	CrawlsTotal *int          `json:"crawls_total,omitempty"`
	Cursor      string        `json:"cursor,omitempty"`
	Crawls      []storedCrawl `json:"crawls,omitzero"`
}

type storedCrawl struct {
	CrawlID   string `json:"crawl_id"`
	State     string `json:"state"`
	Mode      string `json:"mode"`
	Site      string `json:"site"`
	Pages     int    `json:"pages"`
	StartedAt string `json:"started_at"`
	Error     string `json:"error,omitempty"`
}

func statusTool() Tool {
	return define(Tool{
		Name: "status", Title: "Wait for a crawl, or list crawls",
		Description: "Wait for a running crawl and give its result, or give a stored crawl's result again. " +
			"Call it when state is running. With no crawl_id, list the stored crawls, newest first.",
		ReadOnly: true, Idempotent: true,
	}, func(r *request, in statusArgs) (statusResult, error) {
		if in.CrawlID == "" {
			return r.listCrawls(pageArgs{in.Cursor, in.sizeArgs})
		}
		id, err := r.engine.Find(in.CrawlID)
		if err != nil {
			return statusResult{}, err
		}
		result, err := r.await(id, in.waitArgs, r.CommandLine && r.given["wait_seconds"] == nil)
		return statusResult{crawlResult: &result, Cursor: result.Cursor}, err
	})
}

func (r *request) listCrawls(page pageArgs) (statusResult, error) {
	offset, err := page.offset()
	if err != nil {
		return statusResult{}, err
	}
	all, budget := r.engine.List(r.ctx), r.budget(page.sizeArgs)
	rest := all[min(offset, len(all)):]
	return fit(r, budget, min(len(rest), mostItems(budget)), func(c cut) statusResult {
		result := statusResult{CrawlsTotal: new(len(all)), Cursor: cursorAt(offset+c.items, len(all)), Crawls: []storedCrawl{}}
		for _, info := range rest[:c.items] {
			result.Crawls = append(result.Crawls, storedCrawl{info.ID, info.State, info.Mode, c.clip(info.Site), info.Pages, info.StartedAt, c.clip(info.Error)})
		}
		return result
	}), nil
}

func (s statusResult) write(t *text) {
	if s.crawlResult != nil {
		s.crawlResult.write(t)
		return
	}
	t.heading("Stored crawls", len(s.Crawls), *s.CrawlsTotal, s.Cursor)
	for _, c := range s.Crawls {
		if c.State == crawl.Failed {
			t.line("%s: failed: %s", c.CrawlID, c.Error)
		} else {
			t.line("%s: %s, %s mode, %s, %s, started %s", c.CrawlID, c.State, c.Mode, c.Site, counted(c.Pages, "page"), c.StartedAt)
		}
	}
}
