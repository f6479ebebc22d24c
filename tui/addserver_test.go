package tui

import (
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

func TestAddingAPlainServer(t *testing.T) {
	w := newWorld(t, fetchtest.Options{})
	d := drive(t, w.Manager)
	d.press("A", "pad", "tab", "plugrack 'example-server", "enter")
	d.see("a quote is not closed", "plugrack 'example-server")
	d.press("tab", "'", "tab", "API_KEY=hunter2", "enter")
	d.see("Install pad?", "plugrack example-server")
	d.seeRow("stored value", "API_KEY")
	d.lacks("hunter2")
	d.press("y")
	d.seeRow("pad", "ready")
}
