package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// Sign says whether something comes, changes or goes.
type Sign string

// The signs.
const (
	Added   Sign = "+"
	Changed Sign = "~"
	Gone    Sign = "-"
)

// Difference is one line of a review, such as "+ runs a program: npx lint-mcp".
type Difference struct {
	Sign   Sign   `json:"sign"`
	What   string `json:"what"`
	Detail string `json:"detail"` // foreign text
	// Risky marks what comes to run, to be reached or to be read.
	Risky bool `json:"risky"`
}

// A fact is something that a plugin does or has. Two versions share a fact with the same what and detail.
type fact struct {
	what, detail string
	risky        bool
}

func facts(p *manifest.Plugin) []fact {
	if p.DeclaresTools() {
		return builtInFacts(p)
	}
	var list []fact
	for _, server := range p.Servers {
		reader := server.Name
		if server.Transport == manifest.TransportStdio {
			list = append(list, fact{"runs a program", server.Target(), true})
		} else {
			reader = cmp.Or(server.Host(), reader)
			list = append(list, fact{"connects to", cmp.Or(server.Target(), "a URL that you set"), true})
		}
		for _, variable := range server.Variables() {
			list = append(list, fact{"reads a variable", variable.Name + ", for " + reader, true})
		}
		list = append(list, fact{what: "server", detail: server.Name})
	}
	for _, part := range p.Parts {
		runs := "runs a program"
		if part.Kind == manifest.PartHooks {
			runs = "runs a hook"
		}
		for _, command := range part.Runs {
			list = append(list, fact{runs, command, true})
		}
		list = append(list, partFact(part))
	}
	for _, skill := range p.Skills {
		list = append(list, fact{what: "skill", detail: skill.Name})
	}
	return list
}

func partFact(part manifest.Part) fact {
	return fact{what: string(part.Kind), detail: cmp.Or(part.Path, "in the catalog entry")}
}

// differences compares two versions, given the paths whose content differs.
func differences(old, next *manifest.Plugin, files []string) []Difference {
	before, after := facts(old), facts(next)
	list := slices.Concat(onlyIn(after, before, Added), changedParts(old, next, files), changedTools(old, next), onlyIn(before, after, Gone))
	if len(files) > 0 {
		list = append(list, Difference{Sign: Changed, What: words.Count(len(files), "file"), Detail: words.Some(files)})
	}
	risky := slices.DeleteFunc(slices.Clone(list), func(d Difference) bool { return !d.Risky })
	return append(append([]Difference{}, risky...), slices.DeleteFunc(list, func(d Difference) bool { return d.Risky })...)
}

func onlyIn(these, those []fact, sign Sign) []Difference {
	seen := map[fact]bool{}
	for _, f := range those {
		seen[f] = true
	}
	var list []Difference
	for _, f := range these {
		if !seen[f] {
			seen[f] = true
			list = append(list, Difference{sign, f.what, f.detail, f.risky && sign == Added})
		}
	}
	return list
}

func changedParts(old, next *manifest.Plugin, files []string) []Difference {
	touched := func(dir string) bool {
		// The paths under a folder stand together in the sorted list.
		i, _ := slices.BinarySearch(files, dir+"/")
		_, isFile := slices.BinarySearch(files, dir)
		return isFile || dir == "." && len(files) > 0 || i < len(files) && source.Within(files[i], dir)
	}
	var list []Difference
	for _, server := range next.Servers {
		i := slices.IndexFunc(old.Servers, func(s manifest.Server) bool { return s.Name == server.Name })
		if i < 0 {
			continue
		}
		if fields := changedFields(old.Servers[i], server); len(fields) > 0 {
			list = append(list, Difference{Changed, "server", fmt.Sprintf("%s (%s)", server.Name, strings.Join(fields, ", ")), true})
		}
	}
	for _, part := range next.Parts {
		f := partFact(part)
		i := slices.IndexFunc(old.Parts, func(p manifest.Part) bool { return partFact(p) == f })
		if i >= 0 && (part.Inline == nil && touched(part.Path) || !sameJSON(part.Inline, old.Parts[i].Inline)) {
			list = append(list, Difference{Changed, f.what, f.detail, len(part.Runs) > 0})
		}
	}
	had := map[string]bool{}
	for _, skill := range old.Skills {
		had[skill.Name] = true
	}
	for _, skill := range next.Skills {
		if had[skill.Name] && touched(skill.Path) {
			list = append(list, Difference{Sign: Changed, What: "skill", Detail: skill.Name})
		}
	}
	return list
}

// changedFields names what differs in how a server is started or reached.
func changedFields(old, next manifest.Server) []string {
	var names []string
	for _, field := range []struct {
		name string
		same bool
	}{
		{"transport", old.Transport == next.Transport},
		{"command", old.Command == next.Command && slices.Equal(old.Args, next.Args)},
		{"url", old.URL == next.URL},
		{"folder", old.Cwd == next.Cwd},
		{"environment", maps.Equal(old.Env, next.Env) && slices.Equal(old.EnvVars, next.EnvVars)},
		{"headers", maps.Equal(old.Headers, next.Headers) && maps.Equal(old.HeaderVars, next.HeaderVars) && old.BearerTokenVar == next.BearerTokenVar},
		{"login", reflect.DeepEqual(old.OAuth, next.OAuth)},
		{"settings", slices.Equal(old.Settings, next.Settings)},
	} {
		if !field.same {
			names = append(names, field.name)
		}
	}
	return names
}

// sameJSON ignores spacing, which storing a value changes.
func sameJSON(a, b json.RawMessage) bool {
	compactA, _ := json.Marshal(a)
	compactB, _ := json.Marshal(b)
	return bytes.Equal(compactA, compactB)
}
