package marketplace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/marketplace"
)

func TestSearchRanksNameThenTagThenDescription(t *testing.T) {
	docs := []marketplace.Document{
		{Name: "go-lint"},
		{Name: "counter", Description: "Adds digits."},
		{Name: "review", Description: "For digital work in Git."},
		{Name: "digit"},
		{Name: "forge", Tags: []string{"vcs", "Git"}},
		{Name: "acme-git"},
		{Name: "github-actions"},
		{Name: "GitHub"},
		{Name: "git"},
		{Name: "unrelated"},
	}
	search := func(query string) string {
		var names []string
		for _, match := range marketplace.NewIndex(docs).Search(query) {
			names = append(names, docs[match.Index].Name)
		}
		return strings.Join(names, " ")
	}
	equal(t, "one word", search("GIT"), "git GitHub github-actions acme-git forge digit review counter go-lint")
	equal(t, "every word must match", search(" vcs  git "), "forge")
	equal(t, "no match", search("zzz"), "")
	equal(t, "no query", search(" "), "go-lint counter review digit forge acme-git github-actions GitHub git unrelated")
}

func TestSearchPrefersWholeWordsAndPhrases(t *testing.T) {
	index := marketplace.NewIndex([]marketplace.Document{
		{Name: "a", Tags: []string{"github"}, Description: "Review your barcode, and code."},
		{Name: "b", Description: "For GitHub and git: code review."},
	})
	equal(t, "a whole word", index.Search("git")[0].Index, 1)
	equal(t, "a phrase", index.Search("code review")[0].Index, 1)
}

//nolint:misspell // The typos are the point.
func TestSearchFindsSkillsAndForgivesATypo(t *testing.T) {
	index := marketplace.NewIndex([]marketplace.Document{
		{Name: "office", Skills: []string{"pdf", "spreadsheet-review"}},
		{Name: "code-review"},
		{Name: "preview-tools", Tags: []string{"revise"}},
	})
	for query, want := range map[string][]int{
		"pdf": {0}, "spreadsheet-review": {0}, "spraedsheet": {0}, "spreadshet pdf": {0}, "offfice": {0}, "xffice": {0},
		"reveiw": {1, 0}, "code-reveiw": {1}, "revise": {2}, "pdx": nil, "sprxxdsheet": nil,
	} {
		var got []int
		for _, match := range index.Search(query) {
			got = append(got, match.Index)
		}
		equal(t, query, got, want)
	}
}

func TestSearchGivesPositionsInRunes(t *testing.T) {
	index := marketplace.NewIndex([]marketplace.Document{{Name: "İ報告-Tools", Description: "Makes reports."}})
	for query, want := range map[string][]int{"tool": {4, 5, 6, 7}, "報s": {1, 8}, "ls 告 ols": {2, 6, 7, 8}, "reports": nil} {
		equal(t, query, index.Search(query)[0].Positions, want)
	}
}

func documents(count int) []marketplace.Document {
	words := strings.Fields("cloud deploy review postgres design search testing billing metrics security docs")
	docs := make([]marketplace.Document, count)
	for i := range docs {
		first := words[i%len(words)]
		second := words[i/len(words)%len(words)]
		docs[i] = marketplace.Document{
			Name: fmt.Sprintf("%s-%s-%d", first, second, i), Tags: []string{first, "tools"},
			Description: strings.Repeat("Helps a team with "+second+" from the terminal. ", 4),
		}
	}
	return docs
}

func BenchmarkSearch(b *testing.B) {
	for _, count := range []int{600, 6_000} {
		index := marketplace.NewIndex(documents(count))
		for _, query := range []string{"e", "postgres review", "postgers"} {
			b.Run(fmt.Sprintf("entries=%d/%s", count, query), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					index.Search(query)
				}
			})
		}
	}
}
