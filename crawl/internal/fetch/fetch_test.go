package fetch

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
)

// serveRaw answers one request with the given bytes, and sends its first line.
func serveRaw(t *testing.T, response string) (origin string, requestLine <-chan string) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	lines := make(chan string, 1)
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		request := bufio.NewScanner(conn)
		request.Scan()
		lines <- request.Text()
		for request.Scan() && request.Text() != "" {
			continue
		}
		_, _ = io.WriteString(conn, response)
	}()
	return "http://" + listener.Addr().String(), lines
}

func get(t *testing.T, url string) Answer {
	t.Helper()
	c := New(NewTransport(), time.Minute)
	defer c.Close()
	return c.Page(t.Context(), url, nil, new(bytes.Buffer))
}

func zip(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, s)
	_ = w.Close()
	return b.String()
}

func TestAnswers(t *testing.T) {
	const page = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
	for _, c := range []struct {
		name, response string
		status         int
		failure        fact.Failure
		page           string
	}{
		{"gzip with a comment behind it", page + "Content-Encoding: gzip\r\n\r\n" + zip("<p>hi") + "<!-- cached -->", 200, "", "<p>hi"},
		{"plain but labelled gzip", page + "Content-Encoding: gzip\r\n\r\n<p>hi", 200, "", "<p>hi"},
		{"an encoding not asked for", page + "Content-Encoding: br\r\n\r\nxx", 200, fact.Unreadable, ""},
		{"large header", page + "X: " + strings.Repeat("a", 20<<10) + "\r\n\r\n<p>hi", 200, "", "<p>hi"},
		{"header past the limit", page + "X: " + strings.Repeat("a", 600<<10) + "\r\n\r\n", 0, fact.Unreadable, ""},
		{"HTML with no type", "HTTP/1.1 200 OK\r\n\r\n<!DOCTYPE html>", 200, "", "<!DOCTYPE html>"},
		{"cut body", page + "Content-Length: 99\r\n\r\n<p>", 200, fact.NoResponse, ""},
		{"cut error body", "HTTP/1.1 404 No\r\nContent-Length: 99\r\n\r\n<p>", 404, "", ""},
		{"nothing", "", 0, fact.NoResponse, ""},
		{"challenge", "HTTP/1.1 403 No\r\n\r\n<h1>Checking your browser</h1>", 403, fact.Challenged, ""},
		{"an article on challenges", page + "\r\nChecking your browser", 200, "", "Checking your browser"},
		{"maintenance", "HTTP/1.1 503 No\r\nRetry-After: 5\r\n\r\n", 503, fact.Throttled, ""},
	} {
		origin, _ := serveRaw(t, c.response)
		a := get(t, origin+"/")
		if a.Status != c.status || a.Failure != c.failure || a.IsPage != (c.page != "") || a.IsPage && string(a.Body) != c.page {
			t.Errorf("%s: got %+v, page %v, body %.40q", c.name, a.Response, a.IsPage, a.Body)
		}
	}
}

func TestURLsTravelAsWritten(t *testing.T) {
	for _, path := range []string{"/50%-off", "/a%2Fb/[c]|d?x=%zz", "//twice", "/empty?"} {
		origin, requested := serveRaw(t, "HTTP/1.1 301 Moved\r\nLocation: "+"http://a.test"+path+"\r\n\r\n")
		if a := get(t, origin+path); a.RedirectTo != "http://a.test"+path {
			t.Errorf("%s: redirect read as %q", path, a.RedirectTo)
		}
		if got := <-requested; got != "GET "+path+" HTTP/1.1" {
			t.Errorf("%s: sent %q", path, got)
		}
	}
}

func TestBodyIsCappedAfterDecompression(t *testing.T) {
	origin, _ := serveRaw(t, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n\r\n"+
		zip(strings.Repeat(" ", MaxPageBytes+1000)))
	if a := get(t, origin+"/"); !a.Truncated || len(a.Body) != MaxPageBytes || a.Failure != "" {
		t.Errorf("truncated %v, %d bytes, failure %q", a.Truncated, len(a.Body), a.Failure)
	}
}

func TestTLSFaultIsNoDeadHost(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	if a := get(t, server.URL+"/"); a.Failure != fact.TLS || !strings.Contains(a.Detail, "self-signed") {
		t.Errorf("got %+v", a.Response)
	}
}

// The policy is tested as a function: nothing is dialled.
func TestLinkLocalIsRefused(t *testing.T) {
	for address, refused := range map[string]bool{
		"169.254.0.7:80": true, "[fe80::1]:80": true, "[::ffff:169.254.0.7]:80": true, "127.0.0.1:80": false,
	} {
		if err := checkAddress("tcp", address, nil); errors.Is(err, errAddress) != refused {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
