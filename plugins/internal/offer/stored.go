package offer

import (
	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// ReadStored returns a version that the store has as the candidate at a place, with no network.
func (f *Finder) ReadStored(at Place, v store.Version) (*Candidate, error) {
	sums, err := f.store.Published(v)
	if err != nil {
		return nil, err
	}
	c := &Candidate{Place: at, Tree: fetch.FromFS(f.store.Files(v)), Sums: sums, Digest: v.Digest}
	c.Contents = manifest.Load(c.Tree, manifest.Options{Name: at.Name, Folder: at.Source.BaseName(), Entry: at.Entry})
	if c.Contents.Refusal != "" {
		return nil, fault.Damaged.Errorf("%s", c.Contents.Refusal)
	}
	return c, nil
}
