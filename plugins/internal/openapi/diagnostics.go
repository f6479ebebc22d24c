package openapi

import (
	"cmp"
	"fmt"

	"github.com/plugrack/plugrack/plugins/diagnostic"
	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
	"github.com/plugrack/plugrack/plugins/words"
)

// Codes of diagnostics.
const (
	CodeSkipped  = "skipped-operation" // an operation did not become a tool
	codeRepaired = "mended-openapi"    // a mistake was repaired, or what it spoiled was left out
	codeCut      = "cut-schema"        // a schema was too large to give in full
	codeNoHTTPS  = "insecure-server"   // the document's server is not called
)

const maxWarnings = 100

// diagnostics gathers a document's faults. A warning is given once, however many operations share it.
type diagnostics struct {
	document  string // the main file
	operation string // the one being converted, if any
	skipped   []diagnostic.Diagnostic
	warnings  []*warning
	byMessage map[string]*warning
}

type warning struct {
	diagnostic.Diagnostic
	operations []string
}

func newDiagnostics(document string) *diagnostics {
	return &diagnostics{document: document, byMessage: map[string]*warning{}}
}

func (d *diagnostics) at(node *yamlnode.Node, severity diagnostic.Severity, code, message string) diagnostic.Diagnostic {
	file, line := node.Position()
	return diagnostic.Diagnostic{Severity: severity, Code: code, Path: cmp.Or(file, d.document), Line: line, Message: message}
}

func (d *diagnostics) skip(node *yamlnode.Node, what string, cause error) {
	d.skipped = append(d.skipped, d.at(node, diagnostic.Error, CodeSkipped, fmt.Sprintf("%s is skipped: %v", what, cause)))
}

func (d *diagnostics) repair(node *yamlnode.Node, format string, args ...any) {
	d.warn(node, codeRepaired, fmt.Sprintf(format, args...))
}

func (d *diagnostics) warn(node *yamlnode.Node, code, message string) {
	w := d.byMessage[message]
	if w == nil {
		w = &warning{Diagnostic: d.at(node, diagnostic.Warning, code, message)}
		d.byMessage[message] = w
		d.warnings = append(d.warnings, w)
	}
	if n := len(w.operations); d.operation != "" && (n == 0 || w.operations[n-1] != d.operation) {
		w.operations = append(w.operations, d.operation)
	}
}

func (d *diagnostics) list() []diagnostic.Diagnostic {
	list := d.skipped
	for _, w := range d.warnings[:min(len(d.warnings), maxWarnings)] {
		entry := w.Diagnostic
		if len(w.operations) > 0 {
			entry.Message += " (in " + words.Some(w.operations) + ")"
		}
		list = append(list, entry)
	}
	if more := len(d.warnings) - maxWarnings; more > 0 {
		list = append(list, d.at(nil, diagnostic.Warning, codeRepaired, fmt.Sprintf("%d more mistakes were repaired", more)))
	}
	return list
}
