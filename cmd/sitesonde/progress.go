package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
)

// A progressLine is one line on a terminal, written over and over. Anywhere
// else it shows nothing.
type progressLine struct {
	out     io.Writer
	crawlID string
	width   int
}

func (p *progressLine) show(crawlID string, done, total int) {
	p.crawlID = crawlID
	if file, ok := p.out.(*os.File); ok && isatty.IsTerminal(file.Fd()) {
		p.width, _ = fmt.Fprintf(p.out, "\r%s: %d of %d known URLs", crawlID, done, total)
	}
}

func (p *progressLine) clear() {
	if p.width > 0 {
		_, _ = fmt.Fprint(p.out, "\r"+strings.Repeat(" ", p.width)+"\r")
	}
}
