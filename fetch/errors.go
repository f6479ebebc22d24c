package fetch

import (
	"github.com/plugrack/plugrack/fetch/git"
	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

// Causes that callers tell apart with errors.Is.
var (
	// ErrAuth means that a password, passphrase or host key is needed. See WithPrompts.
	ErrAuth = git.ErrAuth
	// ErrNoRef means that the repository has no such branch, tag or commit.
	ErrNoRef = git.ErrNoRef
	// ErrNotRepository means that the server has no git repository at the URL.
	ErrNotRepository = git.ErrNotRepository
	// ErrNotFetched means that a file was read before Tree.Fetch had brought it.
	ErrNotFetched = git.ErrNotFetched
	// ErrBudget means that background work stopped at the size given to WithBudget.
	ErrBudget = transfer.ErrBudget
	// ErrDeferred means that background work was left for the foreground: it needs
	// a new SSH session or a whole git fetch, or its host has throttled.
	ErrDeferred = git.ErrDeferred
	// ErrLimit means that a download or a repository is past one of the fixed limits.
	ErrLimit = transfer.ErrLimit
)
