package fact

import "time"

// A Page is what one pass over an HTML document and its headers observed.
// Lines count from 1; line 0 means a response header.
type Page struct {
	URL           string
	Status        int
	FetchedAt     time.Time
	GoogleBlocked bool
	Bytes         int
	Truncated     bool // the body passed the size cap, so its end was not read
	BodyHash      uint64

	HeadLine     int // where a missing head element belongs
	Titles       []Text
	Descriptions []Text
	Headings     []Heading
	Canonicals   []Canonical
	Directives   []Directive
	Refresh      *Refresh
	SearchForms  []SearchForm

	Links   []Link
	Anchors []string // ids and anchor names, which fragments can point to
	Blocks  []TextBlock
	Images  int
	// AppShell marks a page that is empty until its scripts run.
	AppShell bool
}

// Text is an element's text with its whitespace collapsed.
type Text struct {
	Value  string
	Line   int
	InHead bool
}

// A Heading is an h1 to h6 element.
type Heading struct {
	Level int
	Text  string
	Line  int
}

// A Canonical is one rel=canonical declaration.
type Canonical struct {
	Href     string // as written
	URL      string // resolved, without its fragment; empty unless valid
	Fragment string
	Line     int
	InBody   bool
	// Qualifier names an attribute, such as hreflang, that makes search engines
	// disregard the element.
	Qualifier string
}

// A Directive is one token of a robots meta tag or X-Robots-Tag header.
type Directive struct {
	Bot   string // lower case; "robots" addresses all
	Name  string // lower case
	Value string // what follows the colon
	Line  int
}

// A Refresh is a meta refresh or Refresh header that names another URL.
type Refresh struct {
	URL     string
	Seconds int
	Line    int
}

// A SearchForm is a GET form that searches the site.
type SearchForm struct {
	Action string // without its query
	Field  string
}

// A Link is one http(s) reference on a page.
type Link struct {
	URL      string // without its fragment
	Fragment string
	Kind     Kind
	Text     string
	Rel      string // lower case
	Line     int
	// Region names the part of the template that holds the link, such as "nav";
	// it is empty in the content.
	Region string
	// Run is equal for neighbouring links of one region element.
	Run int
}

// A Kind says what made a reference. The values are stored.
type Kind string

// The kinds that lead to pages. Any other is the name of an element that loads
// an asset, or "stylesheet" or "icon".
const (
	KindAnchor    Kind = "a"
	KindArea      Kind = "area"
	KindFrame     Kind = "frame"
	KindIframe    Kind = "iframe"
	KindRefresh   Kind = "refresh"
	KindCanonical Kind = "canonical"
	KindHreflang  Kind = "hreflang"
	KindNext      Kind = "next"
	KindPrev      Kind = "prev"
)

// Navigates reports whether a visitor can arrive at the target this way.
func (k Kind) Navigates() bool {
	return k == KindAnchor || k == KindArea || k == KindFrame || k == KindIframe || k == KindRefresh
}

// LeadsToPage reports whether the target is a document rather than an asset.
func (k Kind) LeadsToPage() bool {
	return k.Navigates() || k == KindCanonical || k == KindHreflang || k == KindNext || k == KindPrev
}

// A TextBlock stands for one paragraph-like run of content. An image is a block
// of no words, so that pages which differ only in their pictures differ.
type TextBlock struct {
	Hash  uint64
	Words int
}
