package tui

import (
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

const (
	browseWidth  = 100 // descriptions get this room before a preview gets any
	versionsFrom = 99  // columns
)

func (p *browsePage) Lines(width, height int) []string {
	t := p.Theme
	items := p.list.Items()
	switch {
	case p.catalog == nil:
		return p.emptyText(width, "Reading the marketplaces"+t.Ellipsis)
	case len(p.all) == 0:
		return p.emptyText(width, "No marketplace offers a plugin yet.", "Press 3 to add one, or to turn one on.")
	case len(items) == 0:
		return p.emptyText(width, "No plugin matches. Esc clears the filter; R refreshes the marketplaces.")
	}
	columns := table{min(p.nameWidth, max(width/4, 22)), p.marketplaceWidth, 0}
	if p.marketplace != "" || len(p.store.marketplaces) == 1 {
		columns[1] = 0
	}
	if width >= versionsFrom {
		columns[2] = versionWidth
	}
	header := columns.header(t, "PLUGIN", "FROM", "VERSION", "DESCRIPTION")
	if only := p.narrowedTo(); len(only) > 0 {
		header = t.Spread(header, t.Warn.Render("only "+strings.Join(only, ", ")), width)
	}
	return append([]string{header}, p.list.View(height-1, func(i int) widget.Row { return p.drawItem(i, columns, width) })...)
}

// drawItem lets a long name, or the offers of namesakes, push the description to the right: both tell more than it.
func (p *browsePage) drawItem(i int, columns table, width int) widget.Row {
	t := p.Theme
	item := p.list.Items()[i]
	e := p.offer(item)
	status := p.checks.entryStatus(e)
	name := highlight(t, style.Clean(e.Name), item.matched)
	look := t.Plain
	if status.group == off && status.word == "" {
		name = t.Dim.Render(style.Clean(e.Name))
		look = t.Dim
	}
	from := columns[1:].line(t, p.shortNames[e.Marketplace], versionOf(e))
	from = t.Dim.Render(from)
	if len(item.offers) > 1 {
		from = p.offersCell(item, e)
	}
	text := style.Pad(name+"  ", columns[:1].width())
	if columns[1:].width() > 0 || len(item.offers) > 1 {
		text = style.Pad(text+from+"  ", columns.width())
	}
	about := status.word
	if about == "" {
		about = highlightWords(t, t.Cut(style.Clean(e.Description), width-gutter-style.Width(text)), p.query(), look)
	}
	return p.drawRow(lookOf(p.list, i), status, text+about, width)
}

// offersCell sets namesakes side by side, with the one that keys act on in brackets.
func (p *browsePage) offersCell(item browseItem, chosen *catalog.Entry) string {
	cells := make([]string, len(item.offers))
	for i, e := range item.offers {
		label := strings.TrimSpace(p.shortNames[e.Marketplace] + " " + versionOf(e))
		cells[i] = p.Theme.Dim.Render(label)
		if e == chosen {
			cells[i] = "[" + label + "]"
		}
	}
	return strings.Join(cells, " ")
}

func (p *browsePage) ListWidth() int { return browseWidth }

func (p *browsePage) Preview(width int) []string {
	e, ok := p.current()
	if !ok {
		return nil
	}
	if r := p.checks.reportOf(e); r != nil {
		return p.previewOf(r, width)
	}
	title := p.Theme.Bold.Render(style.Clean(e.Name) + " " + versionOf(e))
	return append([]string{title}, p.Prose(e.Description, p.checks.whyUninstallable(e), p.checks.whyUnread(e))(width)...)
}

func (p *browsePage) Caption(width int) string {
	t := p.Theme
	place := fmt.Sprintf("%d/%d", min(p.list.Index()+1, len(p.list.Items())), len(p.list.Items()))
	right := strings.TrimSpace(p.markedNote(len(p.list.Marked(p.all))) + "  " + t.Dim.Render(place))
	left := p.line(width - style.Width(right) - 2)
	if e, ok := p.current(); ok && !p.Typing() {
		if left != "" {
			left = t.Accent.Render("/") + " " + p.query() + "   "
		}
		if !p.HasPreview(p) {
			left += t.Dim.Render(e.Marketplace + " " + t.Dot + " " + p.checks.contentsOf(e))
		}
	}
	return t.Spread(left, right, width)
}
