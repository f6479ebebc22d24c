package agent

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/plugrack/plugrack/fetch/process"
	"github.com/plugrack/plugrack/plugins/internal/view"
)

// An agent's session keeps the folder that it started with, and holds no lock on it.
const (
	// gracePeriod covers the sessions that ps does not show, such as one in a container.
	gracePeriod = 24 * time.Hour
	// periodWithoutPS is the wait where there is no ps.
	periodWithoutPS = 30 * 24 * time.Hour
)

// sweep deletes the former views that no session can be using. What it cannot delete waits for the next sync.
func (s *syncRun) sweep(ctx context.Context, at site, known *setRecord) {
	sessions := sync.OnceValue(func() time.Time { return s.hub.oldestSession(ctx, s.Home.Agent) })
	unused := func(since time.Time) bool { return time.Since(since) > gracePeriod && sessions().After(since) }

	current := map[string]bool{}
	for _, d := range known.Views {
		current[d.Folder] = true
	}
	dir := s.route.viewsDir(at)
	retired := map[string]time.Time{}
	for _, name := range view.Folders(dir) {
		since, listed := known.Retired[name]
		switch {
		case current[name]:
		case !listed:
			retired[name] = time.Now()
		case !unused(since) || !s.remove(ctx, view.FolderAt(filepath.Join(dir, name))):
			retired[name] = since
		}
	}
	known.Retired = retired

	if !s.Released.IsZero() && unused(s.Released) {
		for _, name := range []string{"views", "plugins", ".claude-plugin"} {
			_ = os.RemoveAll(at.inStore(name)) // a disconnect takes what stays
		}
		s.Released = time.Time{}
	}
}

func (s *syncRun) remove(ctx context.Context, folder view.Folder) bool {
	return !folder.InUse() && s.save(ctx, folder) == nil && folder.Remove() == nil
}

// oldestSession returns when the oldest process began whose command line names the agent, or now if there is none.
func oldestSession(ctx context.Context, name Name) time.Time {
	now := time.Now()
	output, err := process.Command(ctx, "ps", "-A", "-o", "etime=", "-o", "args=").Output()
	if err != nil {
		return now.Add(-periodWithoutPS)
	}
	var oldest time.Duration
	for line := range strings.Lines(string(output)) {
		elapsed, command, _ := strings.Cut(strings.TrimSpace(line), " ")
		parts := strings.FieldsFunc(strings.ToLower(command), func(r rune) bool { return !unicode.IsLetter(r) })
		if slices.Contains(parts, string(name)) {
			oldest = max(oldest, parseElapsed(elapsed))
		}
	}
	return now.Add(-oldest)
}

// parseElapsed reads ps's [[days-]hours:]minutes:seconds.
func parseElapsed(text string) time.Duration {
	units := []time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour}
	fields := strings.FieldsFunc(text, func(r rune) bool { return r == '-' || r == ':' })
	var total time.Duration
	for i := range min(len(fields), len(units)) {
		n, _ := strconv.Atoi(fields[len(fields)-1-i]) // a field that is no number adds nothing
		total += time.Duration(n) * units[i]
	}
	return total
}
