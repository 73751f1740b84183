package tools

import (
	"database/sql"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/sitesonde/sitesonde/crawl"
)

// firstCauses is how many causes a crawl's result has, unless asked for more bytes.
const firstCauses = 10

// A crawlResult is what crawl, list, sitemap, status and control answer.
type crawlResult struct {
	CrawlID     string         `json:"crawl_id"`
	State       string         `json:"state"`
	Mode        string         `json:"mode"`
	Site        string         `json:"site"`
	Summary     string         `json:"summary"`
	Coverage    coverage       `json:"coverage"`
	Notices     []string       `json:"notices,omitzero"`
	Counts      *counts        `json:"counts,omitempty"`
	Sitemap     *sitemapResult `json:"sitemap,omitempty"`
	CausesTotal *int           `json:"causes_total,omitempty"`
	Cursor      string         `json:"cursor,omitempty"`
	Causes      []cause        `json:"causes,omitzero"`
	Next        []step         `json:"next"`
	ReportDir   string         `json:"report_dir,omitempty"`
}

type coverage struct {
	Complete   bool           `json:"complete"`
	Pages      int            `json:"pages"`
	Known      int            `json:"known"`
	Pending    int            `json:"pending"`
	Unverified int            `json:"unverified,omitempty"`
	Skipped    map[string]int `json:"skipped"`
	StopReason string         `json:"stop_reason,omitempty"`
	NotChecked []string       `json:"not_checked,omitzero"`
}

type counts struct {
	Error   int `json:"error"`
	Warning int `json:"warning"`
	Notice  int `json:"notice"`
	Info    int `json:"info"`
}

// summaryOf says in a few sentences where a crawl stands.
func summaryOf(c crawl.Info) string {
	progress := fmt.Sprintf("%s so far, %s pending.", counted(c.Pages, "page"), counted(c.Pending, "URL"))
	switch c.State {
	case crawl.Running:
		return fmt.Sprintf("Still running: %s Findings cover %s.", progress, counted(c.Analysed, "page"))
	case crawl.Interrupted:
		return fmt.Sprintf("Interrupted: %s Findings cover %s.", progress, counted(c.Analysed, "page"))
	case crawl.Failed:
		return "Failed: " + clip(c.Error, 400)
	case crawl.Stopped:
		return "Stopped on request. " + c.Summary
	}
	return c.Summary
}

func (r *request) describe(id string, budget int) (crawlResult, error) {
	c, err := r.engine.Open(r.ctx, id)
	if err != nil {
		return crawlResult{}, err
	}
	defer c.Close()
	result := crawlResult{
		CrawlID: c.ID, State: c.State, Mode: c.Mode, Site: clip(c.Site, 200), Summary: summaryOf(c.Info),
		Coverage: coverage{Pages: c.Pages, Known: c.Known, Pending: c.Pending, Skipped: c.Skipped},
	}
	if c.State == crawl.Running {
		result.Next = []step{{"status", stepArguments{CrawlID: c.ID}, "to wait for the result"}}
		return result, nil
	}

	result.Coverage.Complete, result.Coverage.StopReason = c.Complete, c.StopReason
	result.Coverage.Unverified, result.Coverage.NotChecked = c.Unverified, c.NotChecked
	if _, err := os.Stat(c.ReportDir()); err == nil {
		result.ReportDir = c.ReportDir()
	}
	r.links = linksTo(c.ID)

	limit := firstCauses
	if budget > defaultMaxBytes {
		limit = mostItems(budget)
	}
	causes, total, err := readCauses(c, filter{}, 0, limit)
	if err == nil {
		result.Counts, err = readCounts(c)
	}
	var sitemap *sitemapResult
	if err == nil && c.Mode == crawl.ModeSitemap {
		sitemap, err = readSitemap(c, limit)
	}
	if err != nil {
		return crawlResult{}, err
	}

	items := len(causes)
	if sitemap != nil {
		items = max(items, len(sitemap.Problems))
	}
	return fit(r, budget, items, func(cut cut) crawlResult {
		result.Notices = cutNotices(c.Notices, cut)
		result.Causes, result.CausesTotal = cutCauses(causes, cut), &total
		result.Cursor = cursorAt(len(result.Causes), total)
		if sitemap != nil {
			result.Sitemap = sitemap.cutTo(cut)
		}
		result.Next = result.nextSteps()
		return result
	}), nil
}

