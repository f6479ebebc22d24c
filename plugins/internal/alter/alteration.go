// Package alter changes the user's own set-up in an agent, and keeps a journal by which each change can be undone.
package alter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/disk"
)

// An Alteration is one change to the user's own set-up in an agent. It sets or cuts a key, adds an
// item to the list at a key, or moves a folder. Undoing it leaves what the user has changed since.
type Alteration struct {
	File   string   `json:"file"` // a config, or the folder that moves
	Key    []string `json:"key,omitempty"`
	Value  any      `json:"value,omitempty"` // nil cuts the key
	Item   string   `json:"item,omitempty"`
	MoveTo string   `json:"moveTo,omitempty"`
	// ForView is set if it gives one of the user's rules or settings to a view.
	ForView bool `json:"forView,omitempty"`

	// Was is the key's former value, and Found how many parts of Key were there. prepare sets both.
	Was   any `json:"was,omitempty"`
	Found int `json:"found,omitempty"`
}

// A Table is a config, or a part of one, whatever it holds.
type Table = map[string]any

func (a Alteration) withPaths(spell func(string) string) Alteration {
	a.File = spell(a.File)
	if a.MoveTo != "" {
		a.MoveTo = spell(a.MoveTo)
	}
	return a
}

// lookup returns the value at key, or nil, and how many of the key's parts are there.
func lookup(content Table, key []string) (value any, found int) {
	value = content
	for i, part := range key {
		value = child(value, part)
		if value == nil {
			return nil, i
		}
	}
	return value, len(key)
}

// child reads a part of a key as conffile does: in a list, it picks the table that has this text as a value.
func child(parent any, part string) any {
	if children, isTable := parent.(Table); isTable {
		return children[part]
	}
	list, _ := parent.([]any)
	for _, item := range list {
		fields, _ := item.(Table)
		for _, value := range fields {
			if text, _ := value.(string); text == part {
				return item
			}
		}
	}
	return nil
}

// holds reports whether a config is as the alteration makes it.
func (a Alteration) holds(content Table) bool {
	value, _ := lookup(content, a.Key)
	if a.Item != "" {
		list, _ := value.([]any)
		return slices.Contains(list, any(a.Item))
	}
	// As text, since the journal does not keep the types of numbers.
	have, _ := json.Marshal(value)
	want, _ := json.Marshal(a.Value)
	return bytes.Equal(have, want)
}

// prepare drops the alterations that would change nothing, and gives the others what undoing them needs.
func prepare(alterations []Alteration) ([]Alteration, error) {
	var needed []Alteration
	for _, inFile := range byFile(alterations) {
		if move := inFile[0]; move.MoveTo != "" {
			needed = append(needed, move)
			continue
		}
		content, err := conffile.Read[Table](inFile[0].File)
		if err != nil {
			return nil, err
		}
		for _, a := range inFile {
			if a.holds(content) {
				continue
			}
			a.Was, a.Found = lookup(content, a.Key)
			if a.Item != "" {
				a.Was = nil
			}
			needed = append(needed, a)
		}
	}
	return needed, nil
}

// byFile keeps the order of the files, and of the alterations in each.
func byFile(alterations []Alteration) [][]Alteration {
	var groups [][]Alteration
	place := map[string]int{}
	for _, a := range alterations {
		if _, seen := place[a.File]; !seen {
			place[a.File] = len(groups)
			groups = append(groups, nil)
		}
		groups[place[a.File]] = append(groups[place[a.File]], a)
	}
	return groups
}

// apply changes each file in one step.
func apply(alterations []Alteration) error {
	for _, inFile := range byFile(alterations) {
		var err error
		if move := inFile[0]; move.MoveTo != "" {
			err = moveFolder(move.File, move.MoveTo)
		} else {
			err = edit(inFile, Alteration.edits)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// undo works from the last file to the first, and goes on past a failure.
func undo(alterations []Alteration) error {
	var failures []error
	for _, inFile := range slices.Backward(byFile(alterations)) {
		slices.Reverse(inFile)
		move := inFile[0]
		switch {
		case move.MoveTo == "":
			failures = append(failures, edit(inFile, Alteration.undoEdits))
		case !disk.Exists(move.File): // else the user has made a new one
			failures = append(failures, moveFolder(move.MoveTo, move.File))
			disk.RemoveEmpty(filepath.Dir(move.MoveTo))
		}
	}
	return errors.Join(failures...)
}

func edit(inFile []Alteration, editsOf func(Alteration, Table) []conffile.Edit) error {
	return conffile.Update(inFile[0].File, func(content Table) ([]conffile.Edit, error) {
		var edits []conffile.Edit
		for _, a := range inFile {
			edits = append(edits, editsOf(a, content)...)
		}
		return edits, nil
	})
}

func (a Alteration) edits(Table) []conffile.Edit {
	if a.Item != "" {
		return []conffile.Edit{conffile.AddItem(a.Item, a.Key...)}
	}
	return assign(a.Key, a.Value)
}

func (a Alteration) undoEdits(content Table) []conffile.Edit {
	if !a.holds(content) {
		return nil
	}
	edits := assign(a.Key, a.Was)
	if a.Item != "" {
		edits = []conffile.Edit{conffile.DropItem(a.Item, a.Key...)}
	}
	for depth := len(a.Key); depth > a.Found; depth-- {
		edits = append(edits, conffile.Prune(a.Key[:depth]...))
	}
	return edits
}

// assign writes a table key by key, which suits every syntax.
func assign(key []string, value any) []conffile.Edit {
	if value == nil {
		return []conffile.Edit{conffile.Delete(key...)}
	}
	var edits []conffile.Edit
	EachLeaf(key, value, func(key []string, leaf any) { edits = append(edits, conffile.Set(leaf, key...)) })
	return edits
}

// EachLeaf visits what is no table at or under key, in a fixed order.
func EachLeaf(key []string, value any, visit func(key []string, leaf any)) {
	children, isTable := value.(Table)
	if !isTable {
		visit(key, value)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(children)) {
		EachLeaf(append(slices.Clip(key), name), children[name], visit)
	}
}

// moveFolder does nothing if from is gone, as when another agent that read it has moved it.
func moveFolder(from, to string) error {
	if !disk.Exists(from) {
		return nil
	}
	if disk.Exists(to) {
		return fmt.Errorf("cannot move %s, since %s is in the way", from, to)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.Rename(from, to)
}
