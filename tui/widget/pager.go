package widget

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/bubbles/viewport"
)

// Pager scrolls a text that is laid out anew only when the width changes.
type Pager struct {
	layout   func(width int) []string
	viewport viewport.Model
}

// NewPager returns a pager over the lines that layout gives for a width.
func NewPager(layout func(width int) []string) *Pager { return &Pager{layout: layout} }

// Move scrolls by some lines.
func (p *Pager) Move(lines int) { p.viewport.SetYOffset(p.viewport.YOffset + lines) }

// Page returns the number of lines that were last in sight.
func (p *Pager) Page() int { return p.viewport.Height }

// View returns the lines in sight: at most height, and fewer of a short text.
func (p *Pager) View(width, height int) []string {
	if width != p.viewport.Width {
		p.viewport.Width = width
		p.viewport.SetContent(strings.Join(p.layout(width), "\n"))
	}
	p.viewport.Height = min(height, p.viewport.TotalLineCount())
	p.Move(0)
	return strings.Split(p.viewport.View(), "\n")
}

// Position says which lines were last in sight, such as "1-20 of 75", or ""
// when all were.
func (p *Pager) Position() string {
	v := &p.viewport
	if v.TotalLineCount() <= v.Height {
		return ""
	}
	return fmt.Sprintf("%d-%d of %d", v.YOffset+1, v.YOffset+v.Height, v.TotalLineCount())
}

// Invalidate makes the next View lay the text out again.
func (p *Pager) Invalidate() { p.viewport.Width = 0 }
