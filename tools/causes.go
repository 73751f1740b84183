package tools

import (
	"database/sql"
	"strings"

	"github.com/sitesonde/sitesonde/crawl"
)

// A cause is one thing to fix. In a crawl of one site, its URLs on that site are
// given as paths.
type cause struct {
	ID       string  `json:"id"`
	Rule     string  `json:"rule"`
	Severity string  `json:"severity"`
	Findings int     `json:"findings"`
	Pages    int     `json:"pages"`
	Where    string  `json:"where"`
	Example  example `json:"example"`
	Fix      string  `json:"fix"`
}

// An example is a place to edit, and what was seen there.
type example struct {
	URL     string `json:"url"`
	Line    int    `json:"line"`             // 0 when the fault is in the headers or the whole response
	Target  string `json:"target,omitempty"` // what the link or sitemap entry on that line names
	Message string `json:"message"`
}

// A filter narrows causes and findings. An empty field allows all.
type filter struct{ causeID, rule, severity, urlPrefix string }

// underPrefix holds for a finding on a URL with the prefix ?1, or linked from
// one. A prefix that is a path applies to every host.
const underPrefix = `(?1 = '' OR EXISTS (SELECT 1 FROM (SELECT url AS u UNION ALL SELECT linked_from)
	WHERE instr(iif(?1 GLOB '/*', substr(u, 8 + instr(substr(u, 9), '/')), u), ?1) = 1))`

func readCauses(c *crawl.Crawl, f filter, offset, limit int) (causes []cause, total int, err error) {
	const matching = ` FROM causes WHERE ?2 IN ('', id) AND ?3 IN ('', rule) AND ?4 IN ('', severity)
		AND (?1 = '' OR id IN (SELECT cause_id FROM findings WHERE ` + underPrefix + `))`
	args := []any{f.urlPrefix, f.causeID, f.rule, f.severity}
	if err := c.Each(`SELECT count(*)`+matching, func(row *sql.Rows) error { return row.Scan(&total) }, args...); err != nil {
		return nil, 0, err
	}
	short := func(url string) string {
		if path, ok := strings.CutPrefix(url, c.Site+"/"); ok && (c.Hosts <= 1 || c.Mode == crawl.ModeSite) {
			return "/" + path
		}
		return url
	}
	err = c.Each(`SELECT id, rule, severity, findings, pages, place, fix,
		example_url, coalesce(example_line, 0), coalesce(example_target, ''), example_message`+matching+` ORDER BY rank LIMIT ?5 OFFSET ?6`,
		func(row *sql.Rows) error {
			var k cause
			e := &k.Example
			err := row.Scan(&k.ID, &k.Rule, &k.Severity, &k.Findings, &k.Pages, &k.Where, &k.Fix, &e.URL, &e.Line, &e.Target, &e.Message)
			e.URL, e.Target = short(e.URL), short(e.Target)
			causes = append(causes, k)
			return err
		}, append(args, limit, offset)...)
	return causes, total, err
}

func cutCauses(causes []cause, c cut) []cause {
	out := []cause{}
	for _, k := range causes[:min(len(causes), c.items)] {
		e := k.Example
		k.Where, k.Example = c.clip(k.Where), example{c.clip(e.URL), e.Line, c.clip(e.Target), c.clip(e.Message)}
		out = append(out, k)
	}
	return out
}

func writeCauses(t *text, causes []cause, total int, cursor string) {
	t.heading("Causes", len(causes), total, cursor)
	for i, k := range causes {
		size := counted(k.Findings, "finding")
		if k.Pages > 0 && k.Pages != k.Findings {
			size += " on " + counted(k.Pages, "page")
		}
		t.line("[%s] %s %s, %s: %s", k.ID, k.Severity, k.Rule, size, k.Where)
		if e := k.Example; e.Target != "" {
			t.line("  %s → %s: %s", atLine(e.URL, e.Line), e.Target, e.Message)
		} else {
			t.line("  %s: %s", atLine(e.URL, e.Line), e.Message)
		}
		if i == len(causes)-1 || causes[i+1].Rule != k.Rule {
			t.line("  Fix for %s: %s", k.Rule, k.Fix)
		}
	}
}
