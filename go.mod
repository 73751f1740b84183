module github.com/sitesonde/sitesonde

go 1.26.8

require (
	github.com/PuerkitoBio/goquery v1.14.0
	github.com/cespare/xxhash/v2 v2.3.0
	github.com/nlnwa/whatwg-url v0.6.2
	golang.org/x/net v0.65.0
	golang.org/x/text v0.45.0
)

require (
	github.com/andybalholm/cascadia v1.3.5 // indirect
	github.com/bits-and-blooms/bitset v1.20.0 // indirect
)
