// Package sitemap reads sitemap files: XML sitemaps and indexes, text, RSS and
// Atom, gzipped or not. It makes no requests.
package sitemap

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the protocol's limit on an uncompressed file, and how much is read.
const MaxBytes = 50 << 20

const maxGzipLayers = 3

// An Entry is one location in a file, as written.
type Entry struct {
	Loc  string
	Line int
	// Child is set when the location is another sitemap, not a page.
	Child bool
}

// A Problem is a fault in a file.
type Problem struct {
	Line    int // 0 when it concerns the whole file
	Message string
	// Malformed is set when a search engine would reject the file or a part of it.
	Malformed bool
	// Partial is set when entries may have been lost.
	Partial bool
}

// Read passes each entry of a file to yield until that returns false, and
// returns the problems met. A damaged file still gives what can be read of it.
func Read(data []byte, yield func(Entry) bool) []Problem {
	r := reader{yield: yield}
	data = r.decode(r.unzip(data))
	switch text := bytes.TrimSpace(data); {
	case len(text) == 0:
		r.malformed(0, "the file is empty")
	case text[0] != '<' && !declaration.Match(data[:min(len(data), sniffBytes)]):
		r.readText(data)
	default:
		r.readXML(data)
	}
	return r.problems
}

type reader struct {
	yield    func(Entry) bool
	problems []Problem
	mixed    bool // pages and sitemaps have been seen in one file
}

func (r *reader) malformed(line int, message string) {
	r.problems = append(r.problems, Problem{Line: line, Message: message, Malformed: true})
}

func (r *reader) lost(line int, message string) {
	r.problems = append(r.problems, Problem{Line: line, Message: message, Malformed: true, Partial: true})
}

// unzip goes by the bytes, since names and headers often lie.
func (r *reader) unzip(data []byte) []byte {
	for layer := 0; layer < maxGzipLayers && bytes.HasPrefix(data, []byte("\x1f\x8b")); layer++ {
		zipped, err := gzip.NewReader(bytes.NewReader(data))
		if data = nil; err == nil {
			data, err = io.ReadAll(io.LimitReader(zipped, MaxBytes+1))
		}
		// A header error after some data is junk behind a whole stream.
		if err != nil && (len(data) == 0 || !errors.Is(err, gzip.ErrHeader)) {
			r.lost(0, "the gzip data is damaged or cut short")
			data = wholeLines(data)
		}
	}
	if len(data) > MaxBytes {
		r.problems = append(r.problems, Problem{Message: "the file is over the limit of 50 MiB uncompressed; the rest was not read", Partial: true})
		return wholeLines(data[:MaxBytes])
	}
	return data
}

// wholeLines drops what may be half a URL from the end of cut data.
func wholeLines(data []byte) []byte { return data[:bytes.LastIndexAny(data, ">\n")+1] }

const sniffBytes = 4096

var (
	declaration      = regexp.MustCompile(`<\?xml\s[^>]*\?>`)
	declaredEncoding = regexp.MustCompile(`^\s*<\?xml\s[^>]*encoding\s*=\s*["']([\w-]+)`)
)

// decode returns the file in UTF-8 and without a BOM.
func (r *reader) decode(data []byte) []byte {
	const notUTF8 = "the file is not in UTF-8, which the protocol requires"
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		r.problems = append(r.problems, Problem{Line: 1, Message: notUTF8})
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		return data
	}
	if m := declaredEncoding.FindSubmatch(data[:min(len(data), sniffBytes)]); m != nil {
		if enc, name := charset.Lookup(string(m[1])); enc != nil && !strings.HasPrefix(name, "utf-") {
			r.problems = append(r.problems, Problem{Line: 1, Message: notUTF8})
			data, _ = enc.NewDecoder().Bytes(data) // decoders replace what is invalid
		}
	}
	return bytes.TrimPrefix(data, []byte("\ufeff"))
}

func isAbsolute(loc string) bool { return len(loc) > 4 && strings.EqualFold(loc[:4], "http") }

func (r *reader) readText(data []byte) {
	if !bytes.Contains(data, []byte("://")) {
		r.lost(1, "the file is neither XML nor a list of URLs")
		return
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if loc := string(bytes.TrimSpace(line)); loc != "" && !r.yield(Entry{Loc: loc, Line: number}) {
			return
		}
	}
}
