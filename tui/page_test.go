package tui

import (
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
)

// driveAlone shows one page over a made-up store, with no Manager and no other page.
func driveAlone(t *testing.T, store *storeState, tab keys.Action, newPage func(*ui) shell.Page) *driver {
	d := &driver{t: t, messages: make(chan tea.Msg)}
	d.app = &app{ui: newUI(shell.New(t.Context(), d.options()), store)}
	d.SetTabs(shell.Tab{Key: tab, Page: newPage(d.ui)})
	d.start()
	return d
}

func TestMarketplacesPageAlone(t *testing.T) {
	store := &storeState{marketplaces: []catalog.Marketplace{
		{Name: "acme", Source: "acme/plugins", Enabled: true, Entries: 9, Refreshed: time.Now()},
		{Name: "old", Source: "old/plugins"},
	}}
	var logOf string
	d := driveAlone(t, store, keys.Marketplaces, func(u *ui) shell.Page {
		return newMarketplacesPage(u, &marketFlow{ui: u}, func(name string) { logOf = name })
	})
	d.seeRow("acme", "9", "just now")
	d.press("j", "enter")
	d.see("It is off; space turns it on")
	d.press("L", "x")
	d.see("Remove old?")
	if logOf != "old" {
		t.Errorf("it opened the log of %q", logOf)
	}
}

func TestFixNamesTheWayToItsKey(t *testing.T) {
	fix := fault.Refresh.Of("acme")
	d := driveAlone(t, &storeState{}, keys.Marketplaces, func(u *ui) shell.Page { return newMarketplacesPage(u, &marketFlow{ui: u}, nil) })
	if got := d.wordFix(fix); got != "r on acme refreshes it" {
		t.Errorf("on its tab: %q", got)
	}
	d.press("?")
	if got := d.wordFix(fix); got != "in Marketplaces (3), r on acme refreshes it" {
		t.Errorf("on another page: %q", got)
	}
}

func TestALongNoticeGetsTheRoomThatTheScreenHas(t *testing.T) {
	d := drive(t, stocked(t).Manager)
	d.resize(80, 24)
	d.Warn(strings.Repeat("Each agent has something to say. ", 12) + "The end.")
	d.see("The end.")
}
