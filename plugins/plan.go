package plugins

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Plan is what an install, update, pin, rollback or restore would do. Show it,
// then pass it to [Manager.Apply], or Close it.
type Plan struct {
	Changes []*Change `json:"changes"`
	// Marketplaces are those that a restore adds.
	Marketplaces []Marketplace `json:"marketplaces,omitempty"`
	// Skipped are the plugins that stay as they are, each with the reason.
	Skipped []Skip `json:"skipped"`

	marketplaces []marketplaceRead
}

func newPlan() *Plan { return &Plan{Changes: []*Change{}, Skipped: []Skip{}} }

// Empty reports whether there is nothing to apply.
func (p *Plan) Empty() bool { return len(p.Changes)+len(p.Marketplaces) == 0 }

// Err joins the errors of the plugins that could not be planned.
func (p *Plan) Err() error { return failures(p.Skipped) }

// Close lets go of the plan's files. Apply does so itself.
func (p *Plan) Close() {
	for _, change := range p.Changes {
		change.candidate.close()
	}
}

// A step is the planning of one plugin: a change, or else why there is none.
type step struct {
	change *Change
	skip   Skip
}

func (p *Plan) add(steps ...step) {
	for _, s := range steps {
		if s.change != nil {
			p.Changes = append(p.Changes, s.change)
		} else {
			p.Skipped = append(p.Skipped, s.skip)
		}
	}
}

// Action is the kind of a change.
type Action string

// The actions.
const (
	ActionInstall  Action = "install"
	ActionUpdate   Action = "update"
	ActionRollback Action = "rollback"
	// ActionSettings keeps the files, and changes the name, the pin or the switches.
	ActionSettings Action = "settings"
)

// Change is what would happen to one plugin.
type Change struct {
	Action Action `json:"action"`
	Name   string `json:"name"`
	// OldName is set when the catalog renamed the plugin.
	OldName string    `json:"oldName,omitempty"`
	From    *Revision `json:"from,omitempty"` // nil for an install
	To      Revision  `json:"to"`
	// Report is the pre-check of the version to come.
	Report Report `json:"report"`
	// Differences are from the installed version or, for an install, from nothing. Risky ones come first.
	Differences []Difference `json:"differences"`
	// RequiredBy names the plugin that depends on this one, if the user did not ask for it.
	RequiredBy string `json:"requiredBy,omitempty"`
	// KeptDataFrom is the origin of a removed namesake, whose data ApplyOptions.AdoptData would take over.
	KeptDataFrom string `json:"keptDataFrom,omitempty"`
	// Warnings must be seen before consent: hand edits, a moved source, a missing dependency.
	Warnings []string `json:"warnings"`

	manager   *Manager
	before    *store.Plugin // the record as planned against; nil for an install
	candidate *candidate    // nil if the files are in the store already
	version   store.Version
	listing   store.Listing
	switches  func(*store.Switches) // nil if they stay
}

// SkipKind is why a plugin stays as it is.
type SkipKind string

// The kinds of Skip. Only SkipFailed is an error.
const (
	SkipCurrent  SkipKind = "current"
	SkipPinned   SkipKind = "pinned"
	SkipUnlisted SkipKind = "unlisted"
	SkipFailed   SkipKind = "failed"
)

// Skip is a plugin that a plan leaves alone.
type Skip struct {
	Name   string   `json:"name"`
	Kind   SkipKind `json:"kind"`
	Reason string   `json:"reason"`
	Err    error    `json:"-"` // set for SkipFailed
}

func skipped(name string, kind SkipKind, reason string) step {
	return step{skip: Skip{Name: name, Kind: kind, Reason: reason}}
}

func failed(name string, err error) step {
	return step{skip: Skip{Name: name, Kind: SkipFailed, Reason: err.Error(), Err: err}}
}

// addUnique adds s unless the plan already gives its name to a plugin.
func (p *Plan) addUnique(s step) {
	if s.change != nil {
		if other := p.find(s.change.Name); other != nil {
			s.change.candidate.close()
			if other.version.Source == s.change.version.Source && other.version.Digest == s.change.version.Digest {
				return
			}
			s = failed(other.Name, fmt.Errorf("%s has the same name as %s; install it apart, with --as", s.change.Report.Source, other.Report.Source))
		}
	}
	p.add(s)
}

func (p *Plan) find(name string) *Change {
	if i := slices.IndexFunc(p.Changes, func(c *Change) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return p.Changes[i]
	}
	return nil
}

func failures(skips []Skip) error {
	var errs []error
	for _, skip := range skips {
		switch {
		case skip.Err == nil:
		case skip.namesItself():
			errs = append(errs, skip.Err)
		default:
			errs = append(errs, fmt.Errorf("%s: %w", skip.Name, skip.Err))
		}
	}
	return errors.Join(errs...)
}

// namesItself reports whether the reason says what it is about, as those of a repository or a lookup do.
func (s Skip) namesItself() bool {
	subject, _, _ := strings.Cut(s.Name, "#")
	return strings.HasPrefix(s.Reason, subject+":") || strings.HasPrefix(s.Reason, subject+" ") ||
		errors.Is(s.Err, ErrUnknown) && strings.Contains(s.Reason, strconv.Quote(subject))
}
