package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/textfile"
)

const recordFormat = 1

// A record is what plugrack knows of one agent. It exists from connecting until all is undone.
type record struct {
	Format int  `json:"format"`
	Home   Home `json:"home"`
	// Leaving is set from the start of a disconnect, so that a later sync finishes one that failed.
	Leaving bool `json:"leaving,omitempty"`
	// Absent lists what the agent's settings lacked before: see absentSettings.
	Absent []string `json:"absent,omitempty"`

	Registered bool `json:"registered,omitempty"`
	// Visible is set once the agent's config has been seen to show the registration.
	// From then on the config is believed over this record.
	Visible bool `json:"visible,omitempty"`
	// Installed maps each view that the agent has to the hash it was installed at; "" if that is not known.
	Installed map[string]string `json:"installed"`

	Views   map[string]Delivery `json:"views"` // by plugin
	Error   string              `json:"error,omitempty"`
	Changed time.Time           `json:"changed,omitzero"` // when a view last came, changed or went
}

// Delivery is what became of one plugin's view for one agent.
type Delivery struct {
	Name    string    `json:"name"`              // the plugin's name in the agent
	Version string    `json:"version,omitempty"` // the Plugin.Version that the view is of
	Hash    string    `json:"hash,omitempty"`    // of all that the view is made from; empty if it could not be built
	Notes   []string  `json:"notes,omitempty"`   // what was renamed or left out on the way
	Error   string    `json:"error,omitempty"`
	Changed time.Time `json:"changed,omitzero"`
}

func (h *Hub) recordPath(name Name) string { return filepath.Join(h.dir, string(name)+".json") }

// readRecord returns nil for an agent that is not connected.
func (h *Hub) readRecord(name Name) (*record, error) {
	path := h.recordPath(name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var r record
	err = textfile.UnmarshalJSON(filepath.Base(path), textfile.Decode(data), &r)
	if r.Format > recordFormat {
		return nil, fmt.Errorf("%s has format %d, from a newer plugrack; upgrade this one", path, r.Format)
	}
	if err == nil && (r.Format != recordFormat || r.Home.Agent != name || !filepath.IsAbs(r.Home.Dir) || r.Installed == nil || r.Views == nil) {
		err = errors.New("it is not whole")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w; delete it, then run plugrack agent connect %s", path, err, name)
	}
	return &r, nil
}

func (h *Hub) writeRecord(r *record) error { return safefile.WriteJSON(h.recordPath(r.Home.Agent), r) }

func newRecord(home Home) *record {
	return &record{
		Format: recordFormat, Home: home, Absent: absentSettings(filepath.Join(home.Dir, home.Agent.profile().settings)),
		Installed: map[string]string{}, Views: map[string]Delivery{},
	}
}
