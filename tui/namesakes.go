package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/style"
)

// A browseItem is the entries of one name: the offers of several marketplaces share a row.
type browseItem struct {
	offers  []*catalog.Entry
	best    *catalog.Entry // the one that fits the query best, or nil
	matched []int
}

func (item browseItem) name() string { return item.offers[0].Name }

// groupByName takes entries that are sorted by name. It also returns each one's item.
func groupByName(entries []catalog.Entry) (items []browseItem, itemOf []int) {
	itemOf = make([]int, len(entries))
	for i := range entries {
		if i == 0 || entries[i-1].Name != entries[i].Name {
			items = append(items, browseItem{})
		}
		itemOf[i] = len(items) - 1
		items[itemOf[i]].offers = append(items[itemOf[i]].offers, &entries[i])
	}
	return items, itemOf
}

// offer returns the entry that keys act on: the chosen marketplace's, else one that is
// installed, else the best fit that is usable.
func (item browseItem) offer(chosen string) *catalog.Entry {
	for _, prefer := range []func(*catalog.Entry) bool{
		func(e *catalog.Entry) bool { return e.Marketplace == chosen },
		func(e *catalog.Entry) bool { return e.Installed },
		func(e *catalog.Entry) bool { return e.Reason == "" && e == item.best },
		func(e *catalog.Entry) bool { return e.Reason == "" },
	} {
		if i := slices.IndexFunc(item.offers, prefer); i >= 0 {
			return item.offers[i]
		}
	}
	return cmp.Or(item.best, item.offers[0])
}

// shortNames gives each marketplace the first word of its name, unless another starts alike.
func shortNames(markets []catalog.Marketplace) map[string]string {
	short := map[string]string{}
	uses := map[string]int{}
	for _, market := range markets {
		short[market.Name], _, _ = strings.Cut(market.Name, "-")
		uses[short[market.Name]]++
	}
	for name, word := range short {
		if uses[word] > 1 || len(word) < 3 {
			short[name] = name
		}
	}
	return short
}

func versionOf(e *catalog.Entry) string {
	return style.Clean(cmp.Or(e.Version, report.ShortCommit(e.Commit)))
}
