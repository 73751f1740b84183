package crawl

import "github.com/sitesonde/sitesonde/crawl/internal/rules"

// A Rule explains one check of the audit.
type Rule struct {
	ID       string `json:"id"`
	Severity string `json:"severity"`
	Title    string `json:"title"`
	Why      string `json:"why"`
	Fix      string `json:"fix"`
	Limits   string `json:"limits"`   // what it does not check
	Evidence string `json:"evidence"` // documented, observed or unproven
	Source   string `json:"source,omitempty"`
}

// Rules lists every rule, by topic.
func Rules() []Rule {
	list := make([]Rule, len(rules.All))
	for i, r := range rules.All {
		list[i] = Rule{r.ID, r.Severity, r.Title, r.Why, r.Fix, r.Limits, r.Evidence, r.Source}
	}
	return list
}
