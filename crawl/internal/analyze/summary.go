package analyze

import (
	"fmt"
	"strings"

	"github.com/sitesonde/sitesonde/crawl/internal/rules"
)

// brokenLinkRule gets a sentence of its own in the summary.
const brokenLinkRule = "HTTP-NOT-FOUND"

// The summary and the notices are our own wording. They may hold numbers and
// host names, and no other text from the site.
func (a *analysis) saveSummary() {
	notices := a.notices()
	a.Exec(`UPDATE run SET summary = ?, notices = ?, not_checked = ?`,
		strings.Join(a.summary(len(notices) > 0), " "), jsonList(notices), jsonList(a.notChecked()))
}

func (a *analysis) summary(hasNotices bool) (sentences []string) {
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if a.StopReason == Blocked {
		say("The crawl was blocked, and what it could not fetch is not judged.")
	}
	switch pending := a.count(`SELECT pending FROM run`); {
	case len(a.pages) == 0 && hasNotices:
		say("No page could be audited; see the notices.")
	case len(a.pages) == 0:
		say("No page could be audited.")
	case pending > 0:
		say("%s audited, with %s still to request.", counted(len(a.pages), "page"), counted(pending, "URL"))
	case !a.oneSite():
		say("%s on %s.", counted(len(a.pages), "page"), counted(len(a.hosts), "host"))
	default:
		say("%s.", counted(len(a.pages), "page"))
	}

	var broken, brokenCauses int
	findings, causes := map[string]int{}, map[string]int{}
	for _, c := range a.causes {
		if c.rule == brokenLinkRule {
			broken, brokenCauses = broken+c.findings, brokenCauses+1
		} else {
			findings[c.severity] += c.findings
			causes[c.severity]++
		}
	}
	switch {
	case broken > brokenCauses && a.mostBroken*2 > broken:
		say("%d broken link targets come from %s; one page holds %d of them.", broken, counted(brokenCauses, "cause"), a.mostBroken)
	case broken > brokenCauses:
		say("%d broken link targets come from %s.", broken, counted(brokenCauses, "cause"))
	case broken > 0:
		say("%s.", counted(broken, "missing URL"))
	case hasNotices && len(a.pages) > 0:
		say("Read the notices first.")
	case findings[rules.Error] == 0 && a.complete && len(a.pages) > 0:
		say("No errors.")
	}

	var rest []string
	for _, severity := range []string{rules.Error, rules.Warning, rules.Notice} {
		if n := findings[severity]; n > 0 {
			rest = append(rest, fmt.Sprintf("%s (%s)", counted(n, severity), counted(causes[severity], "cause")))
		}
	}
	if len(rest) > 0 && broken > 0 {
		say("Also %s.", strings.Join(rest, ", "))
	} else if len(rest) > 0 {
		say("%s.", strings.Join(rest, ", "))
	}
	return sentences
}
