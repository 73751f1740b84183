package crawl

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/sitesonde/sitesonde/crawl/internal/analyze"
	"github.com/sitesonde/sitesonde/crawl/internal/fetch"
	"github.com/sitesonde/sitesonde/crawl/internal/schedule"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
	"github.com/sitesonde/sitesonde/crawl/internal/store"
	"github.com/sitesonde/sitesonde/crawl/internal/visit"
)

const (
	pollInterval   = 50 * time.Millisecond
	commitInterval = 500 * time.Millisecond
)

// A run is one sitting of a crawl. One goroutine owns it; only visits run beside.
type run struct {
	*store.Writer
	engine  *Engine
	options Options
	scope   *scope.Scope
	queue   *schedule.Scheduler
	visitor visit.Visitor
	gate    *visit.Gate // nil when robots.txt is ignored

	// level is the deepest that may be requested yet. Under a depth limit a level
	// is finished before the next begins, so each URL is first met by a shortest path.
	level      int
	nextCommit time.Time
	analyses   analysisBudget
}

// execute runs a crawl to its end and closes c.
func (e *Engine) execute(f folder, c *store.Conn) {
	err := errors.Join(e.crawl(f, c), c.Close())
	switch {
	case e.ctx.Err() != nil: // left interrupted
	case err != nil:
		markFailed := func(c *store.Conn) { c.Exec(`UPDATE run SET state = ?, error = ?`, Failed, err.Error()) }
		if unsaved := store.Update(f.database(), markFailed); unsaved != nil {
			slog.Error("crawl failed", "id", f.id(), "error", err)
		}
	case e.config.OnEnd != nil:
		ended, err := f.read(e.ctx)
		if err == nil {
			defer ended.Close()
			err = e.config.OnEnd(ended)
		}
		if err != nil && e.ctx.Err() == nil {
			slog.Error("reports not written", "id", f.id(), "error", err)
		}
	}
}

func (e *Engine) crawl(f folder, c *store.Conn) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	r, err := e.newRun(c)
	if err != nil {
		return err
	}
	defer r.visitor.Client.Close()

	ctx, stop := context.WithCancel(e.ctx)
	defer stop()
	go func() {
		for ctx.Err() == nil && !f.stopRequested() {
			time.Sleep(pollInterval)
		}
		stop()
	}()
	if f.stopRequested() {
		stop()
	}

	r.seed(ctx)
	reason := r.loop(ctx)
	if err := r.Flush(); err != nil || e.ctx.Err() != nil {
		return err
	}
	state := Done
	if reason == analyze.User {
		state = Stopped
	}
	r.analyse(reason)
	r.Exec(`UPDATE run SET state = ?, finished_at = strftime('%Y-%m-%dT%H:%M:%fZ')`, state)
	return r.Commit()
}

func (e *Engine) newRun(c *store.Conn) (*run, error) {
	r := &run{engine: e, analyses: analysisBudget{began: time.Now()}}
	if err := json.Unmarshal([]byte(store.Value[string](c, `SELECT options FROM run`)), &r.options); err != nil {
		return nil, errors.Join(c.Err(), fmt.Errorf("read the stored options: %w", err))
	}
	o := &r.options
	r.scope = &scope.Scope{FollowLinks: o.Mode == ModeSite, MaxDepth: o.MaxDepth}
	if r.scope.FollowLinks {
		r.scope.Audit(scope.Host(store.Value[string](c, `SELECT site FROM run`)))
	} else {
		for row := range c.Rows(`SELECT DISTINCT host FROM url WHERE audited`) {
			var host string
			row.Scan(&host)
			r.scope.Audit(host)
		}
	}
	r.visitor = visit.Visitor{Client: fetch.New(e.newTransport(), o.timeout()), KeepHTML: *o.KeepHTML}
	if o.Robots != "ignore" {
		r.gate = &visit.Gate{Client: r.visitor.Client, RetryDelay: e.retryDelay}
	}
	r.queue = schedule.New(r.jobs, o.Concurrency, e.retryDelay)
	r.Writer = store.NewWriter(c, r.scope, r.queue.Wake)
	return r, r.Err()
}

// keepUp commits and analyses when it is time to.
func (r *run) keepUp(mayAnalyse bool) {
	start := time.Now()
	if start.Before(r.nextCommit) {
		return
	}
	if r.Flush() == nil && mayAnalyse && r.analyses.allows(start, r.Done()) {
		r.analyse("")
		_ = r.Commit() // the writer keeps its error
		r.analyses.spend(time.Since(start), r.Done())
	}
	r.nextCommit = time.Now().Add(commitInterval)
}

// An analysisBudget keeps the analyses during a crawl to a tenth of its time.
type analysisBudget struct {
	began       time.Time
	spent, last time.Duration
	urls        int // done at the last analysis
}

// allows expects the next analysis to cost as much for each URL as the last did.
func (b *analysisBudget) allows(now time.Time, urls int) bool {
	const overhead = 100 // what an analysis costs whatever its size, in URLs
	expected := b.last / time.Duration(b.urls+overhead) * time.Duration(urls+overhead)
	return urls != b.urls && 10*(b.spent+expected) <= now.Sub(b.began) && now.Sub(b.began) >= time.Second
}

func (b *analysisBudget) spend(took time.Duration, urls int) {
	b.spent, b.last, b.urls = b.spent+took, took, urls
}

func (r *run) analyse(stopReason string) {
	analyze.Run(r.engine.ctx, r.Conn, analyze.Input{
		FollowsLinks: r.scope.FollowLinks, ReadRobots: r.gate != nil, ReadSitemap: r.options.Mode == ModeSitemap, StopReason: stopReason,
	})
}
