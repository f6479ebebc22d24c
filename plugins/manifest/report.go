package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// maxDiagnostics keeps a report of a hostile package readable, and small.
const maxDiagnostics = 1000

// place is where a diagnostic points.
type place struct {
	path string
	line int
}

// placeOf is the place of v in a file. A catalog entry has neither path nor lines.
func placeOf(file string, v textfile.Value) place {
	if file == "" {
		return place{}
	}
	return place{path: file, line: v.Line}
}

// add words a diagnostic only if there is room for it: a file may have a fault in every other byte.
func (l *loader) add(d Diagnostic, format string, args ...any) {
	if len(l.plugin.Diagnostics) == maxDiagnostics {
		l.dropped++
		return
	}
	d.Message = fmt.Sprintf(format, args...)
	if l.secondary {
		said := func(earlier Diagnostic) bool {
			return earlier.Path == d.Path && earlier.Line == d.Line && earlier.Message == d.Message
		}
		if slices.ContainsFunc(l.plugin.Diagnostics, said) {
			return
		}
		if d.Severity == SeverityError {
			d.Severity = SeverityWarning // only one agent meets it, so the plugin has not failed
		}
	}
	l.plugin.Diagnostics = append(l.plugin.Diagnostics, d)
}

func (l *loader) noteDropped() {
	if l.dropped > 0 {
		message := fmt.Sprintf("%d more diagnostics are past the limit of %d", l.dropped, maxDiagnostics)
		l.plugin.Diagnostics = append(l.plugin.Diagnostics, Diagnostic{Severity: SeverityWarning, Code: CodeLimit, Message: message})
	}
}

func (l *loader) report(severity Severity, code string, at place, format string, args ...any) {
	l.add(Diagnostic{Severity: severity, Code: code, Path: at.path, Line: at.line}, format, args...)
}

// ignoreField reports a manifest field whose value is not of the type wanted.
func (l *loader) ignoreField(d document, field string, v textfile.Value, wanted string) {
	at := d.at(v)
	l.add(Diagnostic{Severity: SeverityWarning, Code: CodeInvalidField, Path: at.path, Line: at.line, Field: field},
		"%q holds %s, which is ignored; make it %s", field, v.Kind(), wanted)
}

// fail reports an error about file, after the outcome if there is one.
func (l *loader) fail(code, file string, err error, outcome string) {
	d := diagnose(code, file, err)
	if outcome != "" {
		d.Message = outcome + ": " + d.Message
	}
	l.add(d, "%s", d.Message)
}

// refuse reports an error that makes the package not installable. The first is the reason given.
func (l *loader) refuse(code, file string, err error) {
	d := diagnose(code, file, err)
	l.add(d, "%s", d.Message)
	l.plugin.Refusal = cmp.Or(l.plugin.Refusal, d.String())
}

func diagnose(code, file string, err error) Diagnostic {
	d := Diagnostic{Severity: SeverityError, Code: code, Path: file, Message: err.Error()}
	if fault, ok := errors.AsType[*textfile.Error](err); ok {
		d.Path = cmp.Or(file, fault.File)
		d.Line = fault.Line
		d.Message = fault.Message()
		if fault.File != "" && fault.File != d.Path {
			d.Message = fault.Error() // a link on the way to the file
		}
	}
	switch {
	case errors.Is(err, errEscapes):
		d.Code = CodeEscapingPath
	case errors.Is(err, textfile.ErrTooLarge) || errors.Is(err, ErrLimit):
		d.Code = CodeLimit
	}
	return d
}

// faultAt is a fault in the value v of a file that the caller names.
func faultAt(v textfile.Value, hint, format string, args ...any) error {
	return &textfile.Error{Line: v.Line, Cause: fmt.Sprintf(format, args...), Hint: hint}
}

// expect checks that the field called name is of a kind.
func expect(name string, v textfile.Value, kind textfile.Kind) error {
	if v.Kind() == kind {
		return nil
	}
	return faultAt(v, "it must be "+string(kind), "%q is %s", name, v.Kind())
}

// expectTexts checks that the field called name is of a kind, and that all it holds is of the kinds given.
func expectTexts(name string, v textfile.Value, kind textfile.Kind, texts ...textfile.Kind) error {
	if err := expect(name, v, kind); err != nil {
		return err
	}
	for key, child := range v.Children {
		switch {
		case slices.Contains(texts, child.Kind()):
		case kind == textfile.Object:
			return expect(name+"."+key, child, textfile.String)
		default:
			return faultAt(child, "it may hold only strings", "%q holds %s", name, child.Kind())
		}
	}
	return nil
}
