package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A session is one sync of one agent.
type session struct {
	*record
	profile *profile
	market  market
	cli     cli
	guard   guard
	config  config
	changed map[string]bool // by plugin
}

// sync makes the views match plugins, then the agent match the views, and records how that went.
func (h *Hub) sync(ctx context.Context, r *record, plugins []Plugin) Outcome {
	start, name := time.Now(), r.Home.Agent
	before, _ := json.Marshal(r)
	s := h.newSession(r)

	// The views follow the store even when the agent cannot be told: what is off must not stay in reach.
	var views []*view
	var configErr, launcherErr error
	s.config, configErr = s.profile.readConfig(r.Home.Dir)
	if !r.Leaving {
		views = h.plan(r.Home, s.config, plugins)
	}
	if slices.ContainsFunc(views, (*view).needsLauncher) {
		_, launcherErr = h.Launcher()
	}
	err := errors.Join(s.publish(ctx, views), configErr)
	if err == nil {
		err = s.deliver(ctx)
	}
	err = errors.Join(err, launcherErr)

	if r.Error = errorText(err); len(s.changed) > 0 {
		r.Changed = time.Now()
	}
	if r.Leaving && err == nil {
		err = errors.Join(os.RemoveAll(s.market.dir), os.Remove(h.recordPath(name)))
	} else if after, _ := json.Marshal(r); !bytes.Equal(before, after) {
		err = errors.Join(err, h.writeRecord(r))
	}
	err = errors.Join(err, deliveryErrors(r.Views))
	return Outcome{Agent: name, Changed: slices.Sorted(maps.Keys(s.changed)), Err: err, Took: time.Since(start)}
}

func (h *Hub) newSession(r *record) *session {
	name := r.Home.Agent
	s := &session{record: r, profile: name.profile(), market: market{filepath.Join(h.dir, string(name))}, changed: map[string]bool{}}
	s.cli = cli{home: r.Home, dir: h.dir, timeout: h.options.Timeout}
	s.guard = guard{path: filepath.Join(r.Home.Dir, s.profile.settings), backup: filepath.Join(h.dir, string(name)+"-"+s.profile.settings+".bak")}
	return s
}

// publish builds the views whose inputs have changed, and drops all others from the marketplace.
func (s *session) publish(ctx context.Context, views []*view) error {
	previous := s.Views
	s.Views = make(map[string]Delivery, len(views))
	var built []*view
	for _, v := range views {
		d := previous[v.plugin.Name]
		if hash := v.hash(); d.Hash != hash || !s.market.has(v.name, hash) {
			notes, err := s.market.put(ctx, v, hash)
			if d = (Delivery{Name: v.name, Version: v.plugin.Version, Hash: hash, Notes: notes, Changed: time.Now()}); err != nil {
				d = Delivery{Name: v.name, Error: "build its view: " + err.Error()}
			}
			if err == nil || previous[v.plugin.Name].Hash != "" {
				s.changed[v.plugin.Name] = true
			}
		}
		if err := ctx.Err(); err != nil {
			// What was not reached stays as it is.
			maps.Copy(previous, s.Views)
			s.Views = previous
			return err
		}
		if d.Hash != "" {
			d.Error = "" // deliver finds it again, if it still holds
			built = append(built, v)
		}
		s.Views[v.plugin.Name] = d
	}
	for plugin := range previous {
		if _, stays := s.Views[plugin]; !stays {
			s.changed[plugin] = true
		}
	}
	return s.market.list(built)
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return strings.ReplaceAll(err.Error(), "\n", "; ")
}

func deliveryErrors(views map[string]Delivery) (err error) {
	for _, plugin := range slices.Sorted(maps.Keys(views)) {
		if text := views[plugin].Error; text != "" {
			err = errors.Join(err, fmt.Errorf("%s: %s", plugin, text))
		}
	}
	return err
}
