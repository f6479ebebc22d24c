// Package native reads what an agent has without plugrack: its marketplaces and plugins, and its user's servers and skills.
//
// It changes nothing. Each thing comes with the alterations that would turn it off, and carry its rules over.
package native

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/alter"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/internal/plain"
	"github.com/plugrack/plugrack/plugins/internal/selfcopy"
	"github.com/plugrack/plugrack/plugins/words"
)

// A table is a config, or a part of one.
type table = map[string]any

const settingsFile = "settings.json" // Claude's and Copilot's

// Setup is what an agent has without plugrack, as its own files tell.
type Setup struct {
	Agent        agent.Name
	Marketplaces []Marketplace
	Copies       []Copy
	Clones       []Clone
	Err          error // why its files cannot be read
}

// Origin is where an agent got a marketplace or a plugin.
type Origin struct {
	Source string // as a user would type it
	Ref    string
	Path   string // a folder in it
}

// Marketplace is a marketplace that was added to an agent.
type Marketplace struct {
	Origin
	Name   string
	Sparse []string
	// BuiltIn is set if it came with the agent, and so matters only for the plugins that were installed from it.
	BuiltIn bool
	Stays   string // why plugrack cannot take it over
}

// Kind is what a Copy is.
type Kind string

// The kinds of Copy.
const (
	Plugin Kind = "plugin"
	Server Kind = "server"
	Skill  Kind = "skill"
)

// Copy is a plugin that an agent has installed, or a server or a skill that its user has added by hand.
type Copy struct {
	Agent agent.Name
	Kind  Kind
	Name  string // also that of the plugin which takes its place
	ID    string // the agent's name for it
	Off   bool
	Stays string // why plugrack cannot take it over
	Dir   string // its files, if they are on disk

	// Of a plugin:
	Marketplace string
	Direct      Origin // where it came from, if from no marketplace
	Commit      string // if the agent has recorded it
	Data        string
	Options     map[string]string // the sensitive ones too
	OffSkills   []string          // the folders of those that are turned off by path

	Server plain.Server

	// Of a skill: Readers are all the agents that read its files, and Aside is where those lie after the move.
	Readers []agent.Name
	Aside   string

	// Carry gives the user's rules and settings for it to its successor. TurnOff then turns it off.
	Carry, TurnOff []alter.Alteration
}

// successor is the agent's name for the plugin that takes n's place.
func (n *Copy) successor() string { return n.Name + "@" + agent.UserSet }

// refuse gives the first reason why n cannot move.
func (n *Copy) refuse(format string, args ...any) {
	if n.Stays == "" {
		n.Stays = fmt.Sprintf(format, args...)
	}
}

// readers fill a Setup from the files that only that agent has.
var readers = map[agent.Name]func(*reader) error{
	agent.Claude:  readClaudeSetup,
	agent.Codex:   readCodexSetup,
	agent.Copilot: readCopilotSetup,
}

// Knows reports whether Read finds more of an agent than its skills.
func Knows(name agent.Name) bool { return readers[name] != nil }

// Read returns what the named agents have of their own. It runs nothing.
func Read(agents *agent.Service, launcher selfcopy.Copy, names []agent.Name) []Setup {
	homes := map[agent.Name]agent.Home{}
	var present []agent.Home
	for _, status := range agents.Overview().Statuses {
		homes[status.Agent] = status.Home
		if status.Command != "" {
			present = append(present, status.Home)
		}
	}
	skills := looseSkills(present)
	return parallel.Map(names, func(name agent.Name) Setup {
		r := &reader{Setup: Setup{Agent: name}, home: homes[name]}
		for _, skill := range skills {
			if slices.Contains(skill.Readers, name) {
				skill.Agent = name
				r.Copies = append(r.Copies, skill)
			}
		}
		if err := r.read(agents.Journal(name), launcher); err != nil {
			return Setup{Agent: name, Err: err}
		}
		return r.Setup
	})
}

