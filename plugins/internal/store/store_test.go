package store

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/plugrack/plugrack/fetch"
	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/manifest"
)

type failer interface {
	Helper()
	Fatal(...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) *Store {
	s, err := Open(t.TempDir())
	check(t, err)
	return s
}

// put installs or updates a plugin whose one file holds text.
func put(t *testing.T, s *Store, name, text string) Version {
	t.Helper()
	tree := fetch.FromFS(fstest.MapFS{"file": {Data: []byte(text)}})
	files := []manifest.File{{Path: "file", Source: "file"}}
	sums, err := Sum(tree, files)
	check(t, err)
	v := Version{Digest: sums.Digest(nil)}
	release, err := s.Stage(t.Context(), name, &v, Package{tree, files, sums})
	check(t, err)
	defer release()
	s.Tidy() // must spare what is staged
	check(t, s.Update(func(state *State) error {
		if p := state.Plugins[name]; p != nil {
			p.Switch(v)
		} else {
			state.Add(&Plugin{Identity: Identity{Name: name}, Current: v}, false)
		}
		return nil
	}))
	return v
}

func contentOf(dir string) string {
	data, _ := os.ReadFile(filepath.Join(dir, "file"))
	return string(data)
}

func TestHeldVersionStaysUntilItIsReleased(t *testing.T) {
	s := newStore(t)
	first := put(t, s, "notes", "first")
	release, err := s.Hold(first)
	check(t, err)
	put(t, s, "notes", "second")
	put(t, s, "notes", "third")
	if got := contentOf(s.FilesPath(first)); got != "first" {
		t.Fatalf("the held version reads %q", got)
	}
	release()
	s.Tidy()
	if left := s.list(versionsDir); len(left) != 2 {
		t.Errorf("versions = %v", left)
	}
}

func TestActivePathIsAlwaysAWholeVersion(t *testing.T) {
	s := newStore(t)
	put(t, s, "notes", "a")
	put(t, s, "notes", "b")
	stop := make(chan struct{})
	gaps := make(chan int)
	go func() {
		for n := 0; ; {
			select {
			case <-stop:
				gaps <- n
				return
			default:
				if _, err := os.Readlink(s.activePath("notes")); err != nil {
					n++
				}
			}
		}
	}()
	for range 30 {
		check(t, s.Update(func(state *State) error {
			state.Plugins["notes"].Switch(*state.Plugins["notes"].Previous)
			return nil
		}))
	}
	close(stop)
	if n := <-gaps; n > 0 || contentOf(s.activePath("notes")) != "b" {
		t.Errorf("the link was missing %d times", n)
	}
}

// Whatever is installed, removed, renamed and purged, and wherever a crash
// falls after the commit point, each owner finds its own data and no other's.
func TestDataFollowsItsOwnerThroughCrashes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := newStore(t)
		names := rapid.SampledFrom([]string{"a", "b"})
		written := map[string]bool{}
		for range rapid.IntRange(1, 6).Draw(r, "steps") {
			state, err := s.Read()
			check(r, err)
			name := names.Draw(r, "name")
			other := names.Draw(r, "other")
			switch p := state.Plugins[name]; {
			case p == nil:
				state.Add(&Plugin{Identity: Identity{Name: name}, Current: Version{Folder: "v", Source: source.Source{Source: fetch.Source{Dir: "/" + other}}}}, false)
			case state.Plugins[other] == nil:
				state.Rename(p, other)
			default:
				p.Purge = rapid.Bool().Draw(r, "purge")
				written[p.ID] = !p.Purge
				state.Remove(p)
			}
			check(r, s.prepareData(state))
			check(r, s.save(state))
			if moves := state.pendingMoves(); len(moves) > 0 && rapid.Bool().Draw(r, "moved before the crash") {
				check(r, s.carryOut(moves[0]))
			}

			state, err = s.Read()
			check(r, err)
			for _, p := range state.Plugins {
				if got := contentOf(s.DataPath(p.Name)); written[p.ID] != (got == p.ID) || got != "" && got != p.ID {
					r.Fatalf("%s (%s) finds the data %q", p.Name, p.ID, got)
				}
				check(r, os.WriteFile(filepath.Join(s.DataPath(p.Name), "file"), []byte(p.ID), 0o600))
				written[p.ID] = true
			}
		}
	})
}

func TestSumsSurviveAnyFileName(t *testing.T) {
	s := newStore(t)
	v := Version{Folder: "v"}
	check(t, makeDir(s.FilesPath(v)))
	rapid.Check(t, func(r *rapid.T) {
		sums := Sums(rapid.MapOf(rapid.String(), rapid.Just(plainMode+"0a")).Draw(r, "sums"))
		v.Digest = sums.Digest(nil)
		check(r, os.WriteFile(s.CachePath(v, sumsFile), sums.text(), 0o600))
		got, err := s.Published(v)
		check(r, err)
		if differing := got.Differences(sums); len(differing) > 0 {
			r.Fatalf("%q came back otherwise", differing)
		}
	})
}
