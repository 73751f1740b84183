// Package urllist reads lists of URLs as people save them: one to a line, or a
// column of a table with any usual separator, in UTF-8, UTF-16 or windows-1252.
package urllist

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

// The limits of a list.
const (
	MaxURLs  = 1_000_000
	maxBytes = 256 << 20
)

var errTooMany = errors.New("holds more than the limit of 1,000,000 URLs; split it")

// A List is the outcome of reading URLs.
type List struct {
	URLs []string
	// Rejected numbers the entries or lines that are not URLs, from 1. Reason is
	// the first one's fault.
	Rejected []int
	Reason   error
	// Doubtful is set when whole lines were taken as URLs although each could be
	// a row of a table without a header.
	Doubtful bool
}

func (l *List) add(number int, raw string) {
	url, err := scope.Typed(raw)
	if err == nil {
		l.URLs = append(l.URLs, url)
		return
	}
	if l.Rejected = append(l.Rejected, number); l.Reason == nil {
		l.Reason = err
	}
}

// FromStrings reads URLs given one by one.
func FromStrings(urls []string) (List, error) {
	if len(urls) > MaxURLs {
		return List{}, errTooMany
	}
	var l List
	for i, raw := range urls {
		l.add(i+1, raw)
	}
	return l, nil
}

// FromFile reads a list from a file.
func FromFile(path string) (List, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, os.ErrNotExist):
		return List{}, errors.New("no such file; give its absolute path, or pass the URLs in urls")
	case err != nil:
		return List{}, err
	case !info.Mode().IsRegular():
		return List{}, errors.New("not a regular file; name a text or CSV file")
	case info.Size() > maxBytes:
		return List{}, errors.New("larger than the limit of 256 MiB; split it")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return List{}, err
	}
	return read(data)
}

func read(data []byte) (List, error) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x1a", "").Replace(decode(data))
	if strings.ContainsRune(text, 0) || strings.HasPrefix(text, "PK\x03\x04") {
		return List{}, errors.New("not a text file; save a spreadsheet as CSV first")
	}
	table := guessLayout(text)
	l := List{Doubtful: table.doubtful}
	for number, cells := range rows(text, table.separator) {
		switch cell := cellAt(cells, table.column); {
		case cell == "" || strings.HasPrefix(cellAt(cells, 0), "#"):
		case len(l.URLs) == 0 && !strings.ContainsAny(cell, "./"): // a title or header
		case len(l.URLs) == MaxURLs:
			return List{}, errTooMany
		default:
			l.add(number, cell)
		}
	}
	if len(l.URLs) == 0 && l.Reason == nil {
		return l, errors.New("holds no URL; write one to a line, like https://example.com/page")
	}
	return l, nil
}

func decode(data []byte) string {
	switch {
	case len(data) > 1 && data[0] != 0 && data[1] == 0 && data[0] != 0xff: // UTF-16 without its BOM
		data, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(data)
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	case !utf8.Valid(data):
		data, _ = charmap.Windows1252.NewDecoder().Bytes(data)
	}
	return strings.ReplaceAll(string(data), "\ufeff", "")
}

func cellAt(cells []string, column int) string {
	if column >= len(cells) {
		return ""
	}
	return strings.TrimSpace(cells[column])
}