// A reader gathers one agent's Setup.
type reader struct {
	Setup
	home     agent.Home
	switches map[string]agent.Switch // the user's, by id
	projects []string                // the folders that the agent has worked in
}

func (r *reader) read(journal alter.Journal, launcher selfcopy.Copy) error {
	entries, err := journal.Read()
	if err != nil {
		return err
	}
	r.switches, err = r.home.Switches("")
	if err != nil || !Knows(r.Agent) {
		return err
	}
	if err := readers[r.Agent](r); err != nil {
		return err
	}
	r.readProjects()
	r.Marketplaces = slices.DeleteFunc(r.Marketplaces, func(m Marketplace) bool { return agent.IsSet(m.Name) })
	r.Copies = slices.DeleteFunc(r.Copies, func(n Copy) bool {
		return agent.IsSet(n.Marketplace) || n.Off && slices.Contains(entries.Imported, n.ID) || launcher.Is(n.Server.Command)
	})
	return nil
}

// plugin returns the plugin of this id, with the switch that the user's config gives it.
func (r *reader) plugin(id string) Copy {
	name, marketplace, _ := strings.Cut(id, "@")
	s := r.switches[id]
	n := Copy{Agent: r.Agent, Kind: Plugin, Name: name, ID: id, Marketplace: marketplace, Off: !s.On}
	if n.Off {
		return n
	}
	off, err := r.home.SwitchOff("", agent.NativeCopy{ID: id, File: s.File})
	if err != nil {
		n.refuse("%v", err)
	}
	n.TurnOff = []alter.Alteration{off}
	return n
}

// server returns the user's own server whose entry is at key in file. The entry is cut, and
// not turned off: a switch would go by the name, and so turn off the successor too.
func (r *reader) server(file string, entry table, key ...string) Copy {
	name := key[len(key)-1]
	return Copy{Agent: r.Agent, Kind: Server, Name: name, ID: name, Server: serverOf(name, entry), TurnOff: []alter.Alteration{{File: file, Key: key}}}
}

// each lets visit change the copies of one kind.
func (r *reader) each(kind Kind, visit func(*Copy)) {
	for i := range r.Copies {
		if r.Copies[i].Kind == kind {
			visit(&r.Copies[i])
		}
	}
}

// readProjects names the plugins that projects turn on, and keeps a plugin off where a project turns it off.
func (r *reader) readProjects() {
	slices.Sort(r.projects)
	onIn := map[string][]string{}
	for _, root := range r.projects {
		here, _ := r.home.Switches(root) // the user's config was just read, and a project's cannot fail
		decides := func(id string) bool { return here[id].File != r.switches[id].File }
		for id, s := range here {
			if s.On && decides(id) {
				onIn[id] = append(onIn[id], paths.Abbreviate(root))
			}
		}
		r.each(Plugin, func(n *Copy) {
			if s := here[n.ID]; !n.Off && !s.On && decides(n.ID) {
				r.keepOffIn(root, s.File, n)
			}
		})
	}
	for _, id := range slices.Sorted(maps.Keys(onIn)) {
		n := r.plugin(id)
		n.Stays = "it is turned on by the settings of " + words.Some(onIn[id]) + ", where the agent goes on using its own copy"
		n.Off = false
		r.Copies = append(r.Copies, n)
	}
}

func (r *reader) keepOffIn(root, file string, n *Copy) {
	off, err := r.home.SwitchOff(root, agent.NativeCopy{ID: n.successor(), File: file})
	if err != nil || off.File != file || !isPrivate(file) {
		n.refuse("%s turns it off by its id, which plugrack's copy would not heed", paths.Abbreviate(file))
		return
	}
	n.Carry = append(n.Carry, off)
}

// isPrivate reports whether a project's config is the user's, and not their team's.
func isPrivate(file string) bool { return strings.Contains(filepath.Base(file), ".local.") }

// subfolders returns the paths of the folders in dir, which need not exist.
func subfolders(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			dirs = append(dirs, filepath.Join(dir, entry.Name()))
		}
	}
	return dirs
}
