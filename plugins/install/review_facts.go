package install

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
)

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
	for _, server := range p.AllServers() {
		list = append(list, serverFacts(server)...)
	}
	for _, part := range p.AllParts() {
		list = append(list, partFacts(part)...)
	}
	if p.NPM != nil {
		list = append(list, fact{"installs", "the npm packages in " + p.NPM.Lockfile + ", with npm ci --ignore-scripts", true})
		for _, name := range slices.Concat(p.NPM.Needed, p.NPM.ForDevelopment) {
			list = append(list, fact{what: "npm package", detail: name})
		}
	}
	for _, skill := range p.AllSkills() {
		list = append(list, fact{what: "skill", detail: skill.Name})
	}
	return list
}

func serverFacts(server manifest.Server) []fact {
	var list []fact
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
	return append(list, fact{what: "server", detail: server.Name})
}

// partWords are how a review words a kind of part: each command that it runs, and each thing that it holds.
var partWords = map[manifest.PartKind]struct {
	runs, holds string
	risky       bool
}{
	manifest.PartCommands:     {holds: "command"},
	manifest.PartAgents:       {holds: "agent"},
	manifest.PartOutputStyles: {holds: "output style"},
	manifest.PartThemes:       {holds: "theme"},
	manifest.PartApps:         {holds: "hosted app"},
	manifest.PartHooks:        {runs: "runs a hook"},
	manifest.PartLSP:          {runs: "runs a program", holds: "language server"},
	manifest.PartMonitors:     {runs: "runs a monitor", holds: "monitor"},
	manifest.PartSettings:     {runs: "runs a program", holds: "sets for a session", risky: true},
	manifest.PartChannels:     {holds: "takes messages from", risky: true},
	manifest.PartWorkflows:    {holds: "runs a workflow", risky: true},
	manifest.PartBin:          {holds: "puts on the PATH", risky: true},
}

func partFacts(part manifest.Part) []fact {
	wording := partWords[part.Kind]
	var list []fact
	for _, command := range part.Runs {
		list = append(list, fact{wording.runs, command, true})
	}
	held := slices.Concat(part.Names, part.Files)
	if len(held) == 0 {
		return append(list, fact{string(part.Kind), placeOf(part), part.Kind == manifest.PartExtensions})
	}
	for i, name := range held {
		if _, isPower := report.DefaultAgent(part.Kind, name); isPower {
			continue
		}
		if isFile := i >= len(part.Names); isFile && !wording.risky {
			name = strings.TrimSuffix(path.Base(name), path.Ext(name))
		}
		list = append(list, fact{wording.holds, name, wording.risky})
	}
	return list
}

func placeOf(part manifest.Part) string { return cmp.Or(part.Path, "in the catalog entry") }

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
