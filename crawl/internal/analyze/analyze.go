// Package analyze derives all that needs the whole crawl: depth, link score,
// redirect chains, main text, site rules, causes and the summary. It starts
// afresh each time, so the order in which pages came cannot change a result.
package analyze

import (
	"cmp"
	"context"

	"github.com/sitesonde/sitesonde/crawl/internal/rules"
	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

// Input is what the analysis must know beyond the stored facts.
type Input struct {
	FollowsLinks bool // site mode; only then is linking measured
	ReadRobots   bool
	ReadSitemap  bool
	// StopReason is empty while the crawl goes on.
	StopReason string
}

type analysis struct {
	*store.Conn
	Input
	ctx context.Context
	*graph
	site     string
	hosts    map[string]hostCounts // the audited ones
	complete bool
	causes   []*cause
	// mostBroken is the most broken targets that one page alone links to.
	mostBroken int
}

// Run replaces the last analysis, within c's transaction. If ctx ends first, c
// fails and can only be closed.
func Run(ctx context.Context, c *store.Conn, in Input) {
	c.Interruptibly(ctx, func() {
		a := &analysis{Conn: c, Input: in, ctx: ctx}
		a.Exec(rules.Views)
		a.Exec(`DELETE FROM stat; DELETE FROM chain; DELETE FROM link_finding; DELETE FROM cause; DELETE FROM rule_run`)
		for _, step := range []func(){a.loadGraph, a.saveChains, a.measureLinking, a.findMainText, a.saveStats,
			a.saveCoverage, a.runRules, a.saveCauses, a.saveSummary} {
			if a.Err() == nil {
				step()
			}
		}
	})
}

func (a *analysis) runRules() {
	for _, rule := range rules.All {
		state, reason := "skipped", a.unmet(rule)
		if reason == "" {
			state, reason = "ran", cmp.Or(a.runSQL(rule), store.Value[string](a.Conn, `SELECT reason FROM rule_failure WHERE rule = ?`, rule.ID))
			if reason != "" {
				state = "failed"
			}
			a.group(rule)
		}
		a.Exec(`INSERT INTO rule_run VALUES (?, ?, ?, ?, ?)`, rule.ID, state, store.OrNull(reason), rule.Title, rule.Fix)
	}
}

// unmet returns why a rule cannot be run on this crawl, or "".
func (a *analysis) unmet(rule *rules.Rule) string {
	switch {
	case rule.Needs&rules.Sitemap != 0 && !a.ReadSitemap:
		return "no sitemap was read; use sitemap mode"
	case rule.Needs&rules.Robots != 0 && !a.ReadRobots:
		return "robots.txt was not read (robots=ignore)"
	case rule.Page != nil && len(a.pages) == 0:
		return "no page was fetched"
	}
	return ""
}

// runSQL stores the findings of a Site or Link rule, and returns why it failed.
func (a *analysis) runSQL(rule *rules.Rule) string {
	var err error
	switch {
	case rule.Link != "":
		err = a.Try(`WITH hit (link_id, message) AS (`+rule.Link+`)
			INSERT INTO link_finding SELECT ?, link_id, ?, message, NULL FROM hit`, rule.ID, rule.Severity)
	case rule.Site != "":
		column := "subject"
		if rule.Group == rules.ByWholeSite {
			column = "origin"
		}
		a.Exec(`DELETE FROM finding WHERE rule = ?`, rule.ID)
		err = a.Try(`WITH hit (url_id, subject, message, line) AS (`+rule.Site+`)
			INSERT INTO finding (rule, severity, url_id, `+column+`, message, line)
			SELECT ?, iif(`+cmp.Or(rule.ErrorWhen, "0")+`, 'error', ?), url_id, subject, message, line FROM hit`, rule.ID, rule.Severity)
	}
	if err != nil {
		return err.Error()
	}
	return ""
}
