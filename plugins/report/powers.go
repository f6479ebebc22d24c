package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// A Power is a fact about a plugin that widens what an agent may do, beyond its servers and hooks.
type Power struct {
	What   string   `json:"what"`
	Detail string   `json:"detail"`
	Files  []string `json:"files"` // that give it; none for the catalog entry
}

// String is the detail, and where it comes from.
func (p Power) String() string {
	return p.Detail + " (in " + cmp.Or(words.Some(p.Files), "the catalog entry") + ")"
}

// harmlessTools only read, or talk to the user.
var harmlessTools = []string{"Read", "Grep", "Glob", "LS", "TodoWrite", "AskUserQuestion"}

// A filePower is one power, from one file.
type filePower struct{ what, detail, file string }

const allowsUnasked = "allows unasked"

// NewPowers returns the powers that next has and old lacks: each once, with the files that give it.
func NewPowers(old, next *manifest.Plugin) []Power {
	known := map[filePower]bool{}
	for _, p := range filePowers(old) {
		known[p] = true
	}
	var added []filePower
	for _, p := range filePowers(next) {
		last := len(added) - 1
		switch {
		case known[p]:
		case last >= 0 && p.what == allowsUnasked && added[last].what == p.what && added[last].file == p.file:
			added[last].detail += ", " + p.detail // one line for a file's tools
		default:
			added = append(added, p)
		}
		known[p] = true
	}

	var powers []Power
	index := map[[2]string]int{}
	for _, p := range added {
		key := [2]string{p.what, p.detail}
		if _, listed := index[key]; !listed {
			index[key] = len(powers)
			powers = append(powers, Power{What: p.what, Detail: p.detail, Files: []string{}})
		}
		if p.file != "" {
			powers[index[key]].Files = append(powers[index[key]].Files, p.file)
		}
	}
	return powers
}

func filePowers(p *manifest.Plugin) []filePower {
	var list []filePower
	for _, hidden := range p.HiddenText {
		list = append(list, filePower{"hides text", words.Count(hidden.Count, string(hidden.Kind)), hidden.Path})
	}
	addFloating := func(file string, commands ...string) {
		for _, command := range commands {
			for _, name := range floatingPackages(command) {
				list = append(list, filePower{"runs unpinned", name, file})
			}
		}
	}
	for _, server := range p.AllServers() {
		addFloating(server.Path, server.Target())
	}
	for _, part := range p.AllParts() {
		addFloating(part.Path, part.Runs...)
		for _, setting := range part.Names {
			if name, ok := DefaultAgent(part.Kind, setting); ok {
				list = append(list, filePower{"default agent", name, part.Path})
			}
		}
	}
	for _, grant := range p.Grants {
		for _, tool := range grant.Tools {
			if !slices.Contains(harmlessTools, tool) {
				list = append(list, filePower{allowsUnasked, tool, grant.Path})
			}
		}
		for _, command := range grant.Runs {
			list = append(list, filePower{"runs when used", command, grant.Path})
		}
		addFloating(grant.Path, grant.Runs...)
	}
	return list
}

// DefaultAgent returns the subagent that one of a part's Names makes the main agent of every session.
func DefaultAgent(kind manifest.PartKind, setting string) (name string, ok bool) {
	name, ok = strings.CutPrefix(setting, "agent: ")
	return name, ok && kind == manifest.PartSettings
}
