package urllist

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestListsAsPeopleSaveThem(t *testing.T) {
	const messy = "\ufeffhttps://a.test/a\r\n\r\n# note\r\na.test/b\r\nnot a url\r\nhttps://b.test/c?x=1,2"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(messy)
	want := []string{"https://a.test/a", "https://a.test/b", "https://b.test/c?x=1,2"}
	for name, c := range map[string]struct {
		file     string
		rejected []int
	}{
		"text":   {messy, []int{5}},
		"UTF-16": {utf16, []int{5}},
		"our own export": {"\ufeffurl,title,canonical\r\nhttps://a.test/a,\"日本語, \"\"x\"\"\",https://c.test/\r\n" +
			"https://a.test/b,,https://c.test/\r\n\"https://b.test/c?x=1,2\",,https://c.test/\r\n", nil},
		"semicolons under a title": {"Campaign pages\n\nFile;Address\na.pdf;https://a.test/a\n;;\nb.pdf;https://a.test/b\nc.pdf;https://b.test/c?x=1,2\n", nil},
		"BOM before a comment":     {"\ufeff# pages of a.test\nhttps://a.test/a\nhttps://a.test/b\nhttps://b.test/c?x=1,2", nil},
		"tabs":                     {"1\thttps://a.test/a\n2\thttps://a.test/b\n3\t?\n4\thttps://b.test/c?x=1,2", []int{3}},
		"one quoted column":        {"\"URL\"\n\"https://a.test/a\"\n\"https://a.test/b\"\n\"https://b.test/c?x=1,2\"", nil},
	} {
		got, err := read([]byte(c.file))
		if err != nil || !slices.Equal(got.URLs, want) || !slices.Equal(got.Rejected, c.rejected) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestCommasInEveryURLMakeNoTable(t *testing.T) {
	for _, want := range [][]string{
		{"https://a.test/?x=1,2", "https://a.test/?x=3,4"},
		{"https://a.test/news/1,2,story.html", "https://a.test/w_300,h_200/a.jpg"},
		{"https://a.test/a;jsessionid=1"},
	} {
		if got, err := read([]byte(strings.Join(want, "\n"))); err != nil || !slices.Equal(got.URLs, want) || !got.Doubtful {
			t.Errorf("got %+v, %v; want %q", got, err, want)
		}
	}
}

func TestUnreadableFilesSayWhy(t *testing.T) {
	for file, want := range map[string]string{"": "holds no URL", "name\n": "holds no URL", "PK\x03\x04\x00": "save a spreadsheet as CSV"} {
		if _, err := read([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}
