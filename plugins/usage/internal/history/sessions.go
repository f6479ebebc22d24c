package history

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
	"time"

	"github.com/plugrack/plugrack/plugins/agent"
)

// maxLine bounds the memory that a session file takes. A longer line holds an image or a tool's output, and is passed over.
const maxLine = 4 << 20

// sessionFiles are an agent's transcripts, each with a JSON value of type T on every line.
type sessionFiles[T any] struct {
	dirs    []string // in its home; one may also be a file
	pattern string   // of their names
	opening string   // stands in the first line of each
	marks   []string // a line with none of these tells of no use, and is not parsed
	oneKind bool     // of line, so a value of another type than T has is damage
	note    func(line T, h *History)
}

func (f sessionFiles[T]) read(ctx context.Context, home agent.Home, h *History) {
	lines := bufio.NewReaderSize(nil, maxLine)
	found := false
	for _, dir := range f.dirs {
		root, err := filepath.EvalSymlinks(home.Path(dir))
		if err == nil {
			err = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
				if err != nil {
					h.noteGap(err, time.Now())
				} else if matches, _ := filepath.Match(f.pattern, d.Name()); matches && !d.IsDir() {
					found = true
					f.visit(path, lines, h)
				}
				return ctx.Err()
			})
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			h.noteGap(err, time.Now())
		}
	}
	if !found && h.gap == nil {
		h.noteGap(fmt.Errorf("%s has recorded no session in %s", home.Agent.Title(), home.Path(f.dirs[0])), time.Now())
	}
}

func (f sessionFiles[T]) visit(path string, lines *bufio.Reader, h *History) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		h.noteGap(cmp.Or(err, fmt.Errorf("%s is not a file", path)), time.Now())
		return
	}
	if err := f.scan(path, lines, h); err != nil {
		h.noteGap(err, info.ModTime())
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
		if !f.parseLine(line, ended, h) {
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

// parseLine reports false for a line that may tell of a use, and cannot be read.
func (f sessionFiles[T]) parseLine(line []byte, last bool, h *History) bool {
	if !slices.ContainsFunc(f.marks, func(mark string) bool { return bytes.Contains(line, []byte(mark)) }) {
		return true
	}
	var value T
	err := json.Unmarshal(line, &value)
	if broken, is := errors.AsType[*json.SyntaxError](err); is {
		return last && broken.Offset >= int64(len(line)) // a session that runs may have written half of it
	}
	// Other kinds of line use the same keys for other types. Any other error, as for a time, ends the decoding.
	if _, otherType := errors.AsType[*json.UnmarshalTypeError](err); err != nil && (!otherType || f.oneKind) {
		return false
	}
	f.note(value, h)
	return true
}
