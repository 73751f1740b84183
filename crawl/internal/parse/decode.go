package parse

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

var charsetParam = regexp.MustCompile(`(?i)charset\s*=\s*["']?([^\s"';]+)`)

// toUTF8 decodes a document as a browser would: by its BOM, else its header,
// else its meta tag, else as UTF-8 if it is that, else as windows-1252.
func toUTF8(body []byte, contentType string) []byte {
	enc := declaredEncoding(body, contentType)
	switch {
	case (enc == nil || enc == unicode.UTF8) && utf8.Valid(body):
		return bytes.TrimPrefix(body, []byte("\ufeff"))
	case enc == nil:
		enc = charmap.Windows1252
	}
	decoded, _ := enc.NewDecoder().Bytes(body) // decoders replace what is invalid
	return bytes.TrimPrefix(decoded, []byte("\ufeff"))
}

func declaredEncoding(body []byte, contentType string) encoding.Encoding {
	switch {
	case bytes.HasPrefix(body, []byte("\ufeff")):
		return unicode.UTF8
	case bytes.HasPrefix(body, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(body, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	if enc, _ := lookupCharset(charsetIn(contentType)); enc != nil {
		return enc
	}
	return metaEncoding(body)
}

// metaEncoding reads as far as the body, since browsers start again when a late
// meta tag changes the encoding.
func metaEncoding(body []byte) encoding.Encoding {
	for s := newScanner(body); s.next() != endOfFile && s.atom != atom.Body; {
		switch {
		case s.kind != startTag:
		case s.atom == atom.Script:
			s.rawText()
		case s.atom == atom.Meta:
			label := s.attr("charset")
			if label == "" && strings.EqualFold(s.attr("http-equiv"), "content-type") {
				label = charsetIn(s.attr("content"))
			}
			if enc, name := lookupCharset(label); strings.HasPrefix(name, "utf-16") {
				return unicode.UTF8 // a tag that we could read is not in UTF-16
			} else if enc != nil {
				return enc
			}
		}
	}
	return nil
}

func charsetIn(contentType string) string {
	if m := charsetParam.FindStringSubmatch(contentType); m != nil {
		return m[1]
	}
	return ""
}

func lookupCharset(label string) (encoding.Encoding, string) {
	enc, name := charset.Lookup(label)
	if name == "utf-8" {
		return unicode.UTF8, name
	}
	return enc, name
}

func unescapeText(text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	return []byte(html.UnescapeString(string(text)))
}

// unescapeAttribute leaves "&copy=1" and "&region" alone, as browsers do in an
// attribute but not in text. Only x/net/html's tokenizer offers that rule.
func unescapeAttribute(value []byte) string {
	if bytes.IndexByte(value, '&') < 0 {
		return string(value)
	}
	if bytes.Count(value, []byte("&")) == bytes.Count(value, []byte("&amp;")) {
		return strings.ReplaceAll(string(value), "&amp;", "&")
	}
	z := html.NewTokenizer(strings.NewReader(`<a b="` + strings.ReplaceAll(string(value), `"`, "&quot;") + `">`))
	z.Next()
	_, decoded, _ := z.TagAttr()
	return string(decoded)
}
