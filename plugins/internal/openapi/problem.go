package openapi

import (
	"fmt"
	"strings"

	"github.com/pb33f/go-yaml"
)

// Codes of problems.
const (
	CodeSkipped = "skipped-operation" // an operation did not become a tool
	CodeMended  = "mended-openapi"    // a mistake was repaired, or what it spoiled was left out
	CodeCut     = "cut-schema"        // a schema was too large to give in full
)

// Problem is a fault in a document, and what was done about it.
type Problem struct {
	Code    string
	Line    int // where it is first seen; 0 when it has no one line
	Message string
}

// How many mends are told, and how many operations each one names.
const (
	maxMends      = 100
	maxMendPlaces = 5
)

// problems gathers faults. A mend is told once, however many operations share it.
// A nil *problems gathers nothing.
type problems struct {
	operation string // the one being converted, if any
	skipped   []Problem
	mends     []*mend
	byMessage map[string]*mend
}

type mend struct {
	Problem
	operations []string
}

func (p *problems) skip(at *yaml.Node, what string, cause error) {
	p.skipped = append(p.skipped, Problem{CodeSkipped, line(at), fmt.Sprintf("%s is skipped: %v", what, cause)})
}

func (p *problems) mend(at *yaml.Node, format string, args ...any) {
	p.note(Problem{CodeMended, line(at), fmt.Sprintf(format, args...)})
}

func (p *problems) note(problem Problem) {
	if p == nil {
		return
	}
	m := p.byMessage[problem.Message]
	if m == nil {
		m = &mend{Problem: problem}
		p.byMessage[problem.Message] = m
		p.mends = append(p.mends, m)
	}
	if n := len(m.operations); p.operation != "" && (n == 0 || m.operations[n-1] != p.operation) {
		m.operations = append(m.operations, p.operation)
	}
}

func (p *problems) list() []Problem {
	list := p.skipped
	for _, m := range p.mends[:min(len(p.mends), maxMends)] {
		problem := m.Problem
		if len(m.operations) > 0 {
			problem.Message += " (in " + firstFew(m.operations, maxMendPlaces) + ")"
		}
		list = append(list, problem)
	}
	if more := len(p.mends) - maxMends; more > 0 {
		list = append(list, Problem{Code: CodeMended, Message: fmt.Sprintf("%d more mistakes were mended", more)})
	}
	return list
}

func firstFew(names []string, n int) string {
	if len(names) <= n {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:n], ", "), len(names)-n)
}
