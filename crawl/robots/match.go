package robots

import (
	"slices"
	"strings"
)

// A Verdict says whether a bot may fetch a URL, and why.
type Verdict struct {
	Allowed bool
	Line    int    // 0 when no rule decides
	Rule    string // the deciding line as written
}

// Test judges a path, with its query, for the bot with the given product token.
// The longest matching pattern decides, and Allow wins a tie.
func (f *File) Test(agent, path string) Verdict {
	agent = strings.ToLower(agent)
	if !slices.ContainsFunc(f.groups, func(g group) bool { return slices.Contains(g.agents, agent) }) {
		agent = "*"
	}
	path = escape(path)
	best := rule{allow: true}
	for _, g := range f.groups {
		if !slices.Contains(g.agents, agent) {
			continue
		}
		for _, r := range g.rules {
			outranks := len(r.pattern) > len(best.pattern) || len(r.pattern) == len(best.pattern) && r.allow && !best.allow
			if outranks && matches(r.pattern, path) {
				best = r
			}
		}
	}
	return Verdict{Allowed: best.allow, Line: best.line, Rule: best.text}
}

// matches never backtracks: taking each piece between wildcards at its earliest
// place leaves the most room for the rest.
func matches(pattern, path string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	piece, pattern, more := strings.Cut(pattern, "*")
	path, ok := strings.CutPrefix(path, piece)
	for ok && more {
		if piece, pattern, more = strings.Cut(pattern, "*"); !more && anchored {
			return strings.HasSuffix(path, piece)
		}
		_, path, ok = strings.Cut(path, piece)
	}
	return ok && (!anchored || path == "")
}
