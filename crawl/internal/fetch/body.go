package fetch

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
)

const (
	sniffBytes     = 512
	errorBodyBytes = 64 << 10
)

var (
	errEncoding = errors.New("the body is compressed in a way that was not asked for, or its compression is damaged")
	htmlStart   = regexp.MustCompile(`(?i)^\x{feff}?\s*(<!doctype\s+html|<html[\s>])`)
	// Bodies of these types may never end, and are never mislabelled pages.
	neverHTML = regexp.MustCompile(`^(audio/|video/|multipart/|text/event-stream)`)
)

// readPage reads a page whole, and of anything else only enough to tell whether
// it is a mislabelled page.
func (a *Answer) readPage(resp *http.Response, buf *bytes.Buffer) error {
	labelled := a.ContentType == "text/html" || a.ContentType == "application/xhtml+xml"
	if neverHTML.MatchString(a.ContentType) {
		return nil
	}
	body, err := decoded(resp)
	if err == nil {
		_, err = buf.ReadFrom(io.LimitReader(body, sniffBytes))
	}
	a.LooksLikeHTML = htmlStart.Match(buf.Bytes())
	hasContent := a.Status != http.StatusNoContent && a.Status != http.StatusResetContent
	if a.IsPage = hasContent && !a.Attachment && (labelled || a.ContentType == "" && a.LooksLikeHTML); !a.IsPage {
		if resp.ContentLength >= 0 && resp.ContentLength <= errorBodyBytes {
			_, _ = io.Copy(io.Discard, resp.Body) // keeps the connection
		}
		return nil
	}
	if err == nil {
		_, err = buf.ReadFrom(io.LimitReader(body, MaxPageBytes+1-int64(buf.Len())))
	}
	a.Body, a.Truncated = buf.Bytes()[:min(buf.Len(), MaxPageBytes)], buf.Len() > MaxPageBytes
	return err
}

func (a *Answer) read(resp *http.Response, buf *bytes.Buffer, limit int) error {
	body, err := decoded(resp)
	if err == nil {
		_, err = buf.ReadFrom(io.LimitReader(body, int64(limit)))
	}
	a.Body = buf.Bytes()
	return err
}

// decoded undoes the Content-Encoding. A body labelled gzip that is not is
// taken as it is.
func decoded(resp *http.Response) (io.Reader, error) {
	switch strings.ToLower(resp.Header.Get("Content-Encoding")) {
	case "gzip", "x-gzip":
	case "br", "zstd", "deflate", "compress":
		return nil, errEncoding
	default: // browsers ignore a value they do not know, such as "UTF-8"
		return resp.Body, nil
	}
	body := bufio.NewReader(resp.Body)
	if magic, err := body.Peek(2); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	} else if string(magic) != "\x1f\x8b" {
		return body, nil
	}
	unzipped, err := gzip.NewReader(body)
	if err != nil {
		return nil, errEncoding
	}
	unzipped.Multistream(false) // caches append comments to the stream
	return unzipped, nil
}
