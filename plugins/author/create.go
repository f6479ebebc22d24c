package author

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// The template has Claude Code's layout, the one that every agent reads. Its catalog lets each install the folder natively.
//
//go:embed all:template
var template embed.FS

// Created is a plugin that was just written.
type Created struct {
	Name  string   `json:"name"`
	Path  string   `json:"path"`
	Files []string `json:"files"`
}

// Create writes a small plugin into a new folder under parent. It never writes into one that exists.
func (*Service) Create(parent, name string) (Created, error) {
	switch usable := manifest.MakeName(name); {
	case usable != name:
		return Created{}, fault.Invalid.Errorf("not every agent takes the name %.80q; use lowercase letters, digits and hyphens, as in %q", name, usable)
	case isReserved(name):
		return Created{}, fault.Invalid.Errorf("Claude Code reserves the name %q for Anthropic's own plugins; choose another", name)
	}
	dir, err := filepath.Abs(filepath.Join(parent, name))
	if err != nil {
		return Created{}, err
	}
	err = os.Mkdir(dir, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return Created{}, fault.NameTaken.Errorf("%s exists already; choose another name, or move it away", dir)
	}
	if err != nil {
		return Created{}, err
	}
	created := Created{Name: name, Path: dir}
	if err := created.write(); err != nil {
		return Created{}, errors.Join(err, os.RemoveAll(dir))
	}
	return created, nil
}

func (c *Created) write() error {
	return fs.WalkDir(template, "template", func(source string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		file := strings.ReplaceAll(strings.TrimPrefix(source, "template"), "NAME", c.Name)
		if entry.IsDir() {
			return os.MkdirAll(c.Path+file, 0o777)
		}
		data, err := template.ReadFile(source)
		if err != nil {
			return err
		}
		c.Files = append(c.Files, file[1:])
		return os.WriteFile(c.Path+file, []byte(strings.ReplaceAll(string(data), "NAME", c.Name)), 0o666)
	})
}
