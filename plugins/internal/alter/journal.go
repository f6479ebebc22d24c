package alter

import (
	"errors"
	"os"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/internal/paths"
)

// Journal is the path of the file that holds one agent's Entries. Whoever writes to it holds the agents' lock.
type Journal string

// Entries are what plugrack has changed of the user's own set-up in one agent, for a disconnect to undo.
// They are written before each change, so none is forgotten in a crash. They may hold secrets.
type Entries struct {
	Alterations []Alteration `json:"alterations,omitempty"`
	// Imported holds the ids of native plugins that have moved in, which are not offered again while they are off.
	Imported []string `json:"imported,omitempty"`
	// Leaving holds the user's servers, by name, and skills, by folder, that go once views have replaced them.
	// Until then they must not take those views' names.
	Leaving []string `json:"leaving,omitempty"`
}

// Read returns no entries if there is no file.
func (j Journal) Read() (Entries, error) { return safefile.ReadJSON[Entries](string(j)) }

// Update changes the entries, and nothing of the agent's.
func (j Journal) Update(change func(*Entries)) error {
	entries, err := j.Read()
	if err != nil {
		return err
	}
	change(&entries)
	return safefile.WriteJSON(string(j), entries)
}

// Note adds those alterations that change anything, and returns them for Apply. If also is set, it changes the entries in the same write.
func (j Journal) Note(alterations []Alteration, also func(*Entries)) ([]Alteration, error) {
	needed, err := prepare(alterations)
	if err != nil {
		return nil, err
	}
	return needed, j.Update(func(entries *Entries) {
		for _, a := range needed {
			entries.Alterations = append(entries.Alterations, a.withPaths(paths.Abbreviate))
		}
		if also != nil {
			also(entries)
		}
	})
}

// Apply makes the alterations that were noted last. If it fails, it undoes them and takes them out of the journal.
func (j Journal) Apply(noted []Alteration) error {
	err := apply(noted)
	if err == nil || undo(noted) != nil {
		return err
	}
	return errors.Join(err, j.Update(func(entries *Entries) {
		entries.Alterations = entries.Alterations[:len(entries.Alterations)-len(noted)]
	}))
}

// Undo undoes all that the journal holds, and removes it. The agent's own copies come back before withdraw
// takes the views, and the views' rules go after it, so that a kill at any point leaves a copy, and its rules.
func (j Journal) Undo(withdraw func() error) error {
	entries, err := j.Read()
	if err != nil {
		return err
	}
	var copies, rules []Alteration
	for _, a := range entries.Alterations {
		if a.ForView {
			rules = append(rules, a.withPaths(paths.ExpandHome))
		} else {
			copies = append(copies, a.withPaths(paths.ExpandHome))
		}
	}
	if err := undo(copies); err != nil {
		return err
	}
	if err := withdraw(); err != nil {
		return err
	}
	if err := undo(rules); err != nil {
		return err
	}
	return os.RemoveAll(string(j))
}
