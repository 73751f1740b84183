package parse

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
)

// Longer texts are cut to these lengths.
const (
	maxMetaBytes     = 4096
	maxHeadingBytes  = 1024
	maxLinkTextBytes = 256
)

// A textBuffer gathers a page's visible text with its whitespace collapsed.
// Headings, links and blocks are ranges of it.
type textBuffer struct {
	all       []byte
	blockFrom int
	words     int
}

func (b *textBuffer) add(text []byte) {
	out := b.all
	spaced := len(out) == 0 || out[len(out)-1] == ' '
	for _, c := range text {
		if c > ' ' {
			out, spaced = append(out, c), false
		} else if !spaced {
			out, spaced = append(out, ' '), true
		}
	}
	b.all = out
}

func (b *textBuffer) since(from, limit int) string {
	text := bytes.TrimSpace(b.all[from:min(len(b.all), from+limit)])
	return strings.ToValidUTF8(string(text), "")
}

// collapse returns text as a browser shows it on one line.
func collapse(text string, limit int) string {
	b := textBuffer{all: make([]byte, 0, len(text))}
	b.add([]byte(text))
	return b.since(0, limit)
}

// endBlock ends the block of text that stands directly in e.
func (p *parser) endBlock(e *element) {
	b := &p.text
	if b.blockFrom == len(b.all) {
		return
	}
	block := bytes.TrimSpace(b.all[b.blockFrom:])
	words := countWords(block)
	b.words += words
	if len(block) > 0 && !e.chrome {
		p.page.Blocks = append(p.page.Blocks, fact.TextBlock{Hash: xxhash.Sum64(block), Words: words})
	}
	b.add([]byte{' '})
	b.blockFrom = len(b.all)
}

// countWords counts runs that hold a letter or digit. Scripts written without
// spaces are counted by a typical word length: two characters for Chinese and
// Japanese, five for Thai and its neighbours.
func countWords(text []byte) int {
	tenths, counted := 0, false
	for i := 0; i < len(text); {
		if counted && isLetter(text[i]) {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		i += size
		switch {
		case r == ' ' || r == '\u00a0':
			counted = false
		case r >= '\u0e00' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
			tenths, counted = tenths+5, false
		case r >= '\u0e00' && unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
			tenths, counted = tenths+2, false
		case !counted && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			tenths, counted = tenths+10, true
		}
	}
	return (tenths + 9) / 10
}
