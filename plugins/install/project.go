package install

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/report"
)

// fitProject drops from a plan what teammates could not get.
func (pl *planner) fitProject(plan *Plan) {
	plan.Project = pl.store.Scope().Root
	plan.Changes = slices.DeleteFunc(plan.Changes, func(c *Change) bool {
		if c.candidate == nil || !c.version.Source.Local() {
			return false
		}
		err := c.moveIntoProject(plan.Project)
		if err != nil {
			c.close()
			plan.add(failed(c.Name, err))
		}
		return err != nil
	})
}

// moveIntoProject has a plugin in a local folder follow that folder, and no marketplace that only this machine has.
func (c *Change) moveIntoProject(root string) error {
	from := c.version.Source
	resolved, err := filepath.EvalSymlinks(from.LocalPath())
	if err != nil {
		return err
	}
	from.Dir = resolved
	from.Path = ""
	if _, inside := (&store.Project{Root: root}).Folder(from); !inside || resolved == root {
		return fault.Unsupported.Errorf("teammates cannot get %s; put it in a folder of %s, or publish it", resolved, root)
	}
	c.version.Source = from
	c.listing = store.Listing{}
	return nil
}

// noteSharedData warns if a project's plugin gets what the user has given to one of the same name and origin.
func (pl *planner) noteSharedData(c *Change, origin string) {
	user := pl.state.User()
	owner := user.Kept(c.Name, origin)
	if own := user.Plugins[c.Name]; own != nil {
		c.warn("in this project it takes the place of your own %s %s", own.Name, report.RevisionOf(own.Current))
		if own.Origin == origin {
			owner = &own.Identity
		}
	}
	if owner != nil && owner.Origin == origin && pl.store.HasData(owner) {
		c.warn("it gets the data, secrets and rules that you have for %s from the same source", c.Name)
	}
}

// setOwnEnabled turns one of the user's own plugins off in a project, or lets it be on again.
func setOwnEnabled(state *store.State, name string, enabled bool) (*store.Plugin, error) {
	p, err := state.User().Plugin(name)
	if err != nil && enabled && slices.Contains(state.Project.Off, name) { // a teammate's
		p = &store.Plugin{Identity: store.Identity{Name: name}}
	} else if err != nil {
		return nil, err
	}
	state.Project.Off = store.WithMember(state.Project.Off, p.Name, !enabled)
	return p, nil
}

// addFollowed adds the marketplaces that a project's plugins follow and this store lacks, so that they can be updated.
func (s *Service) addFollowed(ctx context.Context, state *store.State) (failures map[string]error, err error) {
	failures = map[string]error{}
	if state.Project == nil {
		return failures, nil
	}
	missing := slices.DeleteFunc(state.ProjectLock().Marketplaces, func(m store.LockedMarketplace) bool { return state.Marketplaces[m.Name] != nil })
	for _, reading := range s.catalog.ReadLocked(ctx, state, missing) {
		if reading.Err != nil {
			failures[reading.Marketplace().Name] = reading.Err
		} else if err := s.store.In(store.Scope{}).Update(reading.Register); err != nil {
			return nil, err
		}
	}
	return failures, nil
}
