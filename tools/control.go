package tools

import "errors"

// crawlArg names the crawl that a tool works on.
type crawlArg struct {
	CrawlID string `json:"crawl_id" doc:"A crawl's id, or a host for its latest site crawl."`
}

type controlArgs struct {
	crawlArg
	Action   string `json:"action" enum:"stop,resume,delete" doc:"stop keeps and analyses what was fetched; resume goes on; delete removes the crawl and its reports for good."`
	MaxPages *int   `json:"max_pages,omitempty" min:"0" doc:"With resume: the new limit on pages in all; 0 is all."`
	waitArgs
}

// A controlResult is the crawl's result, unless it was deleted.
type controlResult struct {
	CrawlID string `json:"crawl_id"`
	Deleted bool   `json:"deleted,omitempty"`
	*crawlResult
}

func controlTool() Tool {
	return define(Tool{
		Name: "control", Title: "Stop, resume or delete a crawl",
		Description: "Stop a running crawl, resume one that was stopped, interrupted, blocked or capped by max_pages, " +
			"or delete a stored one. Stop and resume answer as status does.",
		Destructive: true, OpenWorld: true,
	}, func(r *request, in controlArgs) (controlResult, error) {
		id, err := r.engine.Find(in.CrawlID)
		switch {
		case err != nil:
		case in.MaxPages != nil && in.Action != "resume":
			err = errors.New("max_pages: goes only with action=resume; leave it out")
		case in.Action == "delete":
			return controlResult{CrawlID: id, Deleted: true}, r.engine.Delete(id)
		case in.Action == "stop":
			err = r.engine.Stop(r.ctx, id)
		default:
			err = r.engine.Resume(id, in.MaxPages)
		}
		if err != nil {
			return controlResult{}, err
		}
		result, err := r.await(id, in.waitArgs, r.CommandLine)
		return controlResult{CrawlID: id, crawlResult: &result}, err
	})
}

func (c controlResult) write(t *text) {
	if c.Deleted {
		t.line("Deleted crawl %s.", c.CrawlID)
		return
	}
	c.crawlResult.write(t)
}
