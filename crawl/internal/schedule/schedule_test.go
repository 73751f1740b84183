package schedule

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
)

type frontier map[string][]fact.Job

func newScheduler(perHost, jobsPerHost int, hosts ...string) (*Scheduler, frontier) {
	f := frontier{}
	s := New(func(host string, limit int) []fact.Job { return slices.Clone(f[host][:min(limit, len(f[host]))]) }, perHost, time.Second)
	for _, host := range hosts {
		for i := range jobsPerHost {
			f[host] = append(f[host], fact.Job{Host: host, URL: fmt.Sprint(host, "/", i)})
		}
		s.Wake(host)
	}
	return s, f
}

func startAll(s *Scheduler, now time.Time) (jobs []fact.Job, urls string) {
	for job, ok := s.Next(now); ok; job, ok = s.Next(now) {
		jobs, urls = append(jobs, job), urls+job.URL+" "
	}
	return jobs, urls
}

func TestEveryJobIsHandedOutOnce(t *testing.T) {
	var hosts []string
	for i := range maxOpen + 10 {
		hosts = append(hosts, fmt.Sprint("h", i))
	}
	s, f := newScheduler(3, window+5, hosts...)
	seen := map[string]bool{}
	for jobs, _ := startAll(s, time.Time{}); len(jobs) > 0; {
		if len(jobs) > MaxInFlight {
			t.Fatalf("%d jobs in flight", len(jobs))
		}
		job := jobs[0]
		if seen[job.URL] {
			t.Fatalf("%s was handed out twice", job.URL)
		}
		seen[job.URL] = true
		f[job.Host] = slices.DeleteFunc(f[job.Host], func(j fact.Job) bool { return j == job })
		s.Done(job, &fact.Response{Status: 200}, time.Time{})
		more, _ := startAll(s, time.Time{})
		jobs = append(jobs[1:], more...)
	}
	if want := len(hosts) * (window + 5); len(seen) != want || !s.Idle() {
		t.Errorf("%d of %d jobs done, idle %v", len(seen), want, s.Idle())
	}
}

func TestThrottlingPausesOnlyThatHost(t *testing.T) {
	s, _ := newScheduler(2, 9, "a", "b")
	now := time.Unix(1000, 0)
	jobs, urls := startAll(s, now)
	if urls != "a/0 b/0 a/1 b/1 " {
		t.Fatalf("started %s", urls)
	}
	for _, job := range jobs {
		resp := &fact.Response{Status: 200}
		if job.Host == "a" {
			resp = &fact.Response{Failure: fact.Throttled, RetryAfter: 7 * time.Second}
		}
		s.Done(job, resp, now)
	}
	if _, urls := startAll(s, now.Add(6*time.Second)); urls != "b/2 b/3 " {
		t.Errorf("during the pause, started %s", urls)
	}
	jobs, urls = startAll(s, now.Add(7*time.Second))
	if urls != "a/2 " {
		t.Fatalf("after the pause, started %s", urls)
	}
	s.Done(jobs[0], &fact.Response{Failure: fact.Throttled, RetryAfter: 24 * time.Hour}, now)
	if _, urls := startAll(s, now.Add(48*time.Hour)); urls != "" || !s.GaveUp() {
		t.Errorf("after a day's Retry-After, started %q; gave up %v", urls, s.GaveUp())
	}
}
