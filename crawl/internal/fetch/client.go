// Package fetch is the only HTTP client. It makes one request per call and
// describes whatever happened as data: a broken site is no error.
package fetch

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

const (
	// Token is our name in robots.txt.
	Token     = "sitesonde"
	userAgent = "Mozilla/5.0 (compatible; " + Token + "; +https://github.com/sitesonde/sitesonde)"
	accept    = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"

	// MaxPageBytes is how much of a page is read, after decompression.
	MaxPageBytes   = 16 << 20
	maxHeaderBytes = 512 << 10
	maxFileHops    = 5
)

// A Client makes the requests of one crawl.
type Client struct {
	transport *http.Transport
	timeout   time.Duration
}

// NewTransport returns the transport that crawls use.
func NewTransport() *http.Transport {
	return &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            (&net.Dialer{Control: checkAddress}).DialContext,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true, // the body is sniffed, since servers mislabel it
		MaxIdleConns:           256,
		MaxIdleConnsPerHost:    32,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: maxHeaderBytes,
		ReadBufferSize:         32 << 10,
	}
}

// New returns a client that allows each response the timeout, body included.
func New(transport *http.Transport, timeout time.Duration) *Client {
	return &Client{transport: transport, timeout: timeout}
}

// Close drops the client's connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// An Answer is a response with as much of its body as is of use.
type Answer struct {
	fact.Response
	Header    http.Header
	Body      []byte
	Truncated bool
	// IsPage is set for a 2xx answer that a browser would show as HTML.
	IsPage bool
}

// Page requests a URL without following redirects. Only a page's body is read
// in full, into buf. The jar may be nil.
func (c *Client) Page(ctx context.Context, target string, jar http.CookieJar, buf *bytes.Buffer) Answer {
	return c.get(ctx, target, jar, func(a *Answer, resp *http.Response) error { return a.readPage(resp, buf) })
}

// File requests a file such as robots.txt, following up to five redirects, and
// reads at most one byte more than limit. A fault that may pass gets a second
// try after retryDelay.
func (c *Client) File(ctx context.Context, target string, limit int, retryDelay time.Duration) Answer {
	a := c.follow(ctx, target, limit)
	if !a.MayPass() && a.Failure != fact.Throttled {
		return a
	}
	select {
	case <-ctx.Done():
		return a
	case <-time.After(max(retryDelay, min(a.RetryAfter, c.timeout))):
		return c.follow(ctx, target, limit)
	}
}

func (c *Client) follow(ctx context.Context, target string, limit int) Answer {
	for hop := 0; ; hop++ {
		a := c.get(ctx, target, nil, func(a *Answer, resp *http.Response) error {
			return a.read(resp, new(bytes.Buffer), limit+1)
		})
		if target = a.RedirectTo; target == "" || hop == maxFileHops {
			return a
		}
	}
}

func (c *Client) get(ctx context.Context, target string, jar http.CookieJar, read func(*Answer, *http.Response) error) Answer {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	a := Answer{Response: fact.Response{URL: target}}
	req := c.newRequest(ctx, target)
	if jar != nil {
		for _, cookie := range jar.Cookies(req.URL) {
			req.AddCookie(cookie)
		}
	}

	// http.Client would lose a redirect whose Location net/url cannot parse.
	start := time.Now()
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		a.Failure, a.Detail = c.explain(err)
		return a
	}
	defer resp.Body.Close()
	a.Elapsed = time.Since(start)
	a.readHeader(resp)
	if jar != nil {
		jar.SetCookies(req.URL, resp.Cookies())
	}

	if a.Status/100 != 2 {
		// The status stands whatever becomes of the body, which can only show a challenge.
		_ = a.read(resp, new(bytes.Buffer), errorBodyBytes)
	} else if err := read(&a, resp); err != nil {
		a.Failure, a.Detail = c.explain(err)
		a.IsPage = false
	}
	a.recogniseRefusal()
	return a
}

// newRequest builds the URL by hand, because net/url rejects or rewrites paths
// that browsers send as they are, such as "/50%-off".
func (c *Client) newRequest(ctx context.Context, target string) *http.Request {
	scheme, _, _ := strings.Cut(target, ":")
	path, query, hasQuery := strings.Cut(scope.Relative(target), "?")
	u := &url.URL{Scheme: scheme, Host: scope.Host(target), RawPath: path, RawQuery: query, ForceQuery: hasQuery}
	req := &http.Request{Method: http.MethodGet, URL: u, Host: u.Host, Header: http.Header{
		"User-Agent": {userAgent}, "Accept": {accept}, "Accept-Encoding": {"gzip"},
	}}
	if u.Path, _ = url.PathUnescape(path); u.EscapedPath() != path {
		if u.Opaque = path; strings.HasPrefix(path, "//") || scheme == "http" && c.proxied(req) {
			u.Opaque = "//" + u.Host + path
		}
	}
	return req.WithContext(ctx)
}

func (c *Client) proxied(req *http.Request) bool {
	if c.transport.Proxy == nil {
		return false
	}
	proxy, _ := c.transport.Proxy(req) // a bad setting fails the request itself
	return proxy != nil
}

func (a *Answer) readHeader(resp *http.Response) {
	a.Status, a.Header = resp.StatusCode, resp.Header
	mediaType, _, _ := strings.Cut(a.Header.Get("Content-Type"), ";")
	mediaType, _, _ = strings.Cut(mediaType, ",")
	a.ContentType = strings.ToLower(strings.TrimSpace(mediaType[:min(len(mediaType), 100)]))
	a.Attachment = strings.HasPrefix(strings.ToLower(a.Header.Get("Content-Disposition")), "attachment")
	a.SetsCookie = a.Header.Get("Set-Cookie") != ""
	if seconds, err := strconv.ParseInt(a.Header.Get("Retry-After"), 10, 32); err == nil {
		a.RetryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(a.Header.Get("Retry-After")); err == nil {
		a.RetryAfter = time.Until(at)
	}
	if a.Location = a.Header.Get("Location"); a.IsRedirect() && a.Location != "" {
		a.RedirectTo, _, _ = scope.NewBase(a.URL).Resolve(a.Location) // a rule reports a bad one
	}
}
