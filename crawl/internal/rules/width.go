package rules

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/sitesonde/sitesonde/crawl/internal/fact"
)

// arial has the advance widths of ' ' to '~', in thousandths of the font size.
var arial = [...]int{
	278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278,
	556, 556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556,
	1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
	667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556,
	333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556,
	556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
}

// pixels estimates the width of text in Arial. Beyond Latin letters it uses an
// average for the kind of character.
func pixels(text string, fontSize int) int {
	total := 0
	for _, r := range text {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Latin, r) {
			r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r))) // an accent takes no room
		}
		total += advance(r)
	}
	return total * fontSize / 1000
}

func advance(r rune) int {
	if r >= ' ' && r <= '~' {
		return arial[r-' ']
	}
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Cc):
		return 0
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth, r == '—', r == '…':
		return 1000
	case unicode.IsSpace(r), r == '’', r == '‘', r == '·':
		return 250
	case unicode.IsUpper(r):
		return 690
	case unicode.In(r, unicode.Arabic, unicode.Hebrew):
		return 480
	}
	return 556
}

func reportWidth(r *Reporter, text fact.Text, fontSize int) {
	r.Found(text.Line, "%d px wide: %q", pixels(text.Value, fontSize), text.Value)
}
