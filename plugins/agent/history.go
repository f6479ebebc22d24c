package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A useRecord is where an agent notes what its sessions used. The zero value is that of an agent whose record is unknown.
type useRecord struct {
	read func(ctx context.Context, home Home, h *History)
	// tellsCalls is set if it says whose tools were called, which counts where those do not pass the gateway.
	tellsCalls bool
	// skillsOnly is set if it does not say whose commands and subagents were used.
	skillsOnly bool
}

// Tally is how often something was used, and when last.
type Tally struct {
	Count int
	Last  time.Time
}

// Plus returns the tally of both.
func (t Tally) Plus(other Tally) Tally {
	if other.Last.After(t.Last) {
		t.Last = other.Last
	}
	t.Count += other.Count
	return t
}

// History is what an agent has noted of the use of plugins, by their names in the agent.
type History struct {
	// Prompts are the uses of skills, commands and subagents.
	Prompts map[string]Tally
	// Calls are of tools, or are a count that includes those. The gateway's log may hold them too.
	Calls map[string]Tally
	// TellsCalls is set if Calls holds every call.
	TellsCalls bool
	// SkillsOnly is set if Prompts lacks commands and subagents.
	SkillsOnly bool

	gap   error
	gapAt time.Time       // when what could not be read was last written
	seen  map[string]bool // the ids of the uses so far
}

// History reads the agent's record, and keeps only the names and the times in it.
func (s Status) History(ctx context.Context) *History {
	record := s.Agent.profile().uses
	h := &History{Prompts: map[string]Tally{}, Calls: map[string]Tally{}, TellsCalls: record.tellsCalls, SkillsOnly: record.skillsOnly, seen: map[string]bool{}}
	if record.read == nil {
		h.miss(fmt.Errorf("plugrack cannot read %s's record of use", s.Agent.Title()), time.Now())
		return h
	}
	record.read(ctx, s.Home, h)
	return h
}

// Gap says why the record may lack uses after a time, if it may.
func (h *History) Gap(since time.Time) error {
	if h.gapAt.Before(since) {
		return nil
	}
	return h.gap
}

func (h *History) miss(err error, written time.Time) {
	if h.gap == nil || written.After(h.gapAt) {
		h.gap = err
		h.gapAt = written
	}
}

// add counts a use, unless it has its id already: a forked session starts with a copy of its parent's lines.
func (h *History) add(to map[string]Tally, plugin, id string, at time.Time) {
	if plugin == "" || id != "" && h.seen[plugin+" "+id] {
		return
	}
	h.seen[plugin+" "+id] = true
	plugin = strings.Clone(plugin) // or it would hold on to its whole line
	to[plugin] = to[plugin].Plus(Tally{1, at})
}

// pluginOf returns the plugin in a name such as plugin:skill, or "".
func pluginOf(name string) string {
	if plugin, _, found := strings.Cut(name, ":"); found {
		return plugin
	}
	return ""
}

// maxLine bounds the memory that a session file takes. A longer line holds an image or a tool's output, and is passed over.
const maxLine = 4 << 20

// sessionFiles are an agent's transcripts, each with a JSON value of type T on every line.
type sessionFiles[T any] struct {
	dirs    []string // in its home; one may also be a file
	pattern string   // of their names
	opening string   // stands in the first line of each
	marks   []string // a line with none of these tells of no use, and is not parsed
	note    func(line T, h *History)
}

func (f sessionFiles[T]) read(ctx context.Context, home Home, h *History) {
	lines := bufio.NewReaderSize(nil, maxLine)
	found := false
	for _, dir := range f.dirs {
		root, err := filepath.EvalSymlinks(filepath.Join(home.Dir, dir))
		if err == nil {
			err = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
				if err != nil {
					h.miss(err, time.Now())
				} else if matches, _ := filepath.Match(f.pattern, d.Name()); matches && !d.IsDir() {
					found = true
					f.visit(path, lines, h)
				}
				return ctx.Err()
			})
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			h.miss(err, time.Now())
		}
	}
	if !found && h.gap == nil {
		h.miss(fmt.Errorf("%s has recorded no session in %s", home.Agent.Title(), filepath.Join(home.Dir, f.dirs[0])), time.Now())
	}
}

func (f sessionFiles[T]) visit(path string, lines *bufio.Reader, h *History) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		h.miss(cmp.Or(err, fmt.Errorf("%s is not a file", path)), time.Now())
		return
	}
	if err := f.scan(path, lines, h); err != nil {
		h.miss(err, info.ModTime())
	}
}

func (f sessionFiles[T]) scan(path string, lines *bufio.Reader, h *History) (damage error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines.Reset(file)
	for number := 1; ; number++ {
		line, err := lines.ReadSlice('\n')
		ended := errors.Is(err, io.EOF)
		if number == 1 && !bytes.Contains(line, []byte(f.opening)) && (!ended || len(line) > len(f.opening)) {
			return fmt.Errorf("%s is in a form that plugrack does not know", path)
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			line = nil
			_, err = lines.ReadSlice('\n')
		}
		// A session that runs may have written half of its last line.
		if !f.take(line, h) && !ended {
			damage = fmt.Errorf("%s is damaged at line %d", path, number)
		}
		if errors.Is(err, io.EOF) {
			return damage
		}
		if err != nil {
			return err
		}
	}
}

// take reports false for a line that may tell of a use, and is no JSON.
func (f sessionFiles[T]) take(line []byte, h *History) bool {
	if !slices.ContainsFunc(f.marks, func(mark string) bool { return bytes.Contains(line, []byte(mark)) }) {
		return true
	}
	var value T
	err := json.Unmarshal(line, &value)
	if _, broken := errors.AsType[*json.SyntaxError](err); broken {
		return false
	}
	f.note(value, h) // other kinds of line use the same keys for other types
	return true
}
