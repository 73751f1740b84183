package crawl

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/rules"
)

// Each rule has a fixture: a small [site] that the real engine crawls. Besides
// its pages it has:
//
//	want     every finding of the rule, so all other URLs must be clean
//	options  the crawl's options, if it is not a site crawl from /
//
// Its opening comment names the near misses: "Clean: /a /b". A fixture without a
// / gets one that links to all its URLs.
func TestRuleFixtures(t *testing.T) {
	for _, rule := range Rules() {
		t.Run(rule.ID, func(t *testing.T) {
			t.Parallel()
			fixture, err := txtar.ParseFile(filepath.Join("..", "testdata", "rules", rule.ID+".txtar"))
			if err != nil {
				t.Fatal(err)
			}
			options, want, index := Options{URL: home}, "", "-- / --\n<title>Index of the fixture</title>\n"
			for _, file := range fixture.Files {
				switch file.Name {
				case "want":
					want = string(file.Data)
				case "options":
					options = Options{}
					if err := json.Unmarshal(file.Data, &options); err != nil {
						t.Fatal(err)
					}
				default:
					index += fmt.Sprintf("<a href=%q>link</a>\n", file.Name)
				}
			}
			c := newSite(t, string(txtar.Format(fixture))+index).crawl(t, options)

			equal(t, "findings", rows(t, c, `SELECT url || coalesce(':' || iif(linked_from IS NULL, line, NULL), '') || ':',
				iif(instr(message, subject), NULL, '(' || subject || ')'), iif(severity = ?2, NULL, '[' || severity || ']'), message
				FROM findings WHERE rule = ?1 ORDER BY url, line`, rule.ID, rule.Severity), want)
			equal(t, "failed rules", rows(t, c, `SELECT rule, reason FROM rule_runs WHERE state = 'failed'`), "")
			equal(t, "findings in causes", rows(t, c, `SELECT sum(findings) FROM causes`), rows(t, c, `SELECT count(*) FROM findings`))

			_, clean, _ := strings.Cut(string(fixture.Comment), "Clean:")
			if want == "" || strings.TrimSpace(clean) == "" {
				t.Error("a fixture needs a finding and a near miss")
			}
			for url := range strings.FieldsSeq(clean) {
				if rows(t, c, `SELECT 1 FROM urls WHERE url = ?1 UNION SELECT 1 FROM sitemaps WHERE url = ?1`, absolute(url)) == "" {
					t.Errorf("the crawl never met the near miss %s", url)
				}
			}
		})
	}
}

func TestRulesAreExplained(t *testing.T) {
	var ids []string
	for _, r := range rules.All {
		checks := 0
		for _, has := range []bool{r.Response != nil, r.Page != nil, r.Site != "", r.Link != ""} {
			if has {
				checks++
			}
		}
		if slices.Contains([]string{r.Title, r.Why, r.Fix, r.Limits, r.Evidence}, "") || !slices.Contains(rules.Severities, r.Severity) ||
			(r.Evidence == rules.Documented) != (r.Source != "") || checks != 1 || slices.Contains(ids, r.ID) {
			t.Errorf("%s is incomplete or repeated", r.ID)
		}
		ids = append(ids, r.ID)
	}
	if fixtures, _ := os.ReadDir("../testdata/rules"); len(fixtures) != len(ids) {
		t.Errorf("%d fixtures for %d rules", len(fixtures), len(ids))
	}
}

func TestAFailingRuleSparesTheRest(t *testing.T) {
	catalogue := rules.All
	defer func() { rules.All = catalogue }()
	rules.All = append([]*rules.Rule{
		{ID: "PANICS", Severity: rules.Error, Page: func(*fact.Page, *rules.Reporter) { panic("oops") }},
		{ID: "BAD-SQL", Severity: rules.Error, Site: "SELECT 1, 2, 3, nonsense"},
	}, catalogue...)

	c := newSite(t, "-- / --\n<p>No title").crawl(t, Options{URL: home})
	equal(t, "runs", rows(t, c, `SELECT rule, state FROM rule_runs WHERE rule IN ('PANICS', 'BAD-SQL', 'TITLE-MISSING', 'SITEMAP-MALFORMED') ORDER BY 1`), `
		BAD-SQL failed
		PANICS failed
		SITEMAP-MALFORMED skipped
		TITLE-MISSING ran`)
	equal(t, "errors", rows(t, c, `SELECT rule FROM findings WHERE severity = 'error'`), "TITLE-MISSING")
	contains(t, "notices", strings.Join(c.Notices, " "), "2 rules failed")
}
