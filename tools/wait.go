package tools

import (
	"context"
	"time"
)

const (
	progressInterval = time.Second
	// answerTime is kept back from the wait for writing the answer. No progress is
	// sent in it, since a notification that arrives after its result upsets clients.
	answerTime = 250 * time.Millisecond
)

type waitArgs struct {
	WaitSeconds float64 `json:"wait_seconds,omitempty" min:"0" max:"50" default:"25" doc:"How long to wait for the crawl to end. It goes on afterwards."`
	sizeArgs
}

// await answers with a crawl's result when it ends or, unless toEnd is set, when
// the wait is over. A command that runs a crawl must wait to its end, since the
// crawl would end with the command.
func (r *request) await(id string, args waitArgs, toEnd bool) (crawlResult, error) {
	ctx := r.ctx
	if !toEnd {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, r.started.Add(time.Duration(args.WaitSeconds*float64(time.Second))-answerTime))
		defer cancel()
	}
	r.follow(ctx, id)
	return r.describe(id, r.budget(args.sizeArgs))
}

// follow reports progress until the crawl or ctx ends.
func (r *request) follow(ctx context.Context, id string) {
	for last := -1; ; {
		interval, cancel := context.WithTimeout(ctx, progressInterval)
		ended := r.engine.Wait(interval, id)
		if cancel(); ended || ctx.Err() != nil {
			return
		}
		if deadline, ok := ctx.Deadline(); r.Progress == nil || ok && time.Until(deadline) < answerTime {
			continue
		}
		if c, err := r.engine.Open(ctx, id); err == nil {
			if c.Close(); c.Done > last {
				last = c.Done
				r.Progress(id, c.Done, c.Done+c.Pending)
			}
		}
	}
}
