package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

func printCells(w io.Writer, cells []string) { fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | ")) }

func printHeader(w io.Writer, tools []tool) {
	cells := []string{"Task"}
	for _, t := range tools {
		cells = append(cells, t.name)
	}
	cells = append(cells, "Speed over the fastest peer", "Goal")
	printCells(w, cells)
	fmt.Fprintln(w, strings.Repeat("| --- ", len(cells))+"|")
}

func printRow(w io.Writer, t task, results []result) {
	cells := []string{t.name}
	var fastest time.Duration
	for i, r := range results {
		cells = append(cells, r.String())
		if i > 0 && r.err == nil && (fastest == 0 || r.Time < fastest) {
			fastest = r.Time
		}
	}
	var speed, goal string
	if fastest > 0 {
		ratio := float64(fastest) / float64(results[0].Time)
		speed = fmt.Sprintf("%.2fx", ratio)
		if ratio < t.goal {
			goal = ", missed"
		}
	}
	if t.goal > 0 {
		goal = fmt.Sprintf("%gx%s", t.goal, goal)
	}
	printCells(w, append(cells, speed, goal))
}

func (r result) String() string {
	switch {
	case errors.Is(r.err, errCannot):
		return "cannot"
	case r.err != nil:
		return "failed"
	}
	received := fmt.Sprintf("%.0f kB", float64(r.Bytes)/1e3)
	if r.Bytes >= 1e6 {
		received = fmt.Sprintf("%.1f MB", float64(r.Bytes)/1e6)
	}
	return fmt.Sprintf("%d ms, %s, %.0f MB", r.Time.Round(time.Millisecond).Milliseconds(), received, float64(r.Memory)/1e6)
}
