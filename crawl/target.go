package crawl

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sitesonde/sitesonde/crawl/internal/scope"
	"github.com/sitesonde/sitesonde/crawl/internal/urllist"
)

// A target is where a crawl starts: its start URLs, or the sitemap's URL.
type target struct {
	urls   []string
	notice string // what was wrong with a list
}

func (e *Engine) readTarget(o Options) (target, error) {
	switch {
	case o.URL != "":
		return oneURL("url", o.URL)
	case o.SitemapURL != "":
		return oneURL("sitemap_url", o.SitemapURL)
	case len(o.URLs) > 0:
		list, err := urllist.FromStrings(o.URLs)
		return listTarget("urls", "entry", list, err)
	case e.config.NoLocalFiles:
		return target{}, errors.New("urls_file: this server reads no local files, because other machines can reach it; pass the URLs in urls")
	}
	path, err := filepath.Abs(o.URLsFile)
	if err != nil {
		return target{}, fmt.Errorf("urls_file: %w", err)
	}
	list, err := urllist.FromFile(path)
	return listTarget("urls_file "+path, "line", list, err)
}

func oneURL(argument, raw string) (target, error) {
	url, err := scope.Typed(raw)
	if err != nil {
		return target{}, fmt.Errorf("%s: %w", argument, err)
	}
	return target{urls: []string{url}}, nil
}

// listTarget names rejected entries by number alone: a file given by mistake
// must not leak into an answer.
func listTarget(argument, unit string, list urllist.List, err error) (target, error) {
	if err != nil {
		return target{}, fmt.Errorf("%s: %w", argument, err)
	}
	if len(list.URLs) == 0 {
		return target{}, fmt.Errorf("%s: has no valid URL; %s %d: %w", argument, unit, list.Rejected[0], list.Reason)
	}
	var notices []string
	if len(list.Rejected) > 0 {
		const shown = 10
		var numbers []string
		for _, n := range list.Rejected[:min(len(list.Rejected), shown)] {
			numbers = append(numbers, strconv.Itoa(n))
		}
		if more := len(list.Rejected) - shown; more > 0 {
			numbers = append(numbers, fmt.Sprintf("and %d more", more))
		}
		notices = append(notices, fmt.Sprintf("Left out of the list: %s %s (%v).", unit, strings.Join(numbers, ", "), list.Reason))
	}
	if list.Doubtful {
		notices = append(notices, "Every line has a separator, and was read whole as one URL. If the file is a table, add a header row.")
	}
	return target{urls: list.URLs, notice: strings.Join(notices, " ")}, nil
}