func readCounts(c *crawl.Crawl) (*counts, error) {
	n := &counts{}
	bySeverity := map[string]*int{"error": &n.Error, "warning": &n.Warning, "notice": &n.Notice, "info": &n.Info}
	return n, c.Each(`SELECT severity, sum(findings) FROM causes GROUP BY severity`, func(row *sql.Rows) error {
		var severity string
		var findings int
		if err := row.Scan(&severity, &findings); err != nil || bySeverity[severity] == nil {
			return err
		}
		*bySeverity[severity] = findings
		return nil
	})
}

// cutNotices drops the later notices only from an answer that is very short of room.
func cutNotices(notices []string, c cut) []string {
	const bytesPerNotice = 30
	keep := min(len(notices), 1+c.textBytes/bytesPerNotice)
	out := append([]string{}, notices[:keep]...)
	if keep < len(notices) {
		out = append(out, fmt.Sprintf("%d more are in summary.md.", len(notices)-keep))
	}
	return out
}

func (r *crawlResult) nextSteps() []step {
	steps, id := []step{}, r.CrawlID
	switch reason := r.Coverage.StopReason; {
	case reason == "max_pages":
		more := max(2*r.Coverage.Pages, r.Coverage.Pages+r.Coverage.Pending)
		steps = append(steps, step{"control", stepArguments{CrawlID: id, Action: "resume", MaxPages: more}, "to crawl further"})
	case r.State != crawl.Done, reason == "blocked" && r.Coverage.Unverified > 0:
		steps = append(steps, step{"control", stepArguments{CrawlID: id, Action: "resume"}, "to go on"})
	}
	var largest cause // of the gravest, unless its example shows all of it
	for _, c := range r.Causes {
		if c.Severity == r.Causes[0].Severity && c.Severity != "info" && max(c.Findings, c.Pages) > max(largest.Findings, largest.Pages, 1) {
			largest = c
		}
	}
	if largest.ID != "" {
		steps = append(steps, step{"findings", stepArguments{CrawlID: id, CauseID: largest.ID}, "to see all of a cause"})
	}
	if r.Cursor != "" {
		steps = append(steps, step{"findings", stepArguments{CrawlID: id, Cursor: r.Cursor}, "for the remaining causes"})
	}
	if s := r.Sitemap; s != nil && len(s.Problems) < s.ProblemsTotal {
		steps = append(steps, step{"query", stepArguments{CrawlID: id, SQL: "SELECT * FROM sitemap_problems"}, "for all sitemap problems"})
	}
	return steps
}

func (r crawlResult) write(t *text) {
	t.line("Crawl %s of %s (%s mode): %s", r.CrawlID, r.Site, r.Mode, r.State)
	t.line("%s", r.Summary)
	for _, notice := range r.Notices {
		t.line("Notice: %s", notice)
	}
	r.Coverage.write(t)
	if n := r.Counts; n != nil {
		t.line("Findings: %d error, %d warning, %d notice, %d info", n.Error, n.Warning, n.Notice, n.Info)
	}
	if r.Sitemap != nil {
		r.Sitemap.write(t)
	}
	if r.CausesTotal != nil {
		writeCauses(t, r.Causes, *r.CausesTotal, r.Cursor)
	}
	t.steps(r.Next)
	if r.ReportDir != "" {
		t.line("Reports: %s", r.ReportDir)
	}
}

func (c coverage) write(t *text) {
	state := "incomplete"
	if c.Complete {
		state = "complete"
	} else if c.StopReason != "" && c.StopReason != "finished" {
		state += " (stop reason: " + c.StopReason + ")"
	}
	parts := []string{counted(c.Pages, "page"), counted(c.Known, "URL") + " known", fmt.Sprint(c.Pending, " pending")}
	if c.Unverified > 0 {
		parts = append(parts, fmt.Sprint(c.Unverified, " unverified"))
	}
	for _, reason := range slices.Sorted(maps.Keys(c.Skipped)) {
		parts = append(parts, fmt.Sprint(c.Skipped[reason], " skipped as ", reason))
	}
	t.line("Coverage: %s; %s", state, strings.Join(parts, ", "))
	if len(c.NotChecked) > 0 {
		t.line("Not checked: %s", strings.Join(c.NotChecked, "; "))
	}
}
