package crawl

import (
	"cmp"
	"fmt"
	"time"
)

// The modes of a crawl.
const (
	ModeSite    = "site"
	ModeList    = "list"
	ModeSitemap = "sitemap"
)

// Options say what to crawl and how. A zero or nil field takes its default.
// The tags are the source of the tools' schemas, the CLI's flags and the docs.
type Options struct {
	Mode       string   `json:"mode,omitempty" enum:"site,list,sitemap" doc:"site follows links from url; list audits exactly urls or urls_file; sitemap audits exactly the URLs of sitemap_url. Inferred when absent."`
	URL        string   `json:"url,omitempty" doc:"Where a site crawl starts. Without a scheme: https, or http on localhost."`
	URLs       []string `json:"urls,omitempty" doc:"The URLs to audit in list mode; they may span sites."`
	URLsFile   string   `json:"urls_file,omitempty" doc:"Absolute path of a text or CSV file of URLs, in place of urls."`
	SitemapURL string   `json:"sitemap_url,omitempty" doc:"URL of the sitemap or sitemap index to audit; it may be gzipped."`
	CommonOptions
	MaxDepth       *int    `json:"max_depth,omitempty" min:"0" max:"1000" doc:"Follow links at most this many clicks from url; 0 is url alone. Default: no limit."`
	TimeoutSeconds float64 `json:"timeout_seconds,omitempty" min:"0.1" max:"300" default:"20" doc:"Time allowed for each whole response."`
	KeepHTML       *bool   `json:"keep_html,omitempty" default:"true" doc:"Store each page's compressed HTML with the crawl."`
}

// CommonOptions are the options that matter most in every mode.
type CommonOptions struct {
	MaxPages    *int   `json:"max_pages,omitempty" min:"0" doc:"Stop after this many HTML pages; 0 is all. Default: 10000 in site mode, else all."`
	Concurrency int    `json:"concurrency,omitempty" min:"1" max:"30" default:"5" doc:"Requests at once to each host."`
	Robots      string `json:"robots,omitempty" enum:"respect,ignore" default:"respect" doc:"Whether to obey robots.txt. Ignore it only on a site of your own."`
}

const (
	defaultMaxPages = 10_000
	maxConcurrency  = 30
	maxDepth        = 1000
)

// withDefaults returns the effective options.
func (o Options) withDefaults() (Options, error) {
	if err := o.inferMode(); err != nil {
		return o, err
	}
	if o.MaxPages == nil {
		if o.MaxPages = new(0); o.Mode == ModeSite {
			o.MaxPages = new(defaultMaxPages)
		}
	}
	if o.Mode != ModeSite {
		o.MaxDepth = nil // no link is followed, so any limit holds
	}
	o.Concurrency = cmp.Or(o.Concurrency, 5)
	o.Robots = cmp.Or(o.Robots, "respect")
	o.TimeoutSeconds = cmp.Or(o.TimeoutSeconds, 20)
	o.KeepHTML = cmp.Or(o.KeepHTML, new(true))
	switch {
	case *o.MaxPages < 0:
		return o, fmt.Errorf("max_pages: %d is negative; use 0 for all", *o.MaxPages)
	case o.MaxDepth != nil && (*o.MaxDepth < 0 || *o.MaxDepth > maxDepth):
		return o, fmt.Errorf("max_depth: %d is out of range; use 0 to %d", *o.MaxDepth, maxDepth)
	case o.Concurrency < 1 || o.Concurrency > maxConcurrency:
		return o, fmt.Errorf("concurrency: %d is out of range; use 1 to %d", o.Concurrency, maxConcurrency)
	case o.TimeoutSeconds < 0:
		return o, fmt.Errorf("timeout_seconds: %v is negative; leave it out for the default", o.TimeoutSeconds)
	case o.Robots != "respect" && o.Robots != "ignore":
		return o, fmt.Errorf("robots: %q is not known; use respect or ignore", o.Robots)
	}
	return o, nil
}

// inferMode checks that there is one target, and that it suits the mode.
func (o *Options) inferMode() error {
	if o.Mode == ModeList && o.URL != "" && len(o.URLs) == 0 {
		o.URL, o.URLs = "", []string{o.URL}
	}
	var name, mode string
	for _, target := range []struct {
		given      bool
		name, mode string
	}{
		{o.URL != "", "url", ModeSite}, {len(o.URLs) > 0, "urls", ModeList},
		{o.URLsFile != "", "urls_file", ModeList}, {o.SitemapURL != "", "sitemap_url", ModeSitemap},
	} {
		if !target.given {
			continue
		}
		if name != "" {
			return fmt.Errorf("%s and %s: a crawl has one target; leave one out", name, target.name)
		}
		name, mode = target.name, target.mode
	}
	needs, known := map[string]string{
		"":       "url for a site, urls or urls_file for a list, or sitemap_url",
		ModeSite: "url", ModeList: "urls or urls_file", ModeSitemap: "sitemap_url",
	}[o.Mode]
	switch {
	case !known:
		return fmt.Errorf("mode: %q is not known; use site, list or sitemap", o.Mode)
	case name == "":
		return fmt.Errorf("nothing to crawl; give %s", needs)
	case o.Mode != "" && o.Mode != mode:
		return fmt.Errorf("%s: is for %s mode; for %s mode give %s", name, mode, o.Mode, needs)
	}
	o.Mode = mode
	return nil
}

func (o *Options) timeout() time.Duration {
	return time.Duration(o.TimeoutSeconds * float64(time.Second))
}
