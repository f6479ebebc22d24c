package migrate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/plain"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/migrate/internal/native"
)

// findServer makes a plain server of the first copy. Another agent's follows if it is defined alike, secrets included.
func (pl *planner) findServer(ctx context.Context, m *Move) error {
	var first *native.Copy
	var sealed plain.Sealed
	m.leaveIf(func(n native.Copy) error {
		this, err := n.Server.Seal()
		switch {
		case err != nil:
			return refusal{err}
		case first == nil:
			first = &n
			sealed = this
		case this.Definition != sealed.Definition || !maps.Equal(this.Values, sealed.Values):
			return nameGoesTo(*first)
		}
		return nil
	})
	if first == nil {
		return nil
	}
	maps.Copy(m.values, sealed.Values)
	p := pl.state.PluginLike(m.Name)
	if p == nil {
		c, err := pl.offers.Read(ctx, offer.Place{Source: source.Server(sealed.Definition), Name: m.Name}, offer.ReadOptions{})
		if err != nil {
			return err
		}
		return m.take(c)
	}
	if p.Name != m.Name || p.Current.Source.Server != sealed.Definition {
		return nameTaken(p)
	}
	stored, err := pl.vault.Of(p)
	for key, value := range sealed.Values {
		if cmp.Or(stored[key], value) != value {
			return refuse("plugrack has this server with another value for %s", key)
		}
	}
	pl.keep(m, p)
	return err
}

// findSkill makes a plugin of a skill's folder. Its source is where that folder is put aside.
func (pl *planner) findSkill(ctx context.Context, m *Move) error {
	first := m.copies[0]
	m.leaveIf(func(n native.Copy) error {
		if n.Dir != first.Dir {
			return nameGoesTo(first)
		}
		return nil
	})
	for _, reader := range first.Readers {
		if !slices.ContainsFunc(m.copies, func(n native.Copy) bool { return n.Agent == reader }) {
			return refuse("%s reads its folder too, and would lose it; it moves once that agent is connected, and no agent is named", reader)
		}
	}
	aside := source.Folder(first.Aside)
	p := pl.state.PluginLike(m.Name)
	if p != nil && (p.Name != m.Name || p.Origin != aside.Origin()) {
		return nameTaken(p)
	}
	c, err := pl.offers.Read(ctx, offer.Place{Source: source.Folder(first.Dir), Name: m.Name}, offer.ReadOptions{})
	if err != nil {
		return err
	}
	c.Source = aside
	if p != nil {
		pl.keep(m, p)
	}
	if p != nil && p.Current.Digest == c.Digest {
		c.Close()
		return nil
	}
	return m.take(c) // also one that was edited after a disconnect
}
