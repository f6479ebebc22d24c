package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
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
