package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// The history is copies of the last good states, named by their serial numbers.
// They are copies and no links, since what cuts state.json would cut a link too.
const (
	historyLength = 5
	historyName   = "state-%d.json"
)

func (s *Store) historyPath(serial int) string {
	return s.Path(historyDir, fmt.Sprintf(historyName, serial))
}

// remembered returns the serial numbers in the history, newest first.
func (s *Store) remembered() []int {
	var serials []int
	for _, name := range s.list(historyDir) {
		var serial int
		if _, err := fmt.Sscanf(name, historyName, &serial); err == nil {
			serials = append(serials, serial)
		}
	}
	slices.Sort(serials)
	slices.Reverse(serials)
	return serials
}

func (s *Store) newestRemembered() int { return slices.Max(append(s.remembered(), 0)) }

// remember adds the saved state to the history.
func (s *Store) remember(state *State) error {
	if state.remembered == state.Serial {
		return nil
	}
	data, err := os.ReadFile(s.StatePath())
	if err != nil {
		return err
	}
	if err := safefile.WriteCache(s.historyPath(state.Serial), data); err != nil {
		return err
	}
	state.remembered = state.Serial
	serials := s.remembered()
	for _, old := range serials[min(historyLength, len(serials)):] {
		err = errors.Join(err, os.Remove(s.historyPath(old)))
	}
	return err
}

// lastGood returns the newest state in the history that can be read, or nil.
func (s *Store) lastGood() *State {
	for _, serial := range s.remembered() {
		if state, err := readState(s.historyPath(serial)); err == nil {
			return state
		}
	}
	return nil
}

// Each version's folder also holds the record of its plugin, from which a state can be rebuilt.
const recordFile = "plugin.json"

// records returns each plugin's record as text, by the folder of its current version.
func records(state *State) map[string]string {
	texts := make(map[string]string, len(state.Plugins))
	for _, p := range state.Plugins {
		text, _ := json.Marshal(p) // it has been or will be saved as JSON
		texts[p.Current.Folder] = string(text)
	}
	return texts
}

// writeRecords writes those that differ from before.
func (s *Store) writeRecords(state *State, before map[string]string) error {
	var errs []error
	for folder, text := range records(state) {
		if text != before[folder] && mayExist(s.Path(versionsDir, folder)) {
			errs = append(errs, safefile.WriteCache(s.Path(versionsDir, folder, recordFile), []byte(text)))
		}
	}
	return errors.Join(errs...)
}
