package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// snapshotDetail goes up when entries come to tell more, so that the next refresh reads an unchanged source again.
const snapshotDetail = 1

func (s *Service) takeSnapshot(ctx context.Context, market *store.Marketplace, knownCommit string) (*store.Snapshot, error) {
	var commit string
	if knownCommit != "" {
		// Reading the snapshot, to see that it is whole, hides in the wait for the server.
		stored := make(chan string, 1)
		go func() {
			defer close(stored)
			if snapshot, err := s.store.Snapshot(market.Name); err == nil && snapshot.Detail == snapshotDetail {
				stored <- snapshot.Commit
			}
		}()
		var err error
		commit, err = s.sources.Resolve(ctx, market.Source)
		storedCommit := <-stored
		if err != nil || commit == knownCommit && commit == storedCommit {
			return nil, err
		}
	}
	tree, opened, err := s.sources.Open(ctx, market.Source, commit)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	market.Source = opened

	catalog, err := readCatalog(ctx, tree, market)
	if err != nil {
		tree.Release()
		return nil, fmt.Errorf("%s: %w", market.Source, err)
	}
	snapshot := &store.Snapshot{Detail: snapshotDetail, Commit: tree.Commit(), Renames: catalog.Renames}
	listed := len(catalog.Entries)
	catalog.Entries = slices.DeleteFunc(catalog.Entries, func(e marketplace.Entry) bool { return outsideSparse(market, e) })
	snapshot.Entries, err = summarize(ctx, tree, market.Source.Path, catalog.Entries)
	if err != nil {
		return nil, err
	}
	if left := listed - len(snapshot.Entries); left > 0 {
		catalog.Warnings = append(catalog.Warnings, "the sparse paths leave out "+words.Count(left, "plugin"))
	}
	if market.Name == "" {
		market.Name = offer.UsableName(cmp.Or(catalog.Name, market.Source.BaseName()))
	}
	market.Description = catalog.Description
	market.Commit = tree.Commit()
	market.Entries = len(snapshot.Entries)
	market.Files = catalog.Files
	market.Warnings = catalog.Warnings
	market.Broken = 0
	for _, e := range snapshot.Entries {
		if e.Unavailable+e.Refusal != "" && !e.Withheld {
			market.Broken++
		}
	}
	return snapshot, nil
}

func readCatalog(ctx context.Context, tree *fetch.Tree, market *store.Marketplace) (*marketplace.Catalog, error) {
	if name := market.Source.CatalogFile(); name != "" {
		if len(market.Sparse) > 0 || market.Catalog != "" {
			return nil, fault.Invalid.Errorf("it is one file, so there is no folder or catalog to choose")
		}
		return marketplace.ReadAlone(tree, name)
	}
	root := market.Source.Root()
	repo, err := fs.Sub(tree, root)
	if err != nil {
		return nil, err
	}
	wanted := market.SparsePaths()
	if market.Source.Git() {
		if len(wanted) == 0 && offer.HasCatalog(repo) {
			wanted = likelyManifests(tree, root)
		}
		for _, name := range marketplace.Paths() {
			wanted = append(wanted, path.Join(root, name))
		}
	}
	if err := tree.Fetch(ctx, wanted...); err != nil {
		return nil, err
	}
	for _, sparse := range market.Sparse {
		if _, err := fs.Stat(repo, sparse); err != nil {
			return nil, fault.Unknown.Errorf("it has no folder %q; a sparse path starts at the top and names whole folders", sparse)
		}
	}
	catalog, err := marketplace.Read(repo, marketplace.Kind(market.Catalog))
	if errors.Is(err, marketplace.ErrNoCatalog) && market.Catalog == "" {
		err = fault.With(err, fault.InstallSingle.Of())
	}
	return catalog, err
}

// likelyManifests guesses which manifests the catalog will point to, so that
// they come in its request and not a round trip later.
func likelyManifests(tree *fetch.Tree, root string) []string {
	const deepest = 5 // plugins/group/name/.github/plugin
	var found []string
	_ = fs.WalkDir(tree, root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir() && strings.Count(name[len(root):], "/") >= deepest:
			return fs.SkipDir
		case entry.Name() == "plugin.json":
			found = append(found, name)
		}
		return nil
	})
	return found
}

// summarize fills the gaps of entries from the manifests in the catalog's own repository.
func summarize(ctx context.Context, tree *fetch.Tree, root string, listed []marketplace.Entry) ([]store.Entry, error) {
	var manifests []string
	for _, e := range listed {
		if store.InOwnRepository(e) {
			manifests = append(manifests, manifest.Paths(path.Join(root, e.Location.Path, "."))...)
		}
	}
	if err := tree.Fetch(ctx, manifests...); err != nil {
		return nil, err
	}
	entries := make([]store.Entry, len(listed))
	repo := manifest.NewRepository(tree)
	for i, e := range listed {
		if store.InOwnRepository(e) {
			summary := repo.Summarize(path.Join(root, e.Location.Path, "."), e.Manifest)
			e.Description = cmp.Or(e.Description, summary.Description)
			e.Version = cmp.Or(summary.Version, e.Version)
			if len(e.Tags) == 0 {
				e.Tags = summary.Tags
			}
			entries[i] = store.Entry{Usability: summary.Usability, Parts: summary.Parts, Refusal: summary.Refusal, Skills: strings.Join(summary.Skills, "/")}
		}
		entries[i].Entry = e
	}
	return entries, nil
}

func outsideSparse(market *store.Marketplace, e marketplace.Entry) bool {
	dir := cmp.Or(e.Location.Path, ".")
	return len(market.Sparse) > 0 && store.InOwnRepository(e) &&
		!slices.ContainsFunc(market.Sparse, func(sparse string) bool { return paths.Under(sparse, dir) || paths.Under(dir, sparse) })
}
