package git

import (
	"time"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

// What one server can make this process do.
const (
	maxObjects      = 1_000_000
	maxRefList      = 64 << 20  // bytes
	maxMetadata     = 16 << 20  // bytes in one commit, tag, tree or .gitmodules
	maxEntries      = 1_000_000 // files and folders in one commit
	maxTreeDepth    = 256
	maxDeltaDepth   = 4095 // git's own greatest
	maxLinkSize     = 4096
	maxLinkHops     = 40
	maxRedirects    = 10
	budgetExpansion = 32 // background work may unpack to this many times its budget
)

// timeouts holds the time limits. None of them ends a download that is moving.
type timeouts struct {
	silence   time.Duration // with no byte from the server
	prompt    time.Duration // with no byte from a child that may be asking the user something
	backoff   time.Duration // before the first retry
	idle      time.Duration // before an unused child is ended
	shortIdle time.Duration // the same, for one that background work started, or one of many
}

func defaultTimeouts() timeouts {
	return timeouts{
		silence:   transfer.DefaultSilence,
		prompt:    5 * time.Minute,
		backoff:   transfer.DefaultBackoff,
		idle:      2 * time.Minute,
		shortIdle: 2 * time.Second,
	}
}
