package report

import (
	"fmt"
	"slices"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/programs"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// LackKind is a kind of thing that a plugin can be without.
type LackKind string

// The kinds of Lack.
const (
	LackProgram   LackKind = "program" // of a server or a language server
	LackPackages  LackKind = "npm"
	LackAgent     LackKind = "agent" // it runs a native copy in the plugin's place
	LackBundle             = LackKind(manifest.GapBundle)
	LackLFS                = LackKind(manifest.GapLFS)
	LackSubmodule          = LackKind(manifest.GapSubmodule)
	LackApp                = LackKind(manifest.GapApp)
)

// Lack is something that a plugin needs and does not have here.
type Lack struct {
	Kind  LackKind `json:"kind"`
	Names []string `json:"names"`
	// State is failed if a part cannot start, and skipped if the rest may work without it.
	State activity.State `json:"state"`
	fault.Problem
}

// gapWords each take the names. They are in the order of a report.
var gapWords = []struct {
	kind   LackKind
	format string
}{
	{LackBundle, "MCP bundles are not supported, so no agent gets %s"},
	{LackLFS, "Git LFS content is not fetched, so it has only a pointer for %s"},
	{LackSubmodule, "it may read a submodule that cannot be had: %s"},
	{LackApp, "it uses an app that OpenAI hosts, which no connected agent gets: %s"},
}

// addLacks follows addAgents. Before install p is nil.
func (b *Builder) addLacks(report *Report, contents *manifest.Plugin, p *store.Plugin) {
	switches := store.Switches{OffServers: contents.OffServers()}
	if p != nil {
		switches = p.Switches
	}
	if switches.Disabled {
		return
	}
	for _, a := range report.Agents {
		if a.Displaced {
			report.Lacks = append(report.Lacks, Lack{LackAgent, []string{a.Name}, activity.Failed, fault.Problem{Cause: a.Error, Fix: a.Fix}})
		}
	}
	for _, program := range programs.Of(contents, switches) {
		if !b.hasProgram(program.Name) {
			report.addMissingProgram(program)
		}
	}
	b.addMissingPackages(report, contents.NPM, p)

	getsApps := func(a Agent) bool { return a.Connected && slices.Contains(a.Parts, manifest.PartApps) }
	for _, wording := range gapWords {
		var names []string
		for _, gap := range contents.Gaps {
			if LackKind(gap.Kind) == wording.kind {
				names = append(names, gap.Name)
			}
		}
		if len(names) == 0 || wording.kind == LackApp && slices.ContainsFunc(report.Agents, getsApps) {
			continue
		}
		problem := fault.Problem{Cause: fmt.Sprintf(wording.format, words.Some(names))}
		report.Lacks = append(report.Lacks, Lack{Kind: wording.kind, Names: names, State: activity.Skipped, Problem: problem})
	}
}

func (b *Builder) hasProgram(name string) bool {
	if found, known := b.onPath.Load(name); known {
		return found.(bool)
	}
	found := programs.OnPath(name)
	b.onPath.Store(name, found)
	return found
}

func (r *Report) addMissingProgram(program programs.Program) {
	cause := fmt.Sprintf("%s is not on the PATH; %s", program.Name, programs.Hint(program.Name))
	owner := "a language server"
	if i := slices.IndexFunc(r.MCPServers, func(s Server) bool { return s.Name == program.Server }); i >= 0 {
		server := &r.MCPServers[i]
		// An agent that has started it has another PATH than this process.
		if server.State == activity.Ready && server.SeenBy != activity.ByCheck || len(server.RunningIn) > 0 {
			return
		}
		if r.Installed && server.State != activity.Failed {
			server.State = activity.Failed
			server.Error = cause
		}
		owner = "the server " + server.Name
	}
	problem := fault.Problem{Cause: owner + " cannot start: " + cause}
	r.Lacks = append(r.Lacks, Lack{Kind: LackProgram, Names: []string{program.Name}, State: activity.Failed, Problem: problem})
}

func (b *Builder) addMissingPackages(report *Report, npm *manifest.NPM, p *store.Plugin) {
	if npm == nil {
		return
	}
	lack := Lack{Kind: LackPackages, Names: slices.Concat(npm.Needed, npm.ForDevelopment), State: activity.Failed}
	switch {
	case p != nil && !b.store.HasModules(p.Current):
		lack.Problem = fault.Problem{Cause: "its npm packages are not installed", Fix: fault.Repair.Of()}
	case p == nil && !b.hasProgram("npm"):
		lack.Cause = "its npm packages cannot be installed: npm is not on the PATH; " + programs.Hint("npm")
	default:
		return
	}
	if len(npm.Needed) == 0 {
		lack.State = activity.Skipped
	}
	report.Lacks = append(report.Lacks, lack)
}
