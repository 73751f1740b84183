package crawl

import (
	"context"
	"crypto/tls"
	"database/sql"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
)

const home = "https://site.test"

// A site is a set of canned answers, written as a txtar archive. Every host name
// leads to it, on loopback.
//
// A file's name is a URL, or a path on https://site.test. It may open with
// header lines and a blank line. Besides real headers it may have:
//
//	Status: 404          "drop" closes the connection instead
//	Times: 1             later requests get the next file of this name
//	If-Cookie: name      other requests get the next file of this name
//	Pad: 3000000         adds that many spaces
type site struct {
	files  []txtar.File
	engine *Engine
	// hold, if set, is called before each answer.
	hold func(r *http.Request)

	mu       sync.Mutex
	requests []string
}

var headerBlock = regexp.MustCompile(`^([A-Z][\w-]*:.*\n)+(\n|$)`)

func absolute(name string) string {
	if strings.HasPrefix(name, "/") {
		return home + name
	}
	return name
}

func newSite(t *testing.T, archive string) *site {
	t.Helper()
	s := &site{files: txtar.Parse([]byte(archive)).Files}
	plain, secure := httptest.NewServer(s), httptest.NewUnstartedServer(s)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0) // a crawl that ends drops its spare connections
	secure.StartTLS()
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	s.engine = s.newEngine(t, t.TempDir(), plain.Listener.Addr(), secure.Listener.Addr())
	return s
}

func (s *site) newEngine(t *testing.T, dir string, plain, secure net.Addr) *Engine {
	t.Helper()
	e, err := New(Config{DataDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	e.retryDelay = time.Millisecond
	e.newTransport = func() *http.Transport {
		return &http.Transport{
			TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, MaxIdleConnsPerHost: maxConcurrency,
			DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
				to := plain
				if strings.HasSuffix(address, ":443") {
					to = secure
				}
				return new(net.Dialer).DialContext(ctx, network, to.String())
			},
		}
	}
	return e
}

// restart closes the engine, as an exit does, and opens another on its folder.
func (s *site) restart(t *testing.T) {
	t.Helper()
	old := s.engine
	old.Close()
	s.engine = s.newEngine(t, strings.TrimSuffix(old.root, "crawls"), nil, nil)
	s.engine.newTransport = old.newTransport
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	url := "http://" + r.Host + r.RequestURI
	if r.TLS != nil {
		url = "https" + url[len("http"):]
	}
	s.mu.Lock()
	earlier := len(slices.DeleteFunc(slices.Clone(s.requests), func(u string) bool { return u != url }))
	s.requests = append(s.requests, url)
	hold := s.hold
	s.mu.Unlock()
	if hold != nil {
		hold(r)
	}

	for _, file := range s.files {
		if absolute(file.Name) != url {
			continue
		}
		head := headerBlock.Find(file.Data)
		header := http.Header{}
		for line := range strings.Lines(strings.TrimSpace(string(head))) {
			name, value, _ := strings.Cut(line, ":")
			header.Add(name, strings.TrimSpace(value))
		}
		number := func(name string, otherwise int) int {
			if n, err := strconv.Atoi(header.Get(name)); err == nil {
				return n
			}
			return otherwise
		}
		if earlier >= number("Times", earlier+1) || !strings.Contains(r.Header.Get("Cookie"), header.Get("If-Cookie")) {
			continue
		}
		if header.Get("Status") == "drop" {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Content-Type", "text/html")
		for name, values := range header {
			w.Header()[name] = values
		}
		w.WriteHeader(number("Status", http.StatusOK))
		_, _ = fmt.Fprint(w, string(file.Data[len(head):]), strings.Repeat(" ", number("Pad", 0)))
		return
	}
	http.NotFound(w, r)
}

func (s *site) setHold(hold func(*http.Request)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hold = hold
}

// requested returns the requests so far, sorted, as one line.
func (s *site) requested() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.ReplaceAll(strings.Join(slices.Sorted(slices.Values(s.requests)), " "), home+"/", "/")
}

func (s *site) start(t *testing.T, o Options) string {
	t.Helper()
	id, err := s.engine.Start(o)
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func (s *site) open(t *testing.T, id string) *Crawl {
	t.Helper()
	c, err := s.engine.Open(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func (s *site) finish(t *testing.T, id string) *Crawl {
	t.Helper()
	s.engine.Wait(t.Context(), id)
	c := s.open(t, id)
	if c.State == Failed {
		t.Fatal(c.Error)
	}
	return c
}

func (s *site) crawl(t *testing.T, o Options) *Crawl {
	t.Helper()
	return s.finish(t, s.start(t, o))
}

// rows returns a query's rows as lines, without NULLs and with the site's URLs as paths.
func rows(t *testing.T, c *Crawl, query string, args ...any) string {
	t.Helper()
	var lines []string
	err := c.Each(query, func(row *sql.Rows) error {
		columns, _ := row.Columns()
		cells, dest := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range cells {
			dest[i] = &cells[i]
		}
		err := row.Scan(dest...)
		var words []string
		for _, cell := range cells {
			if cell.Valid {
				words = append(words, cell.String)
			}
		}
		lines = append(lines, strings.Join(words, " "))
		return err
	}, args...)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), home+"/", "/")
}

func equal(t *testing.T, what, got, want string) {
	t.Helper()
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(want)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	if want = strings.Join(lines, "\n"); got != want {
		t.Errorf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}

func contains(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s: %q lacks %q", what, got, want)
	}
}
