package crawl

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/sitesonde/sitesonde/crawl/internal/analyze"
	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/schedule"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
	"github.com/sitesonde/sitesonde/crawl/internal/visit"
)

// maxThrottles is how often a URL may be turned away before it is left pending.
const maxThrottles = 3

// An outcome is what became of a job.
type outcome struct {
	job    fact.Job
	pass   visit.Pass
	result fact.Result
}

func (r *run) jobs(host string, limit int) []fact.Job { return r.Jobs(host, r.level, limit) }

// loop works through the frontier and returns why it ended. A job keeps its slot
// until it is recorded, so a slow disk slows the requests and nothing piles up.
func (r *run) loop(ctx context.Context) (stopReason string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outcomes := make(chan outcome, schedule.MaxInFlight)
	tick := time.NewTicker(pollInterval)
	defer tick.Stop()

	for ctx.Err() == nil && r.Err() == nil {
		// Any job may turn out to be a page, so those in flight count towards the limit.
		limit := *r.options.MaxPages
		for limit == 0 || r.Pages()+r.queue.InFlight() < limit {
			job, ok := r.queue.Next(time.Now())
			if !ok {
				break
			}
			request := fact.Request{URL: job.URL, StatusOnly: !job.Audited}
			if job.InLoop {
				request.Loop = r.CookieLoop(job.URL)
			}
			go func() { outcomes <- r.carryOut(ctx, job, request) }()
		}

		switch {
		case r.queue.InFlight() > 0:
		case r.queue.GaveUp() && r.queue.Idle():
			return analyze.Blocked
		case r.Pending() == 0, r.level > maxDepth:
			return analyze.Finished
		case limit > 0 && r.Pages() >= limit:
			return analyze.MaxPages
		case r.queue.Idle():
			r.level++
			r.WakeAll()
			continue
		}

		select {
		case o := <-outcomes:
			if ctx.Err() == nil { // else the visit may have been cut short, and stays pending
				r.record(o)
			}
		case <-tick.C:
			r.keepUp(true)
		case <-ctx.Done():
		}
	}
	return analyze.User
}

// carryOut runs beside the loop, and uses only what is safe for that.
func (r *run) carryOut(ctx context.Context, job fact.Job, request fact.Request) (o outcome) {
	o.job = job
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("visit failed", "url", job.URL, "error", fmt.Sprint(cause))
			o.result = fact.Result{Response: fact.Response{URL: job.URL, Failure: fact.Internal, Detail: "sitesonde failed on the response"}}
		}
	}()
	if r.gate != nil {
		o.pass = r.gate.Check(ctx, job.URL)
	}
	switch {
	case o.pass.Down != nil:
		o.job.Retried, o.result.Response = true, *o.pass.Down
	case o.pass.Denied == "":
		request.GoogleBlocked = o.pass.GoogleBlocked
		o.result = r.visitor.Visit(ctx, request)
	}
	return o
}

func (r *run) record(o outcome) {
	job, result := o.job, &o.result
	if o.pass.Denied != "" {
		r.queue.Done(job, nil, time.Now())
		r.Deny(job.URL, o.pass.Denied, o.pass.Unavailable, o.pass.GoogleBlocked)
		return
	}
	leftHost := r.queue.Done(job, &result.Response, time.Now())
	switch {
	case result.Failure == fact.Throttled && job.Throttles+1 < maxThrottles && !leftHost:
		job.Throttles++
		r.Requeue(job)
	case result.MayPass() && !job.Retried:
		job.Retried = true
		r.Requeue(job)
	default:
		if result.RedirectTo != "" {
			r.followSite(job, result.RedirectTo)
		}
		r.Save(job, result, o.pass.GoogleBlocked)
		if job.InLoop {
			if result.URL != job.URL {
				r.Settle(job.URL)
			}
		} else if result.RedirectTo != "" && r.CookieLoop(job.URL) != nil {
			job.InLoop = true
			r.Requeue(job)
		}
	}
}

// followSite lets the audit follow a start URL to https, to www or away from it.
func (r *run) followSite(job fact.Job, to string) {
	if job.Level > 0 || !job.Audited {
		return
	}
	if scope.Twins(job.URL, to) {
		if r.scope.FollowLinks {
			r.scope.Drop(job.Host)
		}
		r.scope.Audit(scope.Host(to))
	}
	if r.scope.FollowLinks && r.scope.Audited(to) {
		r.Exec(`UPDATE run SET site = ?`, scope.Origin(to))
	}
}
