// Package noquery stops Bubble Tea v1 from asking the terminal for its
// background colour while the program starts. That question costs a round trip
// over SSH, swallows what was typed ahead, and stalls for seconds on a terminal
// that never answers.
//
// Bubble Tea asks in an init function, unless TERM is "dumb". This package
// imports only os, so Go initialises it first; keep it that way.
package noquery

import "os"

var realTerm, hadTerm = os.LookupEnv("TERM")

func init() { os.Setenv("TERM", "dumb") }

// Restore puts the real TERM back. Call it first thing in main.
func Restore() {
	if hadTerm {
		os.Setenv("TERM", realTerm)
	} else {
		os.Unsetenv("TERM")
	}
}
