package agent

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// A journal is what plugrack has changed of the user's own set-up in one agent, for a disconnect to undo.
// It is written before each change, so none is forgotten in a crash. It may hold secrets.
type journal struct {
	Alterations []alteration `json:"alterations,omitempty"`
	// Imported holds the ids of native plugins that have moved in, which are not offered again while they are off.
	Imported []string `json:"imported,omitempty"`
	// Leaving holds the user's servers, by name, and skills, by folder, that go once views have replaced them.
	// Until then they must not take those views' names.
	Leaving []string `json:"leaving,omitempty"`
}

func (h *hub) journalPath(name Name) string {
	return filepath.Join(h.dir(), string(name)+".journal.json")
}

func (h *hub) readJournal(name Name) (journal, error) {
	return safefile.ReadJSON[journal](h.journalPath(name))
}

// note adds to the journal those alterations that change anything, and returns them. The caller holds the lock.
func (h *hub) note(name Name, alterations []alteration, also func(*journal)) ([]alteration, error) {
	j, err := h.readJournal(name)
	if err != nil {
		return nil, err
	}
	alterations, err = prepare(alterations)
	if err != nil {
		return nil, err
	}
	for _, a := range alterations {
		j.Alterations = append(j.Alterations, a.withPaths(abbreviate))
	}
	also(&j)
	return alterations, safefile.WriteJSON(h.journalPath(name), j)
}

// carryOut makes the alterations that were noted last. If it fails, it takes them back and out of the journal.
func (h *hub) carryOut(name Name, noted []alteration) error {
	err := apply(noted)
	if err == nil || undo(noted) != nil {
		return err
	}
	_, forgetErr := h.note(name, nil, func(j *journal) { j.Alterations = j.Alterations[:len(j.Alterations)-len(noted)] })
	return errors.Join(err, forgetErr)
}

// giveBack undoes all that the journal holds. The agent's own copies come back before withdraw takes
// the views, and the views' rules go after it, so no kill leaves a gap in either. The caller holds the lock.
func (h *hub) giveBack(name Name, withdraw func() error) error {
	j, err := h.readJournal(name)
	if err != nil {
		return err
	}
	var copies, rules []alteration
	for _, a := range j.Alterations {
		if a.ForView {
			rules = append(rules, a.withPaths(expandHome))
		} else {
			copies = append(copies, a.withPaths(expandHome))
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
	return os.RemoveAll(h.journalPath(name))
}

// withoutLeaving returns c as it will be once an import is over.
func (h *hub) withoutLeaving(name Name, c config) config {
	j, _ := h.readJournal(name) // what changes or undoes it reports a damaged one
	for _, server := range j.Leaving {
		delete(c.servers, server)
	}
	c.leaving = j.Leaving
	return c
}

// without leaves out the skills in these folders.
func (o OwnSkills) without(folders []string) OwnSkills {
	for key, i := range o.winners {
		if slices.Contains(folders, o.All[i].Path) {
			delete(o.winners, key)
		}
	}
	return o
}
