// Package schedule decides which pending URL is requested next. Hosts take
// turns, each within its own number of slots, so a slow one holds up no other.
// It reads no clock and is not safe for concurrent use.
package schedule

import (
	"slices"
	"time"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
)

const (
	// MaxInFlight bounds the requests under way over all hosts.
	MaxInFlight = 64
	// Memory holds a window of each open host's part of the frontier.
	window   = 64
	maxOpen  = 256
	maxPause = time.Minute
	// A host that turns away this many requests in a row is left alone.
	maxRefusals = 10
	// A throttled host gets back one slot for each run of this many answers.
	answersPerSlot = 20
)

// A Frontier returns the first pending jobs of a host, those in flight included.
type Frontier func(host string, limit int) []fact.Job

// A Scheduler hands out the jobs of a frontier.
type Scheduler struct {
	frontier   Frontier
	perHost    int
	retryDelay time.Duration

	hosts    map[string]*host
	open     []*host
	waiting  []*host
	turn     int
	inFlight int
	gaveUp   bool
}

type host struct {
	name     string
	queue    []fact.Job
	inFlight []string
	slots    int
	listed   bool // in open or waiting
	drained  bool // the frontier had nothing more at the last look
	left     bool

	pausedUntil, retryAt time.Time
	refusals, answers    int
}

// New returns a scheduler that lets retryDelay pass before a second try.
func New(frontier Frontier, perHost int, retryDelay time.Duration) *Scheduler {
	return &Scheduler{frontier: frontier, perHost: perHost, retryDelay: retryDelay, hosts: map[string]*host{}}
}

// Wake says that the frontier has new jobs for a host.
func (s *Scheduler) Wake(name string) {
	h := s.hosts[name]
	if h == nil {
		h = &host{name: name, slots: s.perHost}
		s.hosts[name] = h
	}
	if h.drained = false; !h.listed && !h.left {
		h.listed, s.waiting = true, append(s.waiting, h)
	}
}

// Next returns a job that may start now, if there is one.
func (s *Scheduler) Next(now time.Time) (fact.Job, bool) {
	for tried := 0; s.inFlight < MaxInFlight; {
		for len(s.open) < maxOpen && len(s.waiting) > 0 {
			s.open, s.waiting = append(s.open, s.waiting[0]), s.waiting[1:]
		}
		if tried >= len(s.open) {
			break
		}
		s.turn %= len(s.open)
		h := s.open[s.turn]
		if len(h.inFlight) < h.slots {
			if s.refill(h); len(h.queue) == 0 || h.left {
				h.listed, h.queue, s.open = false, nil, slices.Delete(s.open, s.turn, s.turn+1)
				continue
			}
		}
		s.turn++
		tried++
		if len(h.inFlight) < h.slots && !now.Before(h.readyAt()) {
			job := h.queue[0]
			h.queue, h.inFlight = h.queue[1:], append(h.inFlight, job.URL)
			s.inFlight++
			return job, true
		}
	}
	return fact.Job{}, false
}

func (s *Scheduler) refill(h *host) {
	if len(h.queue) > 0 || h.drained {
		return
	}
	limit := window + len(h.inFlight)
	jobs := s.frontier(h.name, limit)
	h.drained = len(jobs) < limit
	h.queue = slices.DeleteFunc(jobs, func(job fact.Job) bool { return slices.Contains(h.inFlight, job.URL) })
}

func (h *host) readyAt() time.Time {
	if h.queue[0].Retried && h.retryAt.After(h.pausedUntil) {
		return h.retryAt
	}
	return h.pausedUntil
}

// Done frees a job's slot and adapts its host's pace to the response, which is
// nil if no request was made. It reports whether the host is now left alone.
func (s *Scheduler) Done(job fact.Job, resp *fact.Response, now time.Time) (left bool) {
	h := s.hosts[job.Host]
	h.inFlight = slices.DeleteFunc(h.inFlight, func(url string) bool { return url == job.URL })
	s.inFlight--
	switch {
	case resp == nil:
	case resp.Failure == fact.Throttled:
		h.slots, h.answers = 1, 0
		if now.After(h.pausedUntil) { // requests that were already under way count as one
			h.refusals++
		}
		if until := now.Add(max(resp.RetryAfter, s.retryDelay<<job.Throttles)); until.After(h.pausedUntil) {
			h.pausedUntil = until
		}
		if h.refusals >= maxRefusals || resp.RetryAfter > maxPause {
			h.left, s.gaveUp = true, true
		}
	case resp.MayPass() && !job.Retried:
		h.retryAt = now.Add(s.retryDelay)
	default:
		h.refusals = 0
		if h.answers++; h.answers%answersPerSlot == 0 {
			h.slots = min(h.slots+1, s.perHost)
		}
	}
	return h.left
}

// InFlight returns the number of jobs handed out and not yet done.
func (s *Scheduler) InFlight() int { return s.inFlight }

// Idle reports, after [Scheduler.Next] has found nothing, whether it never will.
func (s *Scheduler) Idle() bool { return s.inFlight == 0 && len(s.open)+len(s.waiting) == 0 }

// GaveUp reports whether a host was left because it kept turning us away.
func (s *Scheduler) GaveUp() bool { return s.gaveUp }
