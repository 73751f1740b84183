package report

import (
	"database/sql"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sitesonde/sitesonde/crawl"
)

const maxCauses = 200

func writeSummary(w io.Writer, c *crawl.Crawl) error {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }

	line("# Audit of %s\n", code(c.Site))
	line("%s\n", c.Summary)
	for _, notice := range c.Notices {
		line("> %s\n", Plain(notice))
	}
	line("## Coverage\n")
	line("- Crawl %s: %s mode, started %s, %s.", code(c.ID), c.Mode, c.StartedAt, c.State)
	if c.Complete {
		line("- Complete.")
	} else {
		line("- Incomplete: %d URLs pending, %d unverified. The findings cover %d pages.", c.Pending, c.Unverified, c.Analysed)
	}
	line("- %d pages, of %d URLs known.", c.Pages, c.Known)
	for _, reason := range slices.Sorted(maps.Keys(c.Skipped)) {
		line("- Skipped as %s: %d.", code(reason), c.Skipped[reason])
	}
	line("- Not checked: %s.", strings.Join(c.NotChecked, "; "))
	line("\n## What to fix")

	total := 0
	err := c.Each(`SELECT rank, id, rule, severity, title, fix, findings, pages, place, example_url, coalesce(example_line, 0),
			coalesce(example_target, ''), example_message, (SELECT count(*) FROM causes) FROM causes ORDER BY rank LIMIT ?`, func(row *sql.Rows) error {
		var id, rule, severity, title, fix, place, url, target, message string
		var rank, findings, pages, number int
		if err := row.Scan(&rank, &id, &rule, &severity, &title, &fix, &findings, &pages, &place, &url, &number, &target, &message, &total); err != nil {
			return err
		}
		example := code(url)
		if number > 0 {
			example += fmt.Sprintf(", line %d", number)
		}
		line("\n### %d. %s\n", rank, title)
		line("- %s, %s, cause %s. Findings: %d. Pages affected: %d.", severity, rule, code(id), findings, pages)
		line("- Where: %s", code(place))
		line("- Example: %s: %s", example, code(strings.TrimSpace(target+" "+message)))
		line("- Fix: %s", strings.ReplaceAll(fix, "&", "&amp;"))
		return nil
	}, maxCauses)
	if err != nil {
		return err
	}
	if total > maxCauses {
		line("\nThese are the first %d of %d causes; findings.csv has them all.", maxCauses, total)
	}
	_, err = io.WriteString(w, b.String())
	return err
}

// code puts a site's text in a code span, where no markup takes effect.
func code(text string) string {
	text, fence := Plain(text), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}
