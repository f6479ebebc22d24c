package report

import (
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Revision names one version of a plugin.
type Revision struct {
	Version string `json:"version"`
	Commit  string `json:"commit"`
	Digest  string `json:"digest"`
}

// String is the version, or else the start of the commit or the digest.
func (r Revision) String() string {
	switch {
	case r.Version != "":
		return r.Version
	case r.Commit != "":
		return ShortCommit(r.Commit)
	default:
		return ShortCommit(r.Digest[min(len("sha256:"), len(r.Digest)):])
	}
}

// ShortCommit abbreviates a hash as git does.
func ShortCommit(hash string) string { return hash[:min(7, len(hash))] }

// RevisionOf names a stored version.
func RevisionOf(v store.Version) Revision { return Revision{v.Version, v.Commit, v.Digest} }
