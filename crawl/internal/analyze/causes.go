package analyze

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"strings"

	"github.com/sitesonde/sitesonde/crawl/internal/rules"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

// A cause is one thing to fix.
type cause struct {
	id, rule, severity, place string
	findings, pages           int
	// reach counts the pages affected, each from 1 to 2 by its link score.
	reach float64
	// late is set for all but the first few causes of a rule, so that one rule
	// cannot fill an answer.
	late bool

	example struct {
		url, target, message string
		line                 int
	}
}

const causesPerRuleFirst = 5

// group gives each of a rule's findings its cause.
func (a *analysis) group(rule *rules.Rule) {
	type groupKey struct{ host, severity, key string }
	hits := a.loadHits(rule)
	slices.SortFunc(hits, func(x, y *hit) int {
		return cmp.Or(cmp.Compare(x.url, y.url), cmp.Compare(x.source, y.source), cmp.Compare(x.line, y.line), cmp.Compare(x.subject, y.subject))
	})
	if rule.ID == brokenLinkRule {
		a.mostBroken = mostOnOnePage(hits)
	}
	for _, level := range a.levels(rule) {
		groups := map[groupKey][]*hit{}
		for _, h := range hits {
			if key := level.key(h); key != "" {
				k := groupKey{h.host(), h.severity, key}
				groups[k] = append(groups[k], h)
			}
		}
		taken := map[*hit]bool{}
		for k, group := range groups {
			if findingsIn(group) < level.least || level.accepts != nil && !level.accepts(group) {
				continue
			}
			if level.byContent {
				k.key = scope.Relative(group[0].url) + " " + k.severity
			}
			if len(a.hosts) <= 1 || a.FollowsLinks && k.host == scope.Host(a.site) {
				k.host = "" // so that staging and production agree on ids
			}
			a.addCause(rule, causeID(rule.ID, k.severity, level.name, k.host, k.key), level.place(group), group)
			for _, h := range group {
				taken[h] = true
			}
		}
		hits = slices.DeleteFunc(hits, func(h *hit) bool { return taken[h] })
	}
}

func findingsIn(group []*hit) (n int) {
	for _, h := range group {
		n += h.findings
	}
	return n
}

func mostOnOnePage(hits []*hit) (most int) {
	counts := map[string]int{}
	for _, h := range hits {
		if h.alone {
			counts[h.source]++
			most = max(most, counts[h.source])
		}
	}
	return most
}

// causeID has 40 bits: among 10,000 causes, two collide in one crawl of 20,000,
// and then share a row.
func causeID(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:5]))
}

func (a *analysis) addCause(rule *rules.Rule, id, place string, group []*hit) {
	c := &cause{id: id, rule: rule.ID, severity: group[0].severity, place: place, findings: findingsIn(group)}
	if a.oneSite() {
		c.place = strings.ReplaceAll(place, a.site+"/", "/")
	}
	a.newWalk()
	for _, h := range group {
		for page := range a.affected(h) {
			if a.meet(page) {
				c.pages++
				c.reach += 1 + float64(int(a.nodes[page].score))/128 // sums exactly, in any order
			}
		}
		switch {
		case rule.Link != "":
			a.Exec(`UPDATE link_finding SET cause_id = ? WHERE rule = ? AND link_id = ?`, id, rule.ID, h.id)
		case h.causeID != id || h.sources > 0:
			a.Exec(`UPDATE finding SET cause_id = ?, line = ?, source_id = ?, sources = ? WHERE id = ?`,
				id, store.OrNull(h.line), store.OrNull(h.sourceID), store.OrNull(h.sources), h.id)
		}
	}

	h := slices.MinFunc(group, func(x, y *hit) int {
		return cmp.Or(a.nearer(cmp.Or(x.sourceID, x.node), cmp.Or(y.sourceID, y.node)), cmp.Compare(x.line, y.line))
	})
	c.example.url, c.example.line, c.example.message = h.url, h.line, h.message
	switch {
	case rule.Link != "" && h.subject != "":
		c.example.url, c.example.target = h.source, h.url+"#"+h.subject
	case h.sources > 0:
		c.example.url, c.example.target = h.source, h.url
	case rule.Group == rules.BySitemap:
		c.example.url, c.example.target = h.subject, h.url
	}
	a.causes = append(a.causes, c)
}

// saveCauses ranks the causes by severity, then by reach.
func (a *analysis) saveCauses() {
	lateness := map[bool]int{true: 1}
	byRank := func(x, y *cause) int {
		return cmp.Or(
			cmp.Compare(slices.Index(rules.Severities, x.severity), slices.Index(rules.Severities, y.severity)),
			cmp.Compare(lateness[x.late], lateness[y.late]),
			cmp.Compare(y.reach, x.reach), cmp.Compare(y.findings, x.findings), cmp.Compare(x.id, y.id))
	}
	slices.SortFunc(a.causes, byRank)
	perRule := map[string]int{}
	for _, c := range a.causes {
		perRule[c.rule]++
		c.late = perRule[c.rule] > causesPerRuleFirst
	}
	slices.SortFunc(a.causes, byRank)
	for i, c := range a.causes {
		a.Exec(`INSERT INTO cause VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT (id) DO UPDATE SET findings = findings + excluded.findings`, i+1, c.id, c.rule, c.severity, c.findings, c.pages,
			c.place, c.example.url, store.OrNull(c.example.line), store.OrNull(c.example.target), c.example.message)
	}
}
