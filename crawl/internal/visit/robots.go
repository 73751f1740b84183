package visit

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/fetch"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
	"github.com/sitesonde/sitesonde/crawl/robots"
)

// A Gate reads each origin's robots.txt once and judges URLs by it. It is safe
// for concurrent use.
type Gate struct {
	Client     *fetch.Client
	RetryDelay time.Duration

	mu      sync.Mutex
	origins map[string]func() robotsFile
}

// A Pass is the gate's answer for one URL.
type Pass struct {
	// Denied says why the URL may not be requested; it is empty if it may.
	Denied string
	// Unavailable is set when the reason is that robots.txt could not be read.
	Unavailable   bool
	GoogleBlocked bool
	// Down is the response that stands for every URL of an origin which twice
	// could not be connected to.
	Down *fact.Response
}

type robotsFile struct {
	rules *robots.File // nil when the file is unavailable
	fact.Response
}

// Check judges url, first reading its robots.txt if need be.
func (g *Gate) Check(ctx context.Context, url string) Pass {
	origin := scope.Origin(url)
	switch file := g.file(ctx, origin); {
	case file.rules != nil:
		path := scope.Relative(url)
		pass := Pass{GoogleBlocked: !file.rules.Test("googlebot", path).Allowed}
		if v := file.rules.Test(fetch.Token, path); !v.Allowed {
			pass.Denied = fmt.Sprintf("line %d of robots.txt", v.Line)
		}
		return pass
	case file.Status == 0 && file.Failure != fact.NoResponse && scope.Origin(file.URL) == origin:
		return Pass{Down: &fact.Response{URL: url, Failure: file.Failure, Detail: file.Detail}}
	case file.Status >= http.StatusBadRequest:
		return Pass{Denied: fmt.Sprintf("robots.txt answered %d", file.Status), Unavailable: true}
	default:
		return Pass{Denied: "robots.txt could not be read: " + file.Detail, Unavailable: true}
	}
}

func (g *Gate) file(ctx context.Context, origin string) robotsFile {
	g.mu.Lock()
	load, ok := g.origins[origin]
	if !ok {
		if g.origins == nil {
			g.origins = map[string]func() robotsFile{}
		}
		load = sync.OnceValue(func() robotsFile { return g.load(ctx, origin) })
		g.origins[origin] = load
	}
	g.mu.Unlock()
	return load()
}

// load follows RFC 9309: no file allows everything, and a file that cannot be
// read allows nothing. Like Google, it counts 429 among the latter.
func (g *Gate) load(ctx context.Context, origin string) robotsFile {
	a := g.Client.File(ctx, origin+"/robots.txt", robots.MaxBytes, g.RetryDelay)
	switch {
	case a.Status/100 == 2 && a.Failure == "":
		return robotsFile{rules: robots.Parse(a.Body)}
	case a.Status >= 300 && a.Status < 500 && a.Status != http.StatusTooManyRequests:
		return robotsFile{rules: &robots.File{}}
	}
	return robotsFile{Response: a.Response}
}
