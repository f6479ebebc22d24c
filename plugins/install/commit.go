package install

import (
	"errors"
	"fmt"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

var errRaced = fault.Raced.Errorf("another plugrack changed it meanwhile; try again")

func (s *Service) commit(state *store.State, plan *Plan, staged []*stagedChange, o ApplyOptions) error {
	for _, reading := range plan.readings {
		if err := reading.Register(state); err != nil {
			return err
		}
	}
	if plan.sync != nil {
		return plan.sync.commit(state, staged, o)
	}
	for _, c := range staged {
		if c.err == nil {
			c.record, c.err = c.applyTo(state, o)
		}
		if c.err != nil {
			continue
		}
		if market := state.Marketplaces[c.listing.Marketplace]; market != nil && state.Project != nil {
			state.Project.Follow(market)
		}
		// Before the commit point, so that no call slips through in between.
		if err := errors.Join(s.policy.Restrict(state, c.record, c.rules), s.storeValues(c)); err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	return nil
}

func (c *Change) applyTo(state *store.State, o ApplyOptions) (*store.Plugin, error) {
	var p *store.Plugin
	if c.before == nil {
		p = c.add(state, o.AdoptData)
	} else {
		p = c.replace(state)
	}
	if p == nil {
		return nil, errRaced
	}
	p.Listing = c.listing
	p.Linked = c.Linked
	p.Check = store.Check{}
	c.applyShippedSwitches(&p.Switches)
	if c.switches != nil {
		c.switches(&p.Switches)
	}
	p.Disabled = p.Disabled || o.Disabled && c.before == nil
	return p, nil
}

// add returns the new plugin's record, or nil if another has taken its name.
func (c *Change) add(state *store.State, adoptData bool) *store.Plugin {
	if old := state.Plugins[c.Name]; old != nil && c.displaces != nil && old.ID == c.displaces.ID {
		state.Remove(old)
		adoptData = false
	}
	if other := state.PluginLike(c.Name); other != nil {
		return c.ifDone(other)
	}
	p := &store.Plugin{Identity: store.Identity{Name: c.Name}, Current: c.version}
	state.Add(p, adoptData)
	return p
}

// replace returns the changed record, or nil if the plugin is no longer as the review showed it.
func (c *Change) replace(state *store.State) *store.Plugin {
	p := state.Plugins[c.before.Name]
	holder := state.PluginLike(c.Name)
	switch {
	case p == nil || p.Current.Folder != c.before.Current.Folder:
		return c.ifDone(holder)
	case c.overtaken(p, holder):
		return nil
	}
	state.Rename(p, c.Name)
	if c.Action == ActionRollback {
		p.RollBack()
	} else {
		p.Switch(c.version)
	}
	return p
}

// overtaken reports whether another process has changed p, or taken its next name, since the review.
func (c *Change) overtaken(p, holder *store.Plugin) bool {
	pinned := p.Pinned && !c.before.Pinned && c.Action != ActionSettings
	relinked := p.Linked != c.before.Linked
	nameTaken := holder != nil && holder != p
	previousGone := c.Action == ActionRollback && (p.Previous == nil || p.Previous.Folder != c.version.Folder)
	return pinned || relinked || nameTaken || previousGone
}

// ifDone returns p if another process has made this very change to it, and else nil.
func (c *Change) ifDone(p *store.Plugin) *store.Plugin {
	if p != nil && p.Name == c.Name && p.Current.Source == c.version.Source && p.Current.Digest == c.version.Digest {
		return p
	}
	return nil
}
