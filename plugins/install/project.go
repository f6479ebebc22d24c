package install

import (
	"context"
	"maps"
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
	if from.IsFolder() {
		from.Dir = from.LocalPath()
		from.Path = ""
	}
	resolved, err := filepath.EvalSymlinks(from.Dir)
	if err != nil {
		return err
	}
	from.Dir = resolved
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

// readFollowed gives the planner the marketplaces that a project's plugins follow and this store lacks.
// They are not stored, since the user has not asked for them. It notes those that fail in unreachable.
func (pl *planner) readFollowed(ctx context.Context, unreachable map[string]error) {
	state := pl.state // a project's is a copy
	missing := slices.DeleteFunc(state.ProjectLock().Marketplaces, func(m store.LockedMarketplace) bool { return state.Marketplaces[m.Name] != nil })
	state.Marketplaces = maps.Clone(state.Marketplaces)
	for _, reading := range pl.service.catalog.ReadLocked(ctx, state, missing) {
		c := reading.Catalog()
		if c.Err != nil {
			unreachable[c.Market.Name] = c.Err
			continue
		}
		c.Market.Unsaved = c.Snapshot
		state.Marketplaces[c.Market.Name] = c.Market
	}
}
