package crawl

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// startAndStall starts a crawl and returns once it has requested /a/3, which
// hangs until release is called.
func (s *site) startAndStall(t *testing.T) (id string, release func()) {
	t.Helper()
	reached, released := make(chan struct{}), make(chan struct{})
	arrive, release := sync.OnceFunc(func() { close(reached) }), sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	s.setHold(func(r *http.Request) {
		if r.URL.Path == "/a/3" {
			arrive()
			<-released
		}
	})
	id = s.start(t, oneAtATime)
	<-reached
	return id, release
}

var oneAtATime = Options{URL: home, CommonOptions: CommonOptions{Concurrency: 1}}

func TestEveryWayOfEndingResumesToTheSameResult(t *testing.T) {
	archive := folders(8, "a", "b")
	want := dump(t, newSite(t, archive).crawl(t, oneAtATime))
	for state, end := range map[string]func(*testing.T, *site) string{
		Stopped: func(t *testing.T, s *site) string {
			id, release := s.startAndStall(t)
			defer release()
			if err := s.engine.Stop(t.Context(), id); err != nil {
				t.Fatal(err)
			}
			s.engine.Wait(t.Context(), id)
			return id
		},
		Interrupted: func(t *testing.T, s *site) string {
			id, release := s.startAndStall(t)
			defer release()
			s.restart(t)
			return id
		},
		Done: func(t *testing.T, s *site) string {
			return s.start(t, Options{URL: home, CommonOptions: CommonOptions{MaxPages: new(7)}})
		},
	} {
		t.Run(state, func(t *testing.T) {
			s := newSite(t, archive)
			c := s.finish(t, end(t, s))
			if c.State != state || c.Pages != 7 || c.Complete {
				t.Fatalf("ended as %+v", c.Info)
			}
			if state == Done {
				contains(t, "resuming at the cap", fmt.Sprint(s.engine.Resume(c.ID, nil)), "give a higher max_pages")
			}
			if err := s.engine.Resume(c.ID, new(0)); err != nil {
				t.Fatal(err)
			}
			equal(t, "after resuming", dump(t, s.finish(t, c.ID)), want)
			if n := strings.Count(s.requested(), "/b/1 "); n != 1 {
				t.Errorf("a page that was done was requested %d times", n)
			}
		})
	}
}

func TestResumeRetriesWhatWasBlocked(t *testing.T) {
	for blocked, options := range map[string]Options{
		"-- /robots.txt --\nStatus: 503\nTimes: 2":   {URL: home},
		"-- / --\nCf-Mitigated: challenge\nTimes: 1": {URL: home},
		"-- /sitemap.txt --\nStatus: 429\nTimes: 2":  {SitemapURL: home + "/sitemap.txt"},
	} {
		s := newSite(t, blocked+"\n-- / --\n-- /sitemap.txt --\nhttps://site.test/")
		id := s.crawl(t, options).ID
		if err := s.engine.Resume(id, nil); err != nil {
			t.Fatal(err)
		}
		if c := s.finish(t, id); !c.Complete || c.Pages != 1 || c.Known != 1 || len(c.Notices)+len(c.Skipped) > 0 {
			t.Errorf("%q: got %+v", blocked, c.Info)
		}
	}
}

func TestARunningCrawl(t *testing.T) {
	s := newSite(t, folders(8, "a"))
	id, release := s.startAndStall(t)
	other := s.newEngine(t, filepath.Dir(s.engine.root), nil, nil) // as another process has

	if twin, err := other.Start(oneAtATime); twin != id {
		t.Errorf("the same start gave %s, %v; want %s", twin, err, id)
	}
	contains(t, "delete", fmt.Sprint(other.Delete(id)), "stop it first")
	contains(t, "resume", fmt.Sprint(other.Resume(id, nil)), "is running")
	brief, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if other.Wait(brief, id) {
		t.Error("a wait that was cut short saw the crawl end")
	}

	c := s.open(t, id)
	for ; c.Analysed < 4; c = s.open(t, id) {
		time.Sleep(pollInterval)
	}
	equal(t, "findings so far", c.State+" "+rows(t, c, `SELECT findings FROM causes WHERE rule = 'TITLE-MISSING'`), "running 4")
	if table, err := other.Query(t.Context(), id, "SELECT count(*) FROM pages", 0, 100); err != nil || string(table.Rows[0][0]) != "4" {
		t.Errorf("query gave %s, %v", table.Rows, err)
	}

	if err := other.Stop(t.Context(), id); err != nil || !other.Wait(t.Context(), id) {
		t.Fatal(err)
	}
	release()
	equal(t, "state", s.open(t, id).State, Stopped)
	if err := other.Delete(id); err != nil || len(other.List(t.Context())) > 0 {
		t.Errorf("delete: %v, leaving %v", err, other.List(t.Context()))
	}
}

