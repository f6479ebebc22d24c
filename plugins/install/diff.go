package install

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Past this size a file's lines are not compared.
const maxDiffBytes = 1 << 20

// A FileDiff is the change to one file. All its text is foreign.
type FileDiff struct {
	Path string
	Sign Sign
	Text string // as a unified diff
}

// Diff is the changes to a plugin's files, by path.
type Diff []FileDiff

// String is the unified diff.
func (d Diff) String() string {
	var out strings.Builder
	for _, file := range d {
		out.WriteString(file.Text)
	}
	return out.String()
}

// Diff returns what an update of the plugin would change, even if it is pinned. That is empty if it is up to date.
func (s *Service) Diff(ctx context.Context, name string) (Diff, error) {
	p, err := s.store.Plugin(name)
	if err != nil {
		return nil, err
	}
	pl, err := s.refreshFor(ctx, []*store.Plugin{p})
	if err != nil {
		return nil, err
	}
	pl.named = true
	switch planned := pl.update(ctx, p); {
	case planned.change != nil:
		defer planned.change.close()
		return planned.change.Diff()
	case planned.skip.Kind == SkipUnlisted:
		return nil, fmt.Errorf("%s: %s", p.Name, planned.skip.Reason.Cause)
	default:
		return nil, Failures([]Skip{planned.skip})
	}
}

// A side is one of the two packages that are compared.
type side struct {
	sums  store.Sums
	files fs.FS
}

// Diff returns the change to the files on disk. Call it before the plan is applied or closed.
func (c *Change) Diff() (Diff, error) {
	var old side
	var oldEntry string
	if c.before != nil {
		// A package that is gone compares as empty.
		old, _ = c.storedSide(c.before.Current)
		oldEntry = store.EntryParts(c.before.Current.Manifest)
	}
	next, err := c.nextSide()
	if err != nil {
		return nil, err
	}
	var diff Diff
	const entry = "(catalog entry)"
	if text := udiff.Unified("a/"+entry, "b/"+entry, oldEntry, store.EntryParts(c.version.Manifest)); text != "" {
		diff = append(diff, FileDiff{Path: entry, Sign: Changed, Text: text})
	}
	for _, name := range old.sums.Differences(next.sums) {
		var text strings.Builder
		if err := diffFile(&text, name, old, next); err != nil {
			return nil, err
		}
		file := FileDiff{Path: name, Sign: Changed, Text: text.String()}
		switch {
		case old.sums[name] == "":
			file.Sign = Added
		case next.sums[name] == "":
			file.Sign = Gone
		}
		diff = append(diff, file)
	}
	return diff, nil
}

func (c *Change) storedSide(v store.Version) (side, error) {
	sums, err := c.store.Present(v)
	return side{sums, os.DirFS(c.store.FilesPath(v))}, err
}

func (c *Change) nextSide() (side, error) {
	if c.candidate == nil {
		return c.storedSide(c.version)
	}
	return side{c.candidate.Sums, c.candidate}, nil
}

func diffFile(out *strings.Builder, name string, old, next side) error {
	oldLabel, oldText, err := old.read("a/", name)
	if err != nil {
		return err
	}
	nextLabel, nextText, err := next.read("b/", name)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "diff a/%s b/%[1]s\n", oneLine(name))
	if is := next.sums.Executable(name); is != old.sums.Executable(name) && next.sums[name] != "" {
		fmt.Fprintf(out, "executable: %t\n", is)
	}
	switch {
	case max(len(oldText), len(nextText)) > maxDiffBytes:
		out.WriteString("Files over 1 MiB differ\n")
	case bytes.IndexByte(oldText, 0) >= 0 || bytes.IndexByte(nextText, 0) >= 0:
		out.WriteString("Binary files differ\n")
	default:
		out.WriteString(udiff.Unified(oldLabel, nextLabel, string(oldText), string(nextText)))
	}
	return nil
}

func (s side) read(prefix, name string) (label string, content []byte, err error) {
	if s.sums[name] == "" {
		return os.DevNull, nil, nil
	}
	file, err := s.files.Open(name)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	content, err = io.ReadAll(io.LimitReader(file, maxDiffBytes+1))
	return prefix + oneLine(name), content, err
}

// oneLine keeps a file's name from forging lines of the diff.
func oneLine(name string) string { return strings.ReplaceAll(name, "\n", `\n`) }
