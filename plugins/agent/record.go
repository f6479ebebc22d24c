package agent

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/paths"
)

const (
	recordFormat = 2
	agentsDir    = "agents"
)

// A record is what plugrack knows of one agent. It exists from connecting until all is undone.
type record struct {
	Format int  `json:"format"`
	Home   Home `json:"home"`
	// UserHome and Store are as they were at the last sync that went well. They tell a move.
	UserHome string `json:"userHome"`
	Store    string `json:"store"`
	// Since is when the agent was connected, if that is known.
	Since time.Time `json:"since,omitzero"`
	// Leaving is set from the start of a disconnect, so that a later sync finishes one that failed.
	Leaving bool `json:"leaving,omitempty"`
	// Interrupted is set if the last sync was cancelled before its end.
	Interrupted bool `json:"interrupted,omitempty"`

	Sets map[string]*setRecord `json:"sets"`
	// Released is when the views of record format 1 were retired, while they are still there.
	Released time.Time     `json:"released,omitzero"`
	Problem  fault.Problem `json:"problem,omitzero"` // what kept the last sync from the agent as a whole
	Changed  time.Time     `json:"changed,omitzero"` // when a view last came, changed or went

	upgraded bool // it was read in format 1
}

type setRecord struct {
	Views   map[string]Delivery `json:"views"` // by plugin
	Written written             `json:"told"`
	// Retired holds the folders of former views, each with the time since which no new session takes it.
	Retired map[string]time.Time `json:"retired,omitempty"`
	// Trees holds what a project's work trees were given, by their roots.
	Trees map[string]localSwitches `json:"trees,omitempty"`
	// Inputs is the digest of all that a project's set was last made from.
	Inputs  string        `json:"inputs,omitempty"`
	Problem fault.Problem `json:"problem,omitzero"` // what kept the last sync from a project's set
}

// Delivery is what became of one plugin's view for one agent.
type Delivery struct {
	Name    string `json:"name"`              // the plugin's name in the agent
	Version string `json:"version,omitempty"` // the Plugin.Version that the view is of
	Folder  string `json:"folder,omitempty"`  // named after the digest of the view's inputs; empty if none could be built
	Leaf    string `json:"leaf,omitempty"`
	// Off is set if the agent has the view and must not run it. Withheld is set if it does not have it.
	Off      bool `json:"off,omitempty"`
	Withheld bool `json:"withheld,omitempty"`

	Servers   map[string]string `json:"servers,omitempty"` // their names in an agent that has one list of them
	Skills    []string          `json:"skills,omitempty"`  // the same
	Subagents []string          `json:"subagents,omitempty"`
	Renames   []string          `json:"renames,omitempty"` // in words
	Notes     []string          `json:"notes,omitempty"`   // what was left out on the way
	Problem   fault.Problem     `json:"problem,omitzero"`
	Changed   time.Time         `json:"changed,omitzero"`
}

func (d Delivery) offered() bool { return d.Folder != "" && !d.Withheld }

// Active reports whether plugrack means the agent to run the view.
func (d Delivery) Active() bool { return d.offered() && !d.Off }

func recordPath(store string, name Name) string {
	return filepath.Join(store, agentsDir, string(name)+".json")
}

func (h *hub) newRecord(home Home) *record {
	return &record{Format: recordFormat, Home: home, Since: time.Now(), UserHome: paths.InHome(""), Store: h.options.Store, Sets: map[string]*setRecord{}}
}

func (r *record) set(name string) *setRecord {
	if r.Sets[name] == nil {
		r.Sets[name] = &setRecord{}
	}
	return r.Sets[name]
}

// readRecord returns nil for an agent that is not connected.
func (h *hub) readRecord(name Name) (*record, error) { return h.loadRecord(name, parseRecord) }

// peekRecord is readRecord for a caller that changes nothing in it. A command asks
// several times, so the file is parsed again only if its bytes have changed.
func (h *hub) peekRecord(name Name) (*record, error) {
	return h.loadRecord(name, func(name Name, path string, data []byte) (record, error) {
		known, _ := h.parsed.Load(name)
		if last, ok := known.(parsedRecord); ok && bytes.Equal(last.data, data) {
			return last.record, nil
		}
		r, err := parseRecord(name, path, data)
		if err == nil {
			h.parsed.Store(name, parsedRecord{data, r})
		}
		return r, err
	})
}

type parsedRecord struct {
	data   []byte
	record record
}

func (h *hub) loadRecord(name Name, parse func(name Name, path string, data []byte) (record, error)) (*record, error) {
	path := recordPath(h.options.Store, name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	r, err := parse(name, path, data)
	if err != nil {
		return nil, err
	}
	h.followMove(&r)
	return &r, nil
}

func parseRecord(name Name, path string, data []byte) (record, error) {
	data = textfile.Decode(data)
	var r record
	err := textfile.UnmarshalJSON(filepath.Base(path), data, &r)
	switch {
	case r.Format > recordFormat:
		return record{}, fault.NewerFormat.Errorf("%s has format %d, from a newer plugrack; upgrade this one", path, r.Format)
	case err == nil && r.Format == 1:
		err = r.upgrade(data)
	}
	if err == nil && (r.Home.Agent != name || !filepath.IsAbs(r.Home.Dir) || r.Sets == nil) {
		err = errors.New("it is not whole")
	}
	if err != nil {
		return record{}, fault.Damaged.Errorf("%s is damaged: %w", path, err).With(fault.Connect, string(name))
	}
	maps.DeleteFunc(r.Sets, func(_ string, set *setRecord) bool { return set == nil })
	return r, nil
}

func (h *hub) writeRecord(r *record) error {
	return safefile.WriteJSON(recordPath(h.options.Store, r.Home.Agent), r)
}

// followMove points r at the agent's home in the user's present one, if that has been moved or copied with the store.
// A HOME that is only set otherwise for one command moves nothing.
func (h *hub) followMove(r *record) {
	user := paths.InHome("")
	relative, inHome := paths.Inside(r.UserHome, r.Home.Dir)
	storeMoved := r.Store != "" && !disk.SameFolder(r.Store, h.options.Store)
	if inHome && user != "" && user != r.UserHome && (storeMoved || !disk.Exists(r.Home.Dir)) {
		r.Home.Dir = filepath.Join(user, relative)
		r.UserHome = user
	}
}

// upgrade reads what record format 1 knew. Its next sync builds every view anew, and corrects the keys.
func (r *record) upgrade(data []byte) error {
	var old struct {
		Absent    []string
		Installed map[string]string // by view
	}
	if err := textfile.UnmarshalJSON("", data, &old); err != nil {
		return err
	}
	t := written{On: map[string]bool{}, Absent: append(old.Absent, optionsKey)}
	for name := range old.Installed {
		t.On[name] = true
	}
	r.Format = recordFormat
	r.Sets = map[string]*setRecord{UserSet: {Written: t}}
	r.Released = time.Now()
	r.upgraded = true
	r.UserHome = paths.InHome("")
	if !r.Home.Override {
		r.UserHome = filepath.Dir(r.Home.Dir)
	}
	return nil
}

// viewErrors joins what the last sync could not do for single projects and plugins.
func (r *record) viewErrors() error {
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(r.Sets)) {
		set := r.Sets[name]
		failures = append(failures, set.Problem.Err())
		for _, plugin := range slices.Sorted(maps.Keys(set.Views)) {
			if d := set.Views[plugin]; d.Problem.Exists() && !d.Off {
				failures = append(failures, fmt.Errorf("%s: %w", plugin, d.Problem.Err()))
			}
		}
	}
	return errors.Join(failures...)
}