func TestStopAnalysesAnInterruptedCrawl(t *testing.T) {
	s := newSite(t, folders(8, "a"))
	id, _ := s.startAndStall(t)
	s.restart(t)
	before := s.requested()
	if err := s.engine.Stop(t.Context(), id); err != nil {
		t.Fatal(err)
	}
	if c := s.finish(t, id); c.State != Stopped || c.Analysed != 4 || s.requested() != before {
		t.Errorf("got %+v after %s", c.Info, s.requested())
	}
}

func TestADamagedCrawlSparesTheOthers(t *testing.T) {
	s := newSite(t, "-- / --")
	damaged, sound := s.crawl(t, Options{URL: home}), s.crawl(t, Options{URL: home})
	damaged.Close()
	if err := os.WriteFile(damaged.folder.database(), bytes.Repeat([]byte("junk"), 2000), 0o600); err != nil {
		t.Fatal(err)
	}
	list := s.engine.List(t.Context())
	if len(list) != 2 || list[0].ID != sound.ID || list[1].State != Failed || !strings.Contains(list[1].Error, damaged.ID) {
		t.Errorf("listed %+v", list)
	}
	if err := s.engine.Delete(damaged.ID); err != nil {
		t.Error(err)
	}
}

func TestIDsNameOnlyCrawls(t *testing.T) {
	s := newSite(t, "-- / --")
	s.crawl(t, Options{URL: home})
	for _, id := range []string{"", ".", "..", "../crawls", "/", "nothing-here", "other.test"} {
		if err := s.engine.Delete(id); err == nil || !strings.HasPrefix(err.Error(), "crawl_id: no ") {
			t.Errorf("Delete(%q) = %v", id, err)
		}
	}
}

// Programs are written against these, so a column may be added and none removed.
func TestViewsKeepTheirColumns(t *testing.T) {
	c := newSite(t, "-- / --").crawl(t, Options{URL: home})
	for view, columns := range map[string]string{
		"urls":        "url, host, audited, state, skip_reason, status, content_type, redirect_to, depth",
		"pages":       "url, status, title, description, h1, canonical, indexable, depth, inlinks, link_score, word_count, response_ms",
		"links":       "source, target, fragment, kind, text, rel, same_site, line",
		"findings":    "rule, severity, url, subject, message, cause_id",
		"causes":      "id, rule, severity, findings, pages",
		"rule_runs":   "rule, state, reason",
		"extractions": "url, name, value",
		"searches":    "url, pattern, matches",
	} {
		contains(t, view, rows(t, c, `SELECT group_concat(name, ', ') FROM pragma_table_info(?)`, view), columns)
	}
}

func TestViewsWorkInTheStockShell(t *testing.T) {
	shell, err := exec.LookPath("sqlite3")
	if err != nil {
		t.Skip("the sqlite3 shell is not installed")
	}
	c := newSite(t, faultySite()).crawl(t, Options{URL: home})
	for view := range strings.Lines(rows(t, c, `SELECT name FROM sqlite_schema WHERE type = 'view'`)) {
		query := "SELECT count(*) FROM (SELECT DISTINCT * FROM " + view + ")"
		out, err := exec.CommandContext(t.Context(), shell, "-readonly", c.folder.database(), query).CombinedOutput()
		if got := strings.TrimSpace(string(out)); err != nil || got != rows(t, c, query) {
			t.Errorf("%s: %s, %v", query, got, err)
		}
	}
}
