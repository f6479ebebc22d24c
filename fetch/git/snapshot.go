package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/plugrack/plugrack/fetch/internal/transfer"

	"github.com/go-git/go-git/v5/plumbing"
)

// snapshot is one commit of one repository: its whole file list, and whatever content is cached.
type snapshot struct {
	client   *Client
	location Location
	objects  *objects
	lease    *lease        // of objects, if a client opened the snapshot
	tip      plumbing.Hash // what to ask for to get the commit
	commit   plumbing.Hash
	root     plumbing.Hash
	survey   *survey

	mu      sync.Mutex
	folders map[plumbing.Hash][]treeEntry
}

// errMissing means that the cache lacks part of a commit's file list.
var errMissing = errors.New("the server left out part of the commit; try again")

func (c *Client) openSnapshot(ctx context.Context, at Location, target ref, allFiles bool) (*snapshot, error) {
	lease := c.objects.lease(c.cacheDir, repositoryKey(at.URL), target.commit)
	s := newSnapshot(lease.shared.objects, target.commit)
	s.lease = lease
	s.client = c
	s.location = at
	s.tip = target.tip
	err := s.objects.load()
	if err == nil {
		err = s.read()
	}
	if errors.Is(err, errMissing) || errors.Is(err, errDamaged) {
		err = s.download(ctx, !allFiles)
		if err == nil {
			err = s.read()
		}
	}
	if err != nil {
		lease.release()
		lease.close()
		return nil, at.wrap(err)
	}
	return s, nil
}

func newSnapshot(o *objects, commit plumbing.Hash) *snapshot {
	return &snapshot{objects: o, commit: commit, folders: map[plumbing.Hash][]treeEntry{}}
}

// read finds the commit's file list in the cache, and checks that it is whole and within the limits.
func (s *snapshot) read() error {
	// A pin may hold the hash of an annotated tag in place of its commit's.
	for {
		o, ok := s.objects.find(s.commit)
		if !ok || o.kind != plumbing.TagObject {
			break
		}
		tagged, err := s.objects.pointer(s.commit, plumbing.TagObject, "object ")
		if err != nil {
			return err
		}
		s.commit = tagged
	}
	root, err := s.objects.pointer(s.commit, plumbing.CommitObject, "tree ")
	if err != nil {
		return err
	}
	s.root = root
	s.survey, err = surveyTree(s.objects, root)
	return err
}

// download fetches the commit, in the cheapest way that the server allows.
func (s *snapshot) download(ctx context.Context, listsOnly bool) error {
	r, err := s.client.remote(ctx, s.location.URL)
	if err != nil {
		return err
	}
	err = r.download(ctx, packRequest{wants: []plumbing.Hash{s.tip}, depth: 1, listsOnly: listsOnly}, s.objects)
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		return err
	}
	missing := transfer.Errorf(ErrNoRef, "commit %s cannot be fetched (%v); if its branch was deleted or rewritten, choose another ref", s.commit, err)
	if refused.absent {
		return missing
	}
	found, err := s.search(ctx, r, listsOnly)
	if found || err != nil {
		return err
	}
	return missing
}

// search looks for the commit in ever more history, on a server that sends only the tips of its refs.
func (s *snapshot) search(ctx context.Context, r *remote, listsOnly bool) (found bool, err error) {
	listed, err := r.listRefs(ctx, append(fullNames(s.location.Ref), "HEAD", branchPrefix, tagPrefix))
	if err != nil {
		return false, err
	}
	var requests []packRequest
	var tips []plumbing.Hash
	for name, known := range listed {
		if known.commit == s.commit && len(requests) == 0 {
			requests = append(requests, packRequest{wants: []plumbing.Hash{known.tip}, depth: 1})
		}
		if n := plumbing.ReferenceName(name); n.IsBranch() || n.IsTag() {
			tips = append(tips, known.tip)
		}
	}
	likely, ok := listed.lookup(s.location.Ref)
	if !ok {
		likely, ok = listed.lookup("HEAD")
	}
	if ok {
		wants := []plumbing.Hash{likely.tip}
		requests = append(requests, packRequest{wants: wants, depth: 16}, packRequest{wants: wants, depth: 512})
		tips = append(tips, likely.tip)
	}
	if len(tips) > 0 {
		requests = append(requests, packRequest{wants: tips})
	}
	for _, request := range requests {
		request.listsOnly = listsOnly
		request.mustHold = s.commit
		err := r.download(ctx, request, s.objects)
		if !errors.Is(err, errNotInPack) {
			return err == nil, err
		}
	}
	return false, nil
}

// downloadBlobs fetches content by hash, or the whole commit from a server that will not do that.
func (s *snapshot) downloadBlobs(ctx context.Context, ids []plumbing.Hash) error {
	r, err := s.client.remote(ctx, s.location.URL)
	if err != nil {
		return err
	}
	lacks := func(id plumbing.Hash) bool { return !s.objects.has(id) }
	err = r.download(ctx, packRequest{wants: slices.Concat(ids, s.fewLinks(ids)), blobs: true}, s.objects)
	if isRefusal(err) || (err == nil && slices.ContainsFunc(ids, lacks)) {
		err = s.download(ctx, false)
	}
	if i := slices.IndexFunc(ids, lacks); err == nil && i >= 0 {
		return fmt.Errorf("the server left out the file with hash %s; try again", ids[i])
	}
	return err
}

// fewLinks returns the commit's other missing symlinks, unless they are many. They
// cost a few bytes in a request that is made anyway, and each may save a round trip later.
func (s *snapshot) fewLinks(besides []plumbing.Hash) []plumbing.Hash {
	const few = 200
	if len(s.survey.links) > few {
		return nil
	}
	var ids []plumbing.Hash
	for id := range s.survey.links {
		if !s.objects.has(id) && !slices.Contains(besides, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// folder returns the entries of a tree, sorted by name.
func (s *snapshot) folder(id plumbing.Hash) ([]treeEntry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if entries, ok := s.folders[id]; ok {
		return entries, nil
	}
	data, err := s.objects.metadata(id, plumbing.TreeObject)
	if err != nil {
		return nil, err
	}
	entries, err := parseTree(data)
	if err == nil {
		s.folders[id] = entries
	}
	return entries, err
}
