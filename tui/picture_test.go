package tui

import (
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/tui/style"
)

// A palette is a terminal's theme: its background, its text, and its colours from red to cyan.
type palette struct {
	background, text string
	colours          [6]string
}

var (
	darkPalette  = palette{"#16181d", "#d8dce4", [6]string{"#f27983", "#8ccf7e", "#e5c07b", "#6cb2f0", "#c792ea", "#62c9d6"}}
	lightPalette = palette{"#fdfdfb", "#24292f", [6]string{"#c4262e", "#1a7f37", "#9a6700", "#0969da", "#8250df", "#12808a"}}
)

// A pen is the graphic rendition of some text.
type pen struct {
	colour                          string
	bold, faint, underline, reverse bool
}

func (p *pen) apply(codes string, colours palette) {
	for code := range strings.SplitSeq(codes, ";") {
		switch n, _ := strconv.Atoi(code); {
		case n == 0:
			*p = pen{colour: colours.text}
		case n >= 31 && n <= 36:
			p.colour = colours.colours[n-31]
		default:
			p.bold = p.bold || n == 1
			p.faint = p.faint || n == 2
			p.underline = p.underline || n == 4
			p.reverse = p.reverse || n == 7
		}
	}
}

const cellWidth = 9
const cellHeight = 19
const pictureMargin = 14

// picture draws a frame as SVG. Each word is placed at its cell, so that any font keeps the columns.
func picture(frame string, columns, rows int, colours palette) string {
	var svg strings.Builder
	width := columns*cellWidth + 2*pictureMargin
	height := rows*cellHeight + 2*pictureMargin
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" font-size="15" `+
		`font-family="ui-monospace, Menlo, 'DejaVu Sans Mono', Consolas, monospace">`+"\n"+
		`<title>plugrack's list of installed plugins</title>`+"\n"+
		`<rect width="%[1]d" height="%[2]d" rx="8" fill="%s"/>`+"\n", width, height, colours.background)
	for row, line := range strings.Split(frame, "\n") {
		x := pictureMargin
		y := pictureMargin + row*cellHeight
		var p pen
		for run := range strings.SplitSeq("0m"+line, "\x1b[") {
			codes, text, _ := strings.Cut(run, "m")
			p.apply(codes, colours)
			p.draw(&svg, text, x, y, colours)
			x += style.Width(text) * cellWidth
		}
		svg.WriteString("\n")
	}
	return svg.String() + "</svg>\n"
}

// strokes are the box-drawing glyphs as paths from a cell's corner: fonts leave gaps between them.
var strokes = map[rune]string{
	'─': "m0 9h9v1h-9z", '━': "m0 8h9v3h-9z", '│': "m4 0h1v19h-1z",
	'┬': "m0 9h9v1h-4v9h-1v-9h-4z", '┴': "m0 9h4v-9h1v9h4v1h-9z",
}

func (p pen) draw(svg *strings.Builder, text string, x, y int, colours palette) {
	if p.reverse {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, x, y, style.Width(text)*cellWidth, cellHeight, p.colour)
		p.colour = colours.background
	}
	look := `fill="` + p.colour + `"`
	if p.faint {
		look += ` opacity=".6"`
	}
	if p.bold {
		look += ` font-weight="bold"`
	}
	if p.underline {
		look += ` text-decoration="underline"`
	}
	var path string
	for word := range strings.SplitSeq(text, " ") {
		if glyphs := []rune(word); word != "" && strokes[glyphs[0]] != "" {
			for i, glyph := range glyphs {
				path += fmt.Sprintf("M%d %d%s", x+i*cellWidth, y, strokes[glyph])
			}
		} else if word != "" {
			fmt.Fprintf(svg, `<text x="%d" y="%d" %s>%s</text>`, x, y+14, look, html.EscapeString(word))
		}
		x += (style.Width(word) + 1) * cellWidth
	}
	if path != "" {
		fmt.Fprintf(svg, `<path d="%s" %s/>`, path, look)
	}
}
