package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/plugrack/plugrack/fetch/process"
	"github.com/plugrack/plugrack/fetch/safefile"
)

// Each pattern that plugrack adds follows this line, so that it takes away no pattern of the user's.
const excludeMark = "# private to this machine; added by plugrack\n"

func (c Checkout) excludePath() string { return filepath.Join(c.Common, "info", "exclude") }

// Exclude keeps the files that match pattern, which starts at the root, out of git status in every work tree.
func (c Checkout) Exclude(pattern string) error {
	return c.editExcludes(pattern, func(text, entry string) string {
		if strings.Contains(text, entry) {
			return text
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		return text + entry
	})
}

// Include undoes Exclude.
func (c Checkout) Include(pattern string) error {
	return c.editExcludes(pattern, func(text, entry string) string { return strings.ReplaceAll(text, entry, "") })
}

// Agents are synced side by side, and share this file.
var excludeLock sync.Mutex

func (c Checkout) editExcludes(pattern string, edit func(text, entry string) string) error {
	if c.Common == "" {
		return nil
	}
	excludeLock.Lock()
	defer excludeLock.Unlock()
	text, err := os.ReadFile(c.excludePath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	edited := edit(string(text), excludeMark+"/"+pattern+"\n")
	if edited == string(text) {
		return nil
	}
	return safefile.WriteShared(c.excludePath(), []byte(edited))
}

// Tracks reports whether git tracks the file at name, which starts at the root.
func (c Checkout) Tracks(ctx context.Context, name string) bool {
	if _, err := os.Lstat(filepath.Join(c.Root, name)); err != nil || c.Common == "" {
		return false
	}
	// A repository's own config could have ls-files run a monitor.
	out, _ := process.Command(ctx, "git", "-C", c.Root, "-c", "core.fsmonitor=false", "ls-files", "--", name).Output()
	return len(out) > 0
}
