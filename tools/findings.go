package tools

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/sitesonde/sitesonde/crawl"
)

type findingsArgs struct {
	CrawlID   string `json:"crawl_id,omitempty" doc:"A crawl's id, or a host for its latest site crawl. Needed unless rule is given."`
	CauseID   string `json:"cause_id,omitempty" doc:"Open this cause: list its findings."`
	Rule      string `json:"rule,omitempty" doc:"Explain this rule, such as HTTP-NOT-FOUND, and list only its causes."`
	Severity  string `json:"severity,omitempty" enum:"error,warning,notice,info" doc:"List only causes of this severity."`
	URLPrefix string `json:"url_prefix,omitempty" doc:"List only what concerns URLs that start with this URL or path."`
	pageArgs
}

type findingsResult struct {
	CrawlID       string      `json:"crawl_id,omitempty"`
	State         string      `json:"state,omitempty"`
	Notices       []string    `json:"notices,omitempty"`
	Rule          *crawl.Rule `json:"rule,omitempty"`
	CausesTotal   int         `json:"causes_total"`
	FindingsTotal *int        `json:"findings_total,omitempty"`
	Cursor        string      `json:"cursor,omitempty"`
	Causes        []cause     `json:"causes"`
	Findings      []finding   `json:"findings,omitzero"`
}

func findingsTool() Tool {
	return define(Tool{
		Name: "findings", Title: "Read a crawl's findings",
		Description: "Page through a crawl's causes (the things to fix), open one with cause_id to get each URL, line and " +
			"linking page, or explain a rule. Works while a crawl runs, on what has been analysed so far.",
		ReadOnly: true, Idempotent: true,
	}, func(r *request, in findingsArgs) (findingsResult, error) {
		rule, err := findRule(in.Rule)
		switch {
		case err != nil:
			return findingsResult{}, err
		case in.CrawlID == "" && (rule == nil || in.CauseID != ""):
			return findingsResult{}, errors.New("crawl_id: is required, except to explain a rule; status with no id lists the crawls")
		case in.CrawlID == "":
			return findingsResult{Rule: rule, Causes: []cause{}}, nil
		}
		c, err := r.engine.Open(r.ctx, in.CrawlID)
		if err != nil {
			return findingsResult{}, err
		}
		defer c.Close()
		return r.findings(c, rule, in)
	})
}

func findRule(id string) (*crawl.Rule, error) {
	if id == "" {
		return nil, nil
	}
	var ids []string
	for _, rule := range crawl.Rules() {
		if strings.EqualFold(rule.ID, strings.TrimSpace(id)) {
			return &rule, nil
		}
		ids = append(ids, rule.ID)
	}
	return nil, fmt.Errorf("rule: %.60q is not known; the nearest is %s, and the rule_runs view lists them all", id, nearest(id, ids))
}

func (r *request) findings(c *crawl.Crawl, rule *crawl.Rule, in findingsArgs) (findingsResult, error) {
	offset, err := in.offset()
	if err != nil {
		return findingsResult{}, err
	}
	if p := in.URLPrefix; p != "" && !strings.HasPrefix(p, "/") && !strings.Contains(p, "://") {
		return findingsResult{}, errors.New("url_prefix: must start with / or with http:// or https://")
	}
	result := findingsResult{CrawlID: c.ID, State: c.State, Rule: rule}
	if result.Notices, err = caveats(c, rule); err != nil {
		return result, err
	}
	budget := r.budget(in.sizeArgs)
	if in.CauseID != "" {
		return r.openCause(c, result, in, offset, budget)
	}

	f := filter{severity: in.Severity, urlPrefix: in.URLPrefix}
	if rule != nil {
		f.rule = rule.ID
	}
	causes, total, err := readCauses(c, f, offset, mostItems(budget))
	return fit(r, budget, len(causes), func(cut cut) findingsResult {
		result.Causes, result.CausesTotal, result.Cursor = cutCauses(causes, cut), total, cursorAt(offset+cut.items, total)
		return result
	}), err
}

// caveats says why an absence of findings may prove nothing.
func caveats(c *crawl.Crawl, rule *crawl.Rule) (notices []string, err error) {
	if c.State != crawl.Done || !c.Complete {
		notices = append(notices, "The crawl is incomplete. "+summaryOf(c.Info))
	}
	if rule == nil {
		return notices, nil
	}
	err = c.Each(`SELECT state, reason FROM rule_runs WHERE rule = ? AND state != 'ran'`, func(row *sql.Rows) error {
		var state, reason string
		err := row.Scan(&state, &reason)
		notices = append(notices, fmt.Sprintf("This rule did not run (%s): %s.", state, clip(reason, 200)))
		return err
	}, rule.ID)
	return notices, err
}

func (r *request) openCause(c *crawl.Crawl, result findingsResult, in findingsArgs, offset, budget int) (findingsResult, error) {
	id := strings.TrimSpace(in.CauseID)
	causes, _, err := readCauses(c, filter{causeID: id}, 0, 1)
	if err != nil {
		return result, err
	}
	if len(causes) == 0 {
		return result, fmt.Errorf("cause_id: crawl %s has no cause %.40q; call findings without cause_id to list them "+
			"(causes regroup while a crawl runs)", c.ID, id)
	}
	findings, total, err := readFindings(c, id, in.URLPrefix, offset, mostItems(budget))
	return fit(r, budget, len(findings), func(cut cut) findingsResult {
		result.Findings, result.FindingsTotal, result.Cursor = []finding{}, &total, cursorAt(offset+cut.items, total)
		for _, f := range findings[:cut.items] {
			result.Findings = append(result.Findings, f.cutTo(cut))
		}
		cut.items = 1
		result.Causes, result.CausesTotal = cutCauses(causes, cut), 1
		return result
	}), err
}

func (r findingsResult) write(t *text) {
	if rule := r.Rule; rule != nil {
		t.line("%s (%s): %s", rule.ID, rule.Severity, rule.Title)
		t.line("Why: %s\nFix: %s\nLimits: %s", rule.Why, rule.Fix, rule.Limits)
		t.line("Evidence: %s", strings.TrimSpace(rule.Evidence+" "+rule.Source))
	}
	if r.CrawlID == "" {
		return
	}
	t.line("Crawl %s: %s", r.CrawlID, r.State)
	for _, notice := range r.Notices {
		t.line("Notice: %s", notice)
	}
	if r.FindingsTotal == nil {
		writeCauses(t, r.Causes, r.CausesTotal, r.Cursor)
		return
	}
	writeCauses(t, r.Causes, r.CausesTotal, "")
	t.heading("Findings", len(r.Findings), *r.FindingsTotal, r.Cursor)
	for _, f := range r.Findings {
		f.write(t)
	}
}
