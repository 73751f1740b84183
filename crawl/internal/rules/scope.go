package rules

var scopeRules = []*Rule{rateLimited, botWall, coverage}

// unverified selects each origin with URLs that ended in the given failure.
func unverified(failure, what string) string {
	return `SELECT id, url_origin(url), count(*) || iif(count(*) = 1, ' URL ', ' URLs ') || '` + what + `, such as ' || min(url), NULL
		FROM url WHERE failure = '` + failure + `' GROUP BY 2`
}

var rateLimited = &Rule{
	ID: "SCOPE-RATE-LIMITED", Severity: Info, Group: ByWholeSite,
	Title:    "Some URLs were throttled and could not be verified",
	Why:      "The server still asked us to slow down after pauses. This says nothing about the pages.",
	Fix:      "Resume the crawl later, or crawl again with a lower concurrency.",
	Limits:   "Covers 429, 430, and 503 with Retry-After.",
	Evidence: Observed,
	Site:     unverified("throttled", "stayed throttled"),
}

var botWall = &Rule{
	ID: "SCOPE-BOT-WALL", Severity: Info, Group: ByWholeSite,
	Title:    "A bot challenge stood in for some URLs",
	Why:      "They were not audited. Search engines may still be let through.",
	Fix:      "Allow this machine in the site's firewall, then resume the crawl.",
	Limits:   "Knows the challenges of common firewalls only.",
	Evidence: Observed,
	Site:     unverified("challenged", "met a challenge"),
}

var coverage = &Rule{
	ID: "SCOPE-COVERAGE", Severity: Info, Group: ByWholeSite,
	Title:    "What the audit covered",
	Why:      "No finding is made on what was not fetched.",
	Fix:      "Nothing to fix.",
	Limits:   "Knows only the URLs that the crawl came upon.",
	Evidence: Observed,
	Site: `SELECT 0, site, iif(complete, 'complete', 'incomplete') || ' (' || coalesce(stop_reason, 'running') || '); URLs known ' || known ||
			', requested ' || done || ', pending ' || pending || ', unverified ' || unverified ||
			coalesce('; skipped: ' || (SELECT group_concat(key || ' ' || value, ', ') FROM json_each(skipped)), '') ||
			'; rules not run ' || (SELECT count(*) FROM rule_run WHERE state != 'ran'), NULL
		FROM run`,
}
