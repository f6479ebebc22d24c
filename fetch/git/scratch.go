package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

// scratch is an empty bare repository for one git command to fetch into.
type scratch struct {
	dir *os.File
}

func newScratch(ctx context.Context, cacheDir string) (*scratch, error) {
	dir, err := tempDir(cacheDir)
	if err != nil {
		return nil, err
	}
	s := &scratch{dir}
	cmd := s.adopt(command(WithPrompts(ctx, false), "git", "init", "--quiet", "--bare", "--template="))
	if out, err := cmd.CombinedOutput(); err != nil {
		s.remove()
		return nil, fmt.Errorf("git init: %w: %s", err, transfer.Excerpt(string(out)))
	}
	return s, nil
}

// scratchOptions keep git from running the user's hooks, or leaving work behind, and have it store a download as it came.
func scratchOptions() []string {
	return []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "fetch.unpackLimit=1"}
}

// adopt has cmd work in this repository.
func (s *scratch) adopt(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(cmd.Env, "GIT_DIR="+s.dir.Name(), "GIT_DEFAULT_HASH=sha1")
	return cmd
}

func (s *scratch) remove() {
	_ = os.RemoveAll(s.dir.Name())
	_ = s.dir.Close()
}

// pack hands read one pack of what was fetched for wants.
func (s *scratch) pack(ctx context.Context, wants []plumbing.Hash, read func(io.Reader) error) error {
	var input strings.Builder
	for _, id := range wants {
		fmt.Fprintln(&input, id)
	}
	var said stderr
	cmd := s.adopt(command(WithPrompts(ctx, false), "git", "pack-objects", "--revs", "--stdout", "--quiet", "--window=0"))
	cmd.Stdin = strings.NewReader(input.String())
	cmd.Stderr = &said
	err := readOutput(cmd, read)
	if err != nil && containsAny(said.String(), "bad object", "bad revision") {
		return &refusal{reason: "its ref has moved"}
	}
	return err
}

// watch holds a git command to the limits on size and silence, which git itself lacks. It returns when one is passed, or ctx ends.
func (s *scratch) watch(ctx context.Context, r *remote) error {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	// git writes nothing while the server prepares a pack, so it gets the longer of the time limits.
	silence := r.client.timeouts.prompt
	lastSize := s.size()
	lastGrowth := time.Now()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		size := s.size()
		switch {
		case size > r.client.maxScratch:
			return tooLarge(r.client.maxScratch)
		case size != lastSize:
			lastSize = size
			lastGrowth = time.Now()
			report(ctx, Progress{Origin: Origin(r.url), Bytes: size})
		case time.Since(lastGrowth) > silence:
			return transfer.Errorf(transfer.ErrSilent, "git fetched nothing for %s; check the network and try again", silence)
		}
	}
}

func (s *scratch) checkSize(limit int64) error {
	if s.size() > limit {
		return tooLarge(limit)
	}
	return nil
}

func tooLarge(limit int64) error {
	return transfer.Errorf(transfer.ErrLimit, "the download is larger than the limit of %s", transfer.SizeText(limit))
}

func (s *scratch) size() (total int64) {
	_ = filepath.WalkDir(s.dir.Name(), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil // git renames files as it goes.
		}
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
		return nil
	})
	return total
}

// readOutput runs cmd, and hands its output to read. An error of read ends the command, and is the one returned.
func readOutput(cmd *exec.Cmd, read func(io.Reader) error) error {
	// Not StdoutPipe: a child of the command could hold that open, past the WaitDelay.
	stdout, w := io.Pipe()
	cmd.Stdout = w
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() {
		exited <- cmd.Wait()
		_ = w.Close()
	}()
	readErr := read(stdout)
	if readErr != nil {
		_ = cmd.Cancel()
	}
	_, _ = io.Copy(io.Discard, stdout)
	err := <-exited
	if readErr != nil || errors.Is(err, exec.ErrWaitDelay) {
		return readErr
	}
	return err
}

func isExit(err error) bool {
	_, ok := errors.AsType[*exec.ExitError](err)
	return ok
}
