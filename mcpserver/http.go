package mcpserver

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/server"
)

const (
	maxRequestBytes = 4 << 20
	sessionTTL      = 24 * time.Hour
)

// A Listener is an address that is fit to serve HTTP on.
type Listener struct {
	listener net.Listener
	token    string
}

// Listen binds address, which is "host:port", or a port alone for loopback. If
// token is not empty, requests must bear it. Any address but loopback needs one.
func Listen(address, token string) (*Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; write the address like 127.0.0.1:8080", err)
	}
	if !resolved.IP.IsLoopback() && token == "" {
		return nil, fmt.Errorf("other machines could reach %s; set SITESONDE_TOKEN to a secret, or use 127.0.0.1", address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, err
	}
	return &Listener{listener, token}, nil
}

// URL returns the endpoint to give clients.
func (l *Listener) URL() string { return "http://" + l.listener.Addr().String() + "/mcp" }

// IsLoopback reports whether only this machine can connect.
func (l *Listener) IsLoopback() bool { return l.listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

// ServeHTTPOn serves Streamable HTTP at /mcp until ctx ends.
func (s *Server) ServeHTTPOn(ctx context.Context, l *Listener) error {
	// The Host check guards a server without a token against DNS rebinding. With
	// one it would only turn away a reverse proxy.
	transport := server.NewStreamableHTTPServer(s.mcp, server.WithSessionIdleTTL(sessionTTL),
		server.WithMaxRequestBodyBytes(maxRequestBytes), server.WithDisableLocalhostProtection(l.token != ""))
	mux := http.NewServeMux()
	mux.Handle("/mcp", checkOrigin(checkToken(l.token, isolateCancellation(transport))))
	httpServer := &http.Server{
		Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = httpServer.Close() })()
	err := httpServer.Serve(l.listener)
	if errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	return errors.Join(err, transport.Shutdown(context.WithoutCancel(ctx)))
}

// checkOrigin turns away web pages, except those served from this machine.
// Other clients send no Origin.
func checkOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); origin != "" && !isLocalOrigin(origin) {
			http.Error(w, "requests from web pages of other origins are refused", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func isLocalOrigin(origin string) bool {
	u, err := url.Parse(origin)
	if err != nil {
		return false
	}
	addr, _ := netip.ParseAddr(u.Hostname()) // the zero address is not loopback
	return addr.IsLoopback() || u.Hostname() == "localhost"
}

func checkToken(token string, next http.Handler) http.Handler {
	if token == "" {
		return next
	}
	want := sha256.Sum256([]byte(token)) // equal lengths, for a comparison in constant time
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if got := sha256.Sum256([]byte(given)); !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", `Bearer realm="sitesonde"`)
			http.Error(w, "send the server's SITESONDE_TOKEN as Authorization: Bearer TOKEN", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// isolateCancellation drops a cancellation that has no session. mcp-go would
// apply it to any client's call with the same id. Such clients cancel by
// closing the request instead.
func isolateCancellation(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || r.Header.Get(server.HeaderKeySessionID) != "" {
			next.ServeHTTP(w, r)
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
		if err != nil {
			http.Error(w, "the request is over the limit of 4 MiB, or was cut short", http.StatusRequestEntityTooLarge)
			return
		}
		var message struct{ Method string }
		if json.Unmarshal(body, &message) == nil && message.Method == "notifications/cancelled" {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	})
}
