package agent

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/plain"
	"github.com/plugrack/plugrack/plugins/words"
)

// Setup is what an agent has without plugrack, as its own files tell.
type Setup struct {
	Agent        Name
	Marketplaces []NativeMarketplace
	Natives      []Native
	Clones       []Clone
	Err          error // why its files cannot be read
}

// NativeSource is where an agent got a marketplace or a plugin.
type NativeSource struct {
	Source string // as a user would type it
	Ref    string
	Path   string // a folder in it
}

// NativeMarketplace is a marketplace that was added to an agent.
type NativeMarketplace struct {
	NativeSource
	Name   string
	Sparse []string
	// BuiltIn is set if it came with the agent, and so matters only for the plugins that were installed from it.
	BuiltIn bool
	Stays   string // why plugrack cannot take it over
}

// NativeKind is what a Native is.
type NativeKind string

// The kinds of Native.
const (
	NativePlugin NativeKind = "plugin"
	NativeServer NativeKind = "server"
	NativeSkill  NativeKind = "skill"
)

// Native is a plugin that an agent has installed, or a server or a skill that its user has added by hand.
type Native struct {
	Agent Name
	Kind  NativeKind
	Name  string // also that of the plugin which takes its place
	ID    string // the agent's name for it
	Off   bool
	Stays string // why plugrack cannot take it over
	Dir   string // its files, if they are on disk

	// Of a plugin:
	Marketplace string
	Direct      NativeSource // where it came from, if from no marketplace
	Commit      string       // if the agent has recorded it
	Data        string
	Options     map[string]string // the sensitive ones too
	OffSkills   []string          // the folders of those that are turned off by path

	Server plain.Server

	// Of a skill: Readers are all the agents that read its files, and Aside is where those lie after the move.
	Readers []Name
	Aside   string

	// carry gives the user's rules and settings for it to its successor. off then turns it off.
	carry, off []alteration
}

// successor is the agent's name for the plugin that takes n's place.
func (n *Native) successor() string { return site{set: UserSet}.id(n.Name) }

// stay gives the first reason why n cannot move.
func (n *Native) stay(format string, args ...any) {
	if n.Stays == "" {
		n.Stays = fmt.Sprintf(format, args...)
	}
}

// Importable returns the agents whose own set-up plugrack can read.
func Importable() []Name {
	return slices.DeleteFunc(All(), func(name Name) bool { return name.profile().ownSetup == nil })
}

// Setups reads what these agents have of their own, and runs nothing. Of one that is not Importable, it reads only the skills.
func (s *Service) Setups(names []Name) []Setup {
	var homes []Home
	for _, name := range All() {
		if name.Command() != "" {
			homes = append(homes, s.hub.homeOf(name))
		}
	}
	skills := looseSkills(homes)
	return parallel.Map(names, func(name Name) Setup {
		r := &setupReader{Setup: Setup{Agent: name}, home: s.hub.homeOf(name), route: name.profile().route}
		for _, skill := range skills {
			if slices.Contains(skill.Readers, name) {
				skill.Agent = name
				r.Natives = append(r.Natives, skill)
			}
		}
		if err := r.read(s.hub, name.profile().ownSetup); err != nil {
			return Setup{Agent: name, Err: err}
		}
		return r.Setup
	})
}

// homeOf is where an agent is connected, or else where it would be.
func (h *hub) homeOf(name Name) Home {
	if r, _ := h.readRecord(name); r != nil {
		return r.Home
	}
	return name.Home()
}

// A setupReader gathers one agent's Setup. The agent's row fills it from the files that only that agent has.
type setupReader struct {
	Setup
	home     Home
	route    route
	config   config
	projects []string // the folders that the agent has worked in
}

func (r *setupReader) read(h *hub, readOwn func(*setupReader) error) error {
	j, err := h.readJournal(r.Agent)
	if err != nil {
		return err
	}
	r.config, err = r.route.read(r.home, "")
	if err != nil {
		return err
	}
	if readOwn == nil {
		return nil
	}
	if err := readOwn(r); err != nil {
		return err
	}
	r.readProjects()
	r.Marketplaces = slices.DeleteFunc(r.Marketplaces, func(m NativeMarketplace) bool { return isOurSet(m.Name) })
	r.Natives = slices.DeleteFunc(r.Natives, func(n Native) bool {
		return isOurSet(n.Marketplace) || n.Off && slices.Contains(j.Imported, n.ID) || h.launcher.is(n.Server.Command)
	})
	return nil
}

func isOurSet(marketplace string) bool { return strings.HasPrefix(marketplace+"-", UserSet+"-") }

func (r *setupReader) inHome(elem ...string) string { return site{home: r.home}.inHome(elem...) }

// plugin returns the plugin of this id, with the switch that the user's config gives it.
func (r *setupReader) plugin(id string) Native {
	name, marketplace, _ := strings.Cut(id, "@")
	s := r.config.plugins[id]
	n := Native{Agent: r.Agent, Kind: NativePlugin, Name: name, ID: id, Marketplace: marketplace, Off: !s.on}
	if n.Off {
		return n
	}
	off, err := r.route.switchOff(r.home, "", NativeCopy{ID: id, File: s.file})
	if err != nil {
		n.stay("%v", err)
	}
	n.off = []alteration{off}
	return n
}

// server returns the user's own server whose entry is at key in file. The entry is cut, and
// not turned off: a switch would go by the name, and so turn off the successor too.
func (r *setupReader) server(file string, entry table, key ...string) Native {
	name := key[len(key)-1]
	return Native{Agent: r.Agent, Kind: NativeServer, Name: name, ID: name, Server: serverOf(name, entry), off: []alteration{{File: file, Key: key}}}
}

// each lets visit change the natives of one kind.
func (r *setupReader) each(kind NativeKind, visit func(*Native)) {
	for i := range r.Natives {
		if r.Natives[i].Kind == kind {
			visit(&r.Natives[i])
		}
	}
}

// readProjects names the plugins that projects turn on, and keeps a plugin off where a project turns it off.
func (r *setupReader) readProjects() {
	slices.Sort(r.projects)
	onIn := map[string][]string{}
	for _, root := range r.projects {
		here, _ := r.route.read(r.home, root) // the user's config was just read, and a project's cannot fail
		decides := func(id string) bool { return here.plugins[id].file != r.config.plugins[id].file }
		for id, s := range here.plugins {
			if s.on && decides(id) {
				onIn[id] = append(onIn[id], abbreviate(root))
			}
		}
		r.each(NativePlugin, func(n *Native) {
			if s := here.plugins[n.ID]; !n.Off && !s.on && decides(n.ID) {
				r.keepOffIn(root, s.file, n)
			}
		})
	}
	for _, id := range slices.Sorted(maps.Keys(onIn)) {
		n := r.plugin(id)
		n.Stays = "it is turned on by the settings of " + words.Some(onIn[id]) + ", where the agent goes on using its own copy"
		n.Off = false
		r.Natives = append(r.Natives, n)
	}
}

func (r *setupReader) keepOffIn(root, file string, n *Native) {
	off, err := r.route.switchOff(r.home, root, NativeCopy{ID: n.successor(), File: file})
	if err != nil || off.File != file || !isPrivate(file) {
		n.stay("%s turns it off by its id, which plugrack's copy would not heed", abbreviate(file))
		return
	}
	n.carry = append(n.carry, off)
}

// isPrivate reports whether a project's config is the user's, and not their team's.
func isPrivate(file string) bool { return strings.Contains(filepath.Base(file), ".local.") }

// subfolders returns the paths of the folders in dir, which need not exist.
func subfolders(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
