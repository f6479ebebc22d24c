package redact

import (
	"regexp"
	"strings"
	"sync"
)

// LooksLikeKey reports whether a word gives itself away as a secret, wherever it stands.
func LooksLikeKey(text string) bool { return looksRandom(text) || LooksIssued(text) }

var (
	randomText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w+=-]{20,}$`) })
	issuedText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(sk-|[sr]k_(live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abpe]-|AKIA|AIza|eyJ)[\w.=-]{16,}$`)
	})
)

// looksRandom is true of a long word in which letters and digits keep taking turns, as in a key and not in a name.
func looksRandom(text string) bool {
	const fewestTurns = 5
	if !randomText().MatchString(text) {
		return false
	}
	isDigit := func(b byte) bool { return '0' <= b && b <= '9' }
	turns := 0
	for i := 1; i < len(text); i++ {
		if isDigit(text[i]) != isDigit(text[i-1]) {
			turns++
		}
	}
	return turns >= fewestTurns
}

// LooksIssued is true of a token whose issuer marks it with a prefix.
func LooksIssued(text string) bool { return issuedText().MatchString(text) }

var (
	siteAndPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^\s"'?#]*[^\s"'?#:;,.)]`) })
	mcpAddress  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^://mcp\.|/(mcp|sse)(/|$)`) })
	commitID    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-f]{40}$`) })
)

// blankPathKeys blanks the key that a hosted MCP server may take in its path. In other addresses such a word is an id.
func blankPathKeys(address string) string {
	if !mcpAddress().MatchString(address) {
		return address
	}
	segments := strings.Split(address, "/")
	for i, segment := range segments {
		if LooksLikeKey(segment) && !commitID().MatchString(segment) {
			segments[i] = mark
		}
	}
	return strings.Join(segments, "/")
}
