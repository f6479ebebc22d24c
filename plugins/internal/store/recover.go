package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/words"
)

// cautiousRule is the rule for all plugins in a store whose user has not chosen to do without it.
const cautiousRule = "ask-writes"

// Recover sets a damaged state.json aside, and returns to the last good state or, with none,
// rebuilds one from the version folders. It does nothing to a state that can be read.
func (s *Store) Recover() error {
	unlock, err := s.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := readState(s.StatePath()); !errors.Is(err, fault.Damaged) {
		return nil
	}
	kept := filepath.Join(keptDataDir, "state-damaged-"+randomID()+".json")
	if err := s.copyState(kept); err != nil {
		return err
	}
	state := s.replacement(fmt.Sprintf("was damaged, and is now at %s", s.Path(kept)))
	state.Serial = s.newestRemembered()
	return s.commit(state, nil)
}

func (s *Store) replaceMissing() *State {
	if len(s.remembered())+len(s.list(versionsDir)) == 0 {
		return newState()
	}
	return s.replacement("was missing")
}

// replacement is the best stand-in for a state.json of which what is true.
func (s *Store) replacement(what string) *State {
	state := s.lastGood()
	if state != nil {
		state.recovery = fmt.Sprintf("state.json %s; the last good state is back", what)
	} else {
		state = s.rebuild()
		state.recovery = fmt.Sprintf("state.json %s; %s came back from their version folders, but no marketplace: add those again",
			what, words.Count(len(state.Plugins), "plugin"))
	}
	s.spareUnnamed(state)
	return state
}

// catchUp keeps an older state, as from a backup, from undoing installs: it gains what only the last good one has.
func (s *Store) catchUp(state *State) {
	if newer := s.lastGood(); newer != nil {
		for name, market := range newer.Marketplaces {
			if state.MarketplaceLike(name) == nil {
				state.Marketplaces[name] = market
			}
		}
		s.takePlugins(state, newer)
	}
	s.spareUnnamed(state)
	state.recovery = "state.json was older than the last change; its choices hold, and what was installed since stays"
}

// takePlugins has state follow newer in which plugins there are and where their data lies.
// A plugin that both have keeps its switches, and its version if that is still on disk.
func (s *Store) takePlugins(state, newer *State) {
	for name, p := range newer.Plugins {
		old := state.Plugins[name]
		if old == nil || old.ID != p.ID {
			continue
		}
		p.Switches = old.Switches
		if mayExist(s.FilesPath(old.Current)) {
			p.Switch(old.Current)
		}
	}
	state.Plugins = newer.Plugins
	state.Removed = newer.Removed
}

// spareUnnamed keeps every version that is on disk from the sweep, since a recovered state may not know of the newest.
func (s *Store) spareUnnamed(state *State) {
	state.Spared = nil
	state.Spared = s.unusedVersions(state)
	state.unsaved = true
}

// keepReplaced keeps a copy of a state.json that a migration or a recovery is about to replace.
func (s *Store) keepReplaced(state *State) error {
	if !mayExist(s.StatePath()) {
		return nil
	}
	return s.copyState(filepath.Join(historyDir, fmt.Sprintf("replaced-format-%d.json", state.Format)))
}

func (s *Store) copyState(to string) error {
	data, err := os.ReadFile(s.StatePath())
	if err != nil {
		return err
	}
	return safefile.Write(s.Path(to), data)
}

// rebuild makes a state from the version folders. The link in plugins/ tells a plugin's current one; without it, the newest is.
func (s *Store) rebuild() *State {
	state := newState()
	state.DefaultRule = cautiousRule
	var found []*Plugin
	for _, folder := range s.unusedVersions(state) {
		if p := s.readRecord(folder); p != nil {
			found = append(found, p)
		}
	}
	slices.SortFunc(found, func(a, b *Plugin) int { return b.Current.Installed.Compare(a.Current.Installed) })
	for _, p := range found {
		linked, _ := os.Readlink(s.activePath(p.Name))
		if state.PluginLike(p.Name) == nil || filepath.Base(filepath.Dir(linked)) == p.Current.Folder {
			state.Plugins[p.Name] = p
		}
	}
	return state
}

// readRecord returns the plugin of a version's folder, or nil if that was never written whole.
func (s *Store) readRecord(folder string) *Plugin {
	p, err := safefile.ReadJSON[*Plugin](s.Path(versionsDir, folder, recordFile))
	if err == nil && p != nil && p.whole() && p.Current.Folder == folder {
		if p.Previous != nil && !mayExist(s.FilesPath(*p.Previous)) {
			p.Previous = nil
		}
		return p
	}
	return s.guessRecord(folder)
}

// guessRecord is for a folder of format 1, which has only its files and their sums. Its source stays
// unknown until the plugin is installed or restored again, which also leads back to its secrets.
func (s *Store) guessRecord(folder string) *Plugin {
	v := Version{Folder: folder, Source: source.Lost}
	sums, err := s.readSums(v)
	cut := strings.LastIndex(folder, "-")
	if err != nil || cut < 1 {
		return nil
	}
	for name := range sums {
		if !mayExist(filepath.Join(s.FilesPath(v), name)) {
			return nil
		}
	}
	if info, err := os.Stat(s.CachePath(v, sumsFile)); err == nil {
		v.Installed = info.ModTime().UTC()
	}
	v.Digest = sums.Digest(nil)
	return &Plugin{Identity: Identity{ID: randomID(), Name: folder[:cut], Origin: v.Source.Origin()}, Current: v}
}
