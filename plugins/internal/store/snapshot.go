package store

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
)

const snapshotFormat = 1

// Snapshot is a marketplace as it was last read. It browses with no network.
type Snapshot struct {
	Format  int               `json:"format"`
	Detail  int               `json:"detail,omitempty"` // how much its entries tell
	Commit  string            `json:"commit,omitempty"`
	Entries []Entry           `json:"entries,omitempty"`
	Renames map[string]string `json:"renames,omitempty"`
}

// Entry is a catalog's entry, with what the repository's file list tells of it.
type Entry struct {
	marketplace.Entry
	Usability manifest.Usability  `json:"usability,omitempty"`
	Parts     []manifest.PartKind `json:"parts,omitempty"`
	Refusal   string              `json:"refusal,omitempty"` // why its manifest is rejected
	// Skills holds their folders' names, joined by "/", since a list would slow the reading of a large snapshot.
	Skills string `json:"skills,omitempty"`
}

// Find returns the entry of this name, or nil.
func (s *Snapshot) Find(name string) *Entry {
	for i := range s.Entries {
		if s.Entries[i].Name == name {
			return &s.Entries[i]
		}
	}
	return nil
}

// snapshotPath is the file that holds a marketplace's snapshot.
func (s *Store) snapshotPath(name string) string {
	return s.Path(marketplacesDir, name, "snapshot.json")
}

// Snapshot reads the snapshot of a marketplace.
func (s *Store) Snapshot(name string) (*Snapshot, error) {
	snapshot, err := safefile.ReadJSON[Snapshot](s.snapshotPath(name))
	if err != nil || snapshot.Format != snapshotFormat {
		return nil, fault.Damaged.Errorf("%s is missing or damaged", s.snapshotPath(name)).With(fault.Refresh, name)
	}
	return &snapshot, nil
}

// PutSnapshot replaces the snapshot of a marketplace. Call it within Update,
// which clears the snapshots of marketplaces that the state lacks.
func (s *Store) PutSnapshot(name string, snapshot *Snapshot) error {
	if !plainName(name) {
		return fmt.Errorf("%q cannot name a marketplace", name)
	}
	snapshot.Format = snapshotFormat
	return safefile.Stream(s.snapshotPath(name), snapshot.encode)
}

// encode writes an entry at a time, since json.Marshal would hold a large catalog three more times.
func (s *Snapshot) encode(to io.Writer) error {
	rest := *s
	rest.Entries = nil
	head, err := json.Marshal(rest)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(to, 64<<10)
	fmt.Fprintf(w, `%s,"entries":[`, head[:len(head)-1])
	encoder := json.NewEncoder(w)
	for i := range s.Entries {
		if i > 0 {
			fmt.Fprint(w, ",")
		}
		if err := encoder.Encode(&s.Entries[i]); err != nil {
			return err
		}
	}
	fmt.Fprint(w, "]}")
	return w.Flush()
}

// InOwnRepository reports whether e lies in its catalog's own repository, at the catalog's commit.
func InOwnRepository(e marketplace.Entry) bool {
	at := e.Location
	return e.Unavailable == "" && at.URL == "" && at.Dir == "" && at.Ref == "" && at.Commit == ""
}
