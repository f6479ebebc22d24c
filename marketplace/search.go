package marketplace

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Document is what a search looks at.
type Document struct {
	Name        string
	Tags        []string // add the category and the marketplace to have them found too
	Skills      []string // their names, which count as tags
	Description string
}

// Match is a document that holds every word of a query.
type Match struct {
	Index     int   // in the documents given to NewIndex
	Positions []int // the runes of the name that matched, ascending
	score     int
	loose     bool // a word matched only as scattered letters, or with a typo
}

// Index searches a fixed list of documents. It is safe for concurrent use.
type Index struct{ docs []indexed }

type indexed struct{ name, tags, description string }

// NewIndex prepares docs for searching.
func NewIndex(docs []Document) *Index {
	index := &Index{docs: make([]indexed, len(docs))}
	for i, doc := range docs {
		// ToLower maps rune to rune, so positions in the name hold for the original.
		index.docs[i] = indexed{
			name:        strings.ToLower(doc.Name),
			tags:        strings.ToLower(strings.Join(doc.Tags, "\n") + "\n" + strings.Join(doc.Skills, "\n")),
			description: strings.ToLower(doc.Description),
		}
	}
	return index
}

// Search returns the documents that match every word of query, best first.
// A query of no words matches them all, in their order. One that no document holds is forgiven a typo in each word.
func (x *Index) Search(query string) []Match {
	words := strings.Fields(strings.ToLower(query))
	matches := x.match(words, false)
	if !slices.ContainsFunc(matches, func(m Match) bool { return !m.loose }) {
		matches = x.match(words, true)
	}
	if len(words) > 0 {
		slices.SortFunc(matches, func(a, b Match) int {
			return cmp.Or(b.score-a.score, len(x.docs[a.Index].name)-len(x.docs[b.Index].name), a.Index-b.Index)
		})
	}
	return matches
}

func (x *Index) match(words []string, forgiving bool) (matches []Match) {
	phrase := strings.Join(words, " ")
	for i, doc := range x.docs {
		if match, ok := doc.match(words, phrase, forgiving); ok {
			match.Index = i
			matches = append(matches, match)
		}
	}
	return matches
}

// How well one word matches. Letters scattered in a name count least: they are often chance.
const (
	scoreScattered = 1 << iota
	scoreTypoInTag
	scoreTypoInName
	scoreInText
	scoreTextPrefix
	scoreTextWord
	scoreInName
	scoreTag
	scoreNameWord
	scoreNamePrefix
	scoreName
)

func (d indexed) match(words []string, phrase string, forgiving bool) (Match, bool) {
	var match Match
	for _, word := range words {
		score, positions := d.matchWord(word)
		if forgiving && score < scoreInText {
			score = max(score, d.typoScore(word))
		}
		match.loose = match.loose || score < scoreInText
		if score == 0 {
			return Match{}, false
		}
		match.score += score
		match.Positions = append(match.Positions, positions...)
	}
	if len(words) > 1 && strings.Contains(d.description, phrase) {
		match.score += scoreNamePrefix
	}
	slices.Sort(match.Positions)
	match.Positions = slices.Compact(match.Positions)
	return match, true
}

func (d indexed) matchWord(word string) (score int, positions []int) {
	if at, atWord := find(d.name, word); at >= 0 {
		first := utf8.RuneCountInString(d.name[:at])
		for i := range utf8.RuneCountInString(word) {
			positions = append(positions, first+i)
		}
		switch {
		case d.name == word:
			return scoreName, positions
		case at == 0:
			return scoreNamePrefix, positions
		case atWord:
			return scoreNameWord, positions
		}
		return scoreInName, positions
	}
	inTags, atTagWord := find(d.tags, word)
	if atTagWord && hasWord(d.tags, word) {
		return scoreTag, nil
	}
	inText, atTextWord := find(d.description, word)
	switch {
	case atTextWord && hasWord(d.description, word):
		return scoreTextWord, nil
	case atTextWord || atTagWord:
		return scoreTextPrefix, nil
	case inTags >= 0 || inText >= 0:
		return scoreInText, nil
	}
	positions = scattered(d.name, word)
	if positions != nil {
		return scoreScattered, positions
	}
	return 0, nil
}

// find returns where word first starts a word of text, or else where it first occurs, or -1.
func find(text, word string) (at int, atWord bool) {
	first := strings.Index(text, word)
	for at = first; at >= 0; {
		if before, _ := utf8.DecodeLastRuneInString(text[:at]); !inWord(before) {
			return at, true
		}
		next := strings.Index(text[at+1:], word)
		if next < 0 {
			break
		}
		at += 1 + next
	}
	return first, false
}

// hasWord reports whether word is a whole word of text.
func hasWord(text, word string) bool {
	for {
		at, atWord := find(text, word)
		if !atWord {
			return false
		}
		text = text[at+len(word):]
		if after, _ := utf8.DecodeRuneInString(text); !inWord(after) {
			return true
		}
		text = strings.TrimLeftFunc(text, inWord)
	}
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// scattered returns the positions of word's letters in name, if it has them all in order.
func scattered(name, word string) []int {
	var found [64]int // most names fail, and should cost no allocation
	positions := found[:0]
	position := 0
	for _, r := range name {
		if want, size := utf8.DecodeRuneInString(word); r == want {
			positions = append(positions, position)
			word = word[size:]
			if word == "" {
				return slices.Clone(positions)
			}
		}
		position++
	}
	return nil
}
