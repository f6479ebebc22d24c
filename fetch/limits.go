package fetch

import (
	"fmt"
	"time"
)

// What one server can make this process do.
const (
	maxDownload     = 1 << 30 // bytes in one pack, as sent and again as unpacked
	maxObjects      = 1_000_000
	maxRefList      = 64 << 20  // bytes
	maxMetadata     = 16 << 20  // bytes in one commit, tag, tree or .gitmodules
	maxEntries      = 1_000_000 // files and folders in one commit
	maxTreeDepth    = 256
	maxDeltaDepth   = 4095 // git's own greatest
	maxLinkSize     = 4096
	maxLinkHops     = 40
	maxRedirects    = 10
	maxAttempts     = 3
	maxRetryAfter   = 30 * time.Second
	budgetExpansion = 32 // background work may unpack to this many times its budget
)

// patience holds the time limits. None of them ends a download that is moving.
type patience struct {
	silence time.Duration // with no byte from the server
	answer  time.Duration // with no byte from an ssh that may be asking the user something
	backoff time.Duration // before the first retry
	idleSSH time.Duration // before an unused ssh is ended
}

func defaultPatience() patience {
	return patience{silence: 30 * time.Second, answer: 5 * time.Minute, backoff: 200 * time.Millisecond, idleSSH: 2 * time.Minute}
}

func sizeText(bytes int64) string {
	if bytes >= 1<<20 && bytes%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%d bytes", bytes)
}
