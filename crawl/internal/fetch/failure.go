package fetch

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
)

var errAddress = errors.New("link-local addresses are never requested")

// checkAddress runs on the address being dialled, after any DNS lookup.
func checkAddress(_, address string, _ syscall.RawConn) error {
	if addr, err := netip.ParseAddrPort(address); err != nil || addr.Addr().Unmap().IsLinkLocalUnicast() {
		return errAddress
	}
	return nil
}

func wraps[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// explain describes a failed request in our own words, since an error's text
// can quote the server.
func (c *Client) explain(err error) (fact.Failure, string) {
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, errAddress):
		return fact.Refused, errAddress.Error()
	case op != nil && op.Op == "proxyconnect":
		return fact.Refused, "the proxy named in the environment cannot be reached"
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.EADDRNOTAVAIL):
		return fact.Refused, "this machine ran out of sockets"
	case errors.Is(err, errEncoding), errors.Is(err, gzip.ErrChecksum), wraps[flate.CorruptInputError](err):
		return fact.Unreadable, errEncoding.Error()
	case strings.Contains(err.Error(), "response headers exceeded"): // net/http exports no such error
		return fact.Unreadable, fmt.Sprintf("the response headers are over the limit of %d KiB", maxHeaderBytes>>10)
	case wraps[x509.HostnameError](err):
		return fact.TLS, "the certificate is for another host name"
	case wraps[x509.CertificateInvalidError](err):
		return fact.TLS, "the certificate has expired or is otherwise invalid"
	case wraps[*tls.CertificateVerificationError](err):
		return fact.TLS, "the certificate is self-signed or lacks its intermediate; browsers may still load the page"
	case wraps[tls.RecordHeaderError](err):
		return fact.TLS, "the server does not speak TLS on this port; try http://"
	case op != nil && op.Op == "remote error", strings.HasPrefix(err.Error(), "tls:"):
		return fact.TLS, "the TLS handshake failed"
	case wraps[*net.DNSError](err):
		return fact.Unreachable, "the host name does not resolve"
	case errors.Is(err, syscall.ECONNREFUSED):
		return fact.Unreachable, "the connection was refused"
	case op != nil && op.Op == "dial":
		return fact.Unreachable, "no connection could be made"
	case errors.Is(err, context.DeadlineExceeded):
		return fact.NoResponse, fmt.Sprintf("no complete response within %s", c.timeout)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fact.NoResponse, "the response was cut short"
	}
	return fact.NoResponse, "the connection closed without a valid response"
}

// challengeMarks stand in the pages by which firewalls turn bots away. They
// count only with a refusing status, since ordinary pages may mention them.
var challengeMarks = []string{
	"_cf_chl_opt", "Checking your browser", "Attention Required! | Cloudflare", "captcha-delivery.com",
	"px-captcha", "Incapsula incident ID", "Sucuri WebSite Firewall", "Vercel Security Checkpoint",
}

// recogniseRefusal marks an answer that says nothing about the URL itself.
func (a *Answer) recogniseRefusal() {
	has := func(mark string) bool { return bytes.Contains(a.Body, []byte(mark)) }
	switch {
	case a.Header.Get("Cf-Mitigated") == "challenge", a.Header.Get("X-Vercel-Mitigated") == "challenge",
		a.Header.Get("X-Amzn-Waf-Action") != "",
		slices.Contains([]int{401, 403, 405, 429, 503}, a.Status) && slices.ContainsFunc(challengeMarks, has),
		bytes.Contains(a.Body[:min(len(a.Body), sniffBytes)], []byte("<title>Just a moment...</title>")) && has("_cf_chl_opt"):
		a.Failure, a.Detail = fact.Challenged, "a bot challenge answered in its place"
	case a.Status == http.StatusTooManyRequests, a.Status == 430,
		a.Status == http.StatusServiceUnavailable && a.Header.Get("Retry-After") != "":
		a.Failure, a.Detail = fact.Throttled, "the server asked us to slow down"
	default:
		return
	}
	a.IsPage, a.RedirectTo = false, ""
}
