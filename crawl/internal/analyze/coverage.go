package analyze

import (
	"encoding/json"
	"fmt"

	"github.com/sitesonde/sitesonde/crawl/internal/store"
)

// The reasons for which a crawl ends.
const (
	Finished = "finished"
	MaxPages = "max_pages"
	User     = "user"
	Blocked  = "blocked"
)

// hostCounts is what an audited host gave.
type hostCounts struct{ requested, pages int }

// isUnverified holds for a URL that was to be requested but could not be judged.
const isUnverified = `failure NOT IN ('unreachable', 'no_response')`

func (a *analysis) count(query string, args ...any) int {
	return store.Value[int](a.Conn, query, args...)
}

// saveCoverage decides whether the crawl may call itself complete.
func (a *analysis) saveCoverage() {
	a.site, a.hosts = store.Value[string](a.Conn, `SELECT site FROM run`), map[string]hostCounts{}
	for row := range a.Rows(`SELECT host, sum(state = 'done'), count(p.url_id) FROM url u LEFT JOIN page p ON p.url_id = u.id
		WHERE audited GROUP BY host`) {
		var host string
		var counts hostCounts
		row.Scan(&host, &counts.requested, &counts.pages)
		a.hosts[host] = counts
	}

	unverified := a.count(`SELECT count(*) FROM url WHERE failure IS NOT NULL AND ` + isUnverified)
	turnedAway := a.count(`SELECT count(*) FROM url WHERE failure IN ('throttled', 'challenged', 'robots_unavailable')
		OR ? AND skip_reason = 'robots'`, len(a.pages) == 0)
	if a.StopReason == Finished && turnedAway > len(a.pages) {
		a.StopReason = Blocked
	}
	a.complete = a.StopReason == Finished && unverified == 0 && (len(a.pages) > 0 || !a.FollowsLinks) &&
		a.count(`SELECT pending + coalesce(skipped ->> 'depth', 0) FROM run`) == 0 && a.unreadSitemaps() == 0
	a.Exec(`UPDATE run SET analysed = pages, hosts = ?, unverified = ?, complete = ?, stop_reason = ?`,
		len(a.hosts), unverified, a.complete, store.OrNull(a.StopReason))
}

// unreadSitemaps counts the sitemap files from which entries may be missing.
func (a *analysis) unreadSitemaps() int {
	return a.count(`SELECT count(*) FROM sitemap_file WHERE status / 100 != 2 OR failure IS NOT NULL
		OR url IN (SELECT file FROM sitemap_problem WHERE partial)`)
}

// oneSite reports whether a path is enough to name a URL of the crawl.
func (a *analysis) oneSite() bool { return len(a.hosts) <= 1 || a.FollowsLinks }

func (a *analysis) notChecked() []string {
	list := []string{"links to other sites", "images, scripts and styles", "what JavaScript adds"}
	if !a.FollowsLinks {
		list = append(list, "links to unlisted URLs", "click depth and internal linking")
	}
	if !a.ReadSitemap {
		list = append(list, "sitemaps (mode=sitemap)")
	}
	if !a.ReadRobots {
		list = append(list, "robots.txt (robots=ignore)")
	}
	return list
}

func jsonList(list []string) string {
	text, _ := json.Marshal(append([]string{}, list...)) // strings cannot fail
	return string(text)
}

// counted returns "1 page" or "2 pages".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
