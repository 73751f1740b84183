package tools

import (
	"database/sql"
	"fmt"
	"strings"

	"github.com/sitesonde/sitesonde/crawl"
)

// linksShown is how many linking pages a finding names.
const linksShown = 5

// A finding is one row of an opened cause.
type finding struct {
	URL     string `json:"url"`
	Line    int    `json:"line,omitempty"`
	Subject string `json:"subject,omitempty"`
	Message string `json:"message"`
	// LinkedFrom has the first few of the LinkingPages that link to URL.
	LinkedFrom   []linkSource `json:"linked_from,omitempty"`
	LinkingPages int          `json:"linking_pages,omitempty"`
}

type linkSource struct {
	URL  string `json:"url"`
	Line int    `json:"line,omitempty"`
}

func readFindings(c *crawl.Crawl, causeID, urlPrefix string, offset, limit int) (findings []finding, total int, err error) {
	const matching = ` FROM findings WHERE cause_id = ?2 AND ` + underPrefix
	if err := c.Each(`SELECT count(*)`+matching, func(row *sql.Rows) error { return row.Scan(&total) }, urlPrefix, causeID); err != nil {
		return nil, 0, err
	}
	err = c.Each(`SELECT url, coalesce(line, 0), coalesce(subject, ''), message, coalesce(linked_from, ''), coalesce(linking_pages, 0)`+
		matching+` ORDER BY 1, 2, 3 LIMIT ?3 OFFSET ?4`, func(row *sql.Rows) error {
		var f finding
		var source string
		err := row.Scan(&f.URL, &f.Line, &f.Subject, &f.Message, &source, &f.LinkingPages)
		if source != "" {
			f.LinkedFrom, f.Line = []linkSource{{source, f.Line}}, 0
		}
		findings = append(findings, f)
		return err
	}, urlPrefix, causeID, limit, offset)
	for i := 0; i < len(findings) && err == nil; i++ {
		if f := &findings[i]; f.LinkingPages > 1 {
			err = c.Each(`SELECT source, coalesce(min(line), 0) FROM (SELECT source, line FROM links
				WHERE target = ? AND source != ? AND same_site AND kind IN ('a', 'area', 'frame', 'iframe', 'refresh') LIMIT 5000)
				GROUP BY source ORDER BY source LIMIT ?`, func(row *sql.Rows) error {
				var s linkSource
				err := row.Scan(&s.URL, &s.Line)
				f.LinkedFrom = append(f.LinkedFrom, s)
				return err
			}, f.URL, f.LinkedFrom[0].URL, linksShown-1)
		}
	}
	return findings, total, err
}

func (f finding) cutTo(c cut) finding {
	out := finding{URL: c.clip(f.URL), Line: f.Line, Subject: c.clip(f.Subject), Message: c.clip(f.Message), LinkingPages: f.LinkingPages}
	for _, s := range f.LinkedFrom {
		out.LinkedFrom = append(out.LinkedFrom, linkSource{c.clip(s.URL), s.Line})
	}
	return out
}

func (f finding) write(t *text) {
	line := atLine(f.URL, f.Line)
	if f.Subject != "" && !strings.Contains(f.Message, f.Subject) {
		line += " (" + f.Subject + ")"
	}
	var sources []string
	for _, s := range f.LinkedFrom {
		sources = append(sources, atLine(s.URL, s.Line))
	}
	if more := f.LinkingPages - len(sources); more > 0 {
		sources = append(sources, fmt.Sprintf("and %d more (see the links view)", more))
	}
	if line += ": " + f.Message; len(sources) > 0 {
		line += "; linked from " + strings.Join(sources, ", ")
	}
	t.line("%s", line)
}
