package git

import "errors"

// Causes that callers tell apart with errors.Is. Package fetch describes them.
var (
	ErrAuth          = errors.New("needs a login")
	ErrNoRef         = errors.New("no such ref")
	ErrNotRepository = errors.New("not a git repository")
	ErrNotFetched    = errors.New("content is not fetched")
	ErrDeferred      = errors.New("not fetched in the background")
)

var (
	// errUnsupported means that a backend cannot reach this repository, and the next one should try.
	errUnsupported = errors.New("the set-up needs git")
	errCorrupt     = errors.New("the download is damaged")
	errNotInPack   = errors.New("the object is not in the pack")
	errNoHistory   = errors.New("the server sends history only with every version of every file")
	errSHA256      = errors.New("the repository uses SHA-256 object names, which are not supported; clone it with git and use the folder")
)

// refusal is a server's answer that is not what was asked for. Another request may still work.
type refusal struct {
	reason string
	absent bool // the server sends any object that it has, so no search would find this one
}

func (r *refusal) Error() string { return r.reason }

func isRefusal(err error) bool {
	_, ok := errors.AsType[*refusal](err)
	return ok
}
