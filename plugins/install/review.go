package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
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

func newPowers(old, next *manifest.Plugin) []Difference {
	var list []Difference
	for _, power := range report.NewPowers(old, next) {
		list = append(list, Difference{Added, power.What, power.String(), true})
	}
	return list
}

// differences compares two versions, given the paths whose content differs.
func differences(old, next *manifest.Plugin, files []string) []Difference {
	before := facts(old)
	after := facts(next)
	list := slices.Concat(newPowers(old, next), onlyIn(after, before, Added), changedParts(old, next, files), changedTools(old, next), onlyIn(before, after, Gone))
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
		return isFile || dir == "." && len(files) > 0 || i < len(files) && paths.Under(dir, files[i])
	}
	var list []Difference
	oldServers := old.AllServers()
	for _, server := range next.AllServers() {
		i := slices.IndexFunc(oldServers, func(s manifest.Server) bool { return s.Name == server.Name && s.Path == server.Path })
		if i < 0 {
			i = slices.IndexFunc(oldServers, func(s manifest.Server) bool { return s.Name == server.Name })
		}
		if i < 0 {
			continue
		}
		if fields := changedFields(oldServers[i], server); len(fields) > 0 {
			list = append(list, Difference{Changed, "server", fmt.Sprintf("%s (%s)", server.Name, strings.Join(fields, ", ")), true})
		}
	}
	oldParts := old.AllParts()
	for _, part := range next.AllParts() {
		samePlace := func(p manifest.Part) bool { return p.Kind == part.Kind && p.Path == part.Path }
		sameText := func(p manifest.Part) bool { return samePlace(p) && sameJSON(p.Inline, part.Inline) }
		if slices.ContainsFunc(oldParts, samePlace) && (part.Inline == nil && touched(part.Path) || !slices.ContainsFunc(oldParts, sameText)) {
			list = append(list, Difference{Changed, string(part.Kind), placeOf(part), len(part.Runs) > 0 || partWords[part.Kind].risky})
		}
	}
	if old.NPM != nil && next.NPM != nil && touched(next.NPM.Lockfile) {
		list = append(list, Difference{Changed, "npm packages", next.NPM.Lockfile, true})
	}
	had := map[string]bool{}
	for _, skill := range old.AllSkills() {
		had[skill.Name] = true
	}
	for _, skill := range next.AllSkills() {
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
		{"tools", reflect.DeepEqual(old.EnabledTools, next.EnabledTools) && slices.Equal(old.DisabledTools, next.DisabledTools)},
		{"other fields", maps.EqualFunc(old.Other, next.Other, sameJSON)},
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

// warnOfLacks puts what the plugin would be without before the user.
func (c *Change) warnOfLacks() {
	if c.Action == ActionSettings {
		return
	}
	for _, lack := range c.Report.Lacks {
		c.warn("%s", lack.Problem)
	}
	if c.before == nil && c.nextSwitches().Disabled && c.switches == nil {
		c.warn("its author ships it turned off, and it stays off until you enable it")
	}
}
