package analyze

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/sitesonde/sitesonde/crawl/internal/rules"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

// A level is one way in which the hits on a host can share a cause. Each level
// sees the hits that those before it left.
type level struct {
	name string
	// key is equal for hits that go together, and "" for one that the level cannot take.
	key func(*hit) string
	// least is the number of findings that makes a group, unless accepts decides.
	least   int
	accepts func(group []*hit) bool
	// byContent is set when key depends on content, and so must stay out of the id.
	byContent bool
	place     func(group []*hit) string
}

func (a *analysis) levels(rule *rules.Rule) []level {
	switch {
	case rule.Link != "":
		return []level{ownFragment, template, sourceAndFolder, linkInLanguages, linkTarget}
	case rule.Group == rules.ByLinks:
		return []level{a.wholeHost(), template, sourceAndFolder, pathInLanguages, pattern, oneURL}
	case rule.Group == rules.ByServer:
		return []level{a.wholeHost(), pathInLanguages, pattern, oneURL}
	case rule.Group == rules.ByValue:
		return []level{sharedValue}
	case rule.Group == rules.BySitemap:
		return []level{sitemapFile}
	case rule.Group == rules.ByWholeSite:
		return []level{wholeSite}
	case rule.Group == rules.BySubject:
		return []level{a.mostPages(), sharedSubject, a.sameBody(), pathInLanguages, folder, scattered, oneURL}
	}
	return []level{a.mostPages(), a.sameBody(), pathInLanguages, folder, scattered, oneURL}
}

func all(*hit) string { return "all" }

func (a *analysis) wholeHost() level {
	return level{name: "host", key: all,
		accepts: func(group []*hit) bool { return len(group) > 1 && len(group) == a.hosts[group[0].host()].requested },
		place:   func(group []*hit) string { return "every URL requested from " + group[0].host() },
	}
}

func (a *analysis) mostPages() level {
	return level{name: "most", key: all,
		accepts: func(group []*hit) bool {
			return len(group) >= templatePages && len(group)*2 >= a.hosts[group[0].host()].pages
		},
		place: func(group []*hit) string {
			return "most pages of " + group[0].host() + ", so probably their template"
		},
	}
}

func (a *analysis) sameBody() level {
	return level{name: "body", least: 2, byContent: true,
		key: func(h *hit) string {
			if body := a.nodes[h.node].body; body != 0 {
				return fmt.Sprint(body)
			}
			return ""
		},
		place: func(group []*hit) string { return group[0].url + " and its exact copies" },
	}
}

var (
	ownFragment = level{name: "own", least: templatePages,
		key: func(h *hit) string {
			if h.own {
				return h.subject
			}
			return ""
		},
		place: func(group []*hit) string { return "links to #" + group[0].subject + " within many pages" },
	}
	template = level{name: "template",
		key:   func(h *hit) string { return h.region },
		place: func(group []*hit) string { return "links in the shared " + group[0].region + " to " + targetsOf(group) },
	}
	sourceAndFolder = level{name: "source", least: 2,
		key: func(h *hit) string {
			if h.alone {
				return scope.Relative(h.source) + " " + folderOf(h.url)
			}
			return ""
		},
		place: linksTo,
	}
	linkInLanguages = level{name: "languages",
		key:     func(h *hit) string { return inAnyLanguage(h.url) },
		accepts: spansURLs,
		place:   func(group []*hit) string { return "links to " + inAnyLanguage(group[0].url) + " in several languages" },
	}
	linkTarget = level{name: "target", key: func(h *hit) string { return scope.Relative(h.url) }, place: linksTo}

	pathInLanguages = level{name: "languages",
		key:     func(h *hit) string { return inAnyLanguage(h.url) },
		accepts: spansURLs,
		place:   func(group []*hit) string { return inAnyLanguage(group[0].url) + " in several languages" },
	}
	pattern = level{name: "pattern", least: 3, key: patternOf,
		place: func(group []*hit) string { return "URLs like " + scope.Origin(group[0].url) + patternOf(group[0]) },
	}
	folder = level{name: "folder", least: 3,
		key: func(h *hit) string { return folderOf(h.url) },
		place: func(group []*hit) string {
			if folderOf(group[0].url) == "/" {
				return "pages at the top level of " + group[0].host()
			}
			return "pages under " + targetsOf(group)
		},
	}
	scattered = level{name: "scattered", least: 4, key: all,
		place: func(group []*hit) string { return "scattered pages of " + group[0].host() },
	}
	oneURL = level{name: "url",
		key: func(h *hit) string { return scope.Relative(h.url) },
		place: func(group []*hit) string {
			if group[0].sources > 0 {
				return linksTo(group)
			}
			return group[0].url
		},
	}
	sharedSubject = level{name: "subject", least: 2, byContent: true, key: subjectOf,
		place: func(group []*hit) string { return "pages with " + group[0].subject },
	}
	sharedValue = level{name: "value", byContent: true, key: subjectOf,
		place: func(group []*hit) string { return fmt.Sprintf("%s and %d more", group[0].url, len(group)-1) },
	}
	sitemapFile = level{name: "sitemap",
		key:   func(h *hit) string { return scope.Relative(h.subject) },
		place: func(group []*hit) string { return "entries of " + group[0].subject },
	}
	wholeSite = level{name: "site", key: all, place: func(group []*hit) string { return group[0].host() }}
)

func (h *hit) host() string   { return scope.Host(h.url) }
func subjectOf(h *hit) string { return h.subject }

func spansURLs(group []*hit) bool {
	return slices.ContainsFunc(group, func(h *hit) bool { return h.url != group[0].url })
}

func linksTo(group []*hit) string {
	first := group[0]
	if slices.ContainsFunc(group, func(h *hit) bool { return !h.alone || h.source != first.source }) {
		return "links to " + targetsOf(group)
	}
	if first.source == targetsOf(group) {
		return "links within " + first.source
	}
	return "links on " + first.source + " to " + targetsOf(group)
}

// targetsOf names a group's one URL, or else the folder that holds them all.
func targetsOf(group []*hit) string {
	first := group[0].url
	if !spansURLs(group) {
		return first
	}
	common := scope.Path(first)
	for _, h := range group {
		for !strings.HasSuffix(common, "/") || !strings.HasPrefix(scope.Path(h.url), common) {
			common = common[:len(common)-1]
		}
	}
	if common == "/" {
		return "several URLs"
	}
	return scope.Origin(first) + common
}

var languageFolder = regexp.MustCompile(`(?i)^/([a-z]{2})([-_]([a-z]{2}|hans|hant|\d{3}))?/`)

// cutLanguage splits a leading folder such as /de or /pt-BR from a path.
func cutLanguage(path string) (lang, rest string) {
	if m := languageFolder.FindStringSubmatch(path); m != nil {
		if _, err := language.ParseBase(m[1]); err == nil {
			return path[:len(m[0])-1], path[len(m[0])-1:]
		}
	}
	return "", path
}

func inAnyLanguage(url string) string {
	if lang, rest := cutLanguage(scope.Relative(url)); lang != "" {
		return "/*" + rest
	}
	return ""
}

// folderOf returns the first folder of a URL below any language folder.
func folderOf(url string) string {
	lang, rest := cutLanguage(scope.Path(url))
	return lang + scope.TopFolder(scope.Origin(url)+rest)
}

var variablePart = regexp.MustCompile(`=[^&]*|\d+`)

func patternOf(h *hit) string {
	if folder := folderOf(h.url); folder != "/" {
		return folder + "*"
	}
	return variablePart.ReplaceAllString(scope.Relative(h.url), "*")
}
