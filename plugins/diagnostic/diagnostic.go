// Package diagnostic describes a fault in a package's files, for every reader of a format.
package diagnostic

import "fmt"

// Severity is how much a fault cost.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // a part was skipped, or the plugin refused
	Warning Severity = "warning" // something was ignored or repaired
	Info    Severity = "info"    // a choice was made that the user may want to know of
)

// Diagnostic is one fault in a package: where it is, its cause and its cure.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Path     string   `json:"path"`
	Line     int      `json:"line,omitempty"`
	Field    string   `json:"field,omitempty"` // a manifest field that was reported and ignored
	Message  string   `json:"message"`
}

// String is the diagnostic as a compiler would print it, without its severity.
func (d Diagnostic) String() string {
	switch {
	case d.Path == "":
		return d.Message
	case d.Line > 0:
		return fmt.Sprintf("%s:%d: %s", d.Path, d.Line, d.Message)
	}
	return d.Path + ": " + d.Message
}
