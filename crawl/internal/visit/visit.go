// Package visit turns a [fact.Request] into a [fact.Result]: it fetches, parses
// and runs the rules that need only that one answer. It touches no database.
package visit

import (
	"bytes"
	"context"
	"net/http/cookiejar"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/fetch"
	"github.com/sitesonde/sitesonde/crawl/internal/parse"
	"github.com/sitesonde/sitesonde/crawl/internal/rules"
)

var (
	buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	encoder = sync.OnceValue(func() *zstd.Encoder {
		// Only an invalid option can fail.
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
		return e
	})
)

// A Visitor is safe for concurrent use.
type Visitor struct {
	Client   *fetch.Client
	KeepHTML bool
}

// Visit carries out one request. After walking a loop, the result is that of
// whichever of the loop's URLs broke out of it.
func (v *Visitor) Visit(ctx context.Context, req fact.Request) fact.Result {
	buf := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buf)
	buf.Reset()

	var answer fetch.Answer
	if len(req.Loop) > 0 {
		answer = v.walkLoop(ctx, req, buf)
	} else {
		answer = v.Client.Page(ctx, req.URL, nil, buf)
	}
	result := fact.Result{Response: answer.Response}
	if req.StatusOnly || answer.Failure != "" {
		return result
	}
	if answer.IsPage {
		page := parse.Page(answer.URL, answer.Header, answer.Body)
		page.Status, page.Truncated = answer.Status, answer.Truncated
		page.FetchedAt, page.GoogleBlocked = time.Now(), req.GoogleBlocked
		result.Page = page
		if v.KeepHTML {
			result.HTML = encoder().EncodeAll(answer.Body, make([]byte, 0, len(answer.Body)/4))
		}
	}
	rules.Judge(&result)
	return result
}

// walkLoop goes round the loop twice at most, keeping cookies.
func (v *Visitor) walkLoop(ctx context.Context, req fact.Request, buf *bytes.Buffer) fetch.Answer {
	jar, _ := cookiejar.New(nil) // never fails
	answer := v.Client.Page(ctx, req.URL, jar, buf)
	for hop := 0; hop < 2*len(req.Loop) && slices.Contains(req.Loop, answer.RedirectTo); hop++ {
		answer = v.Client.Page(ctx, answer.RedirectTo, jar, buf)
	}
	return answer
}
