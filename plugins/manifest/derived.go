package manifest

import (
	"io/fs"
	"testing/fstest"
)

// Derived holds files that are costly to make from a package, such as a converted document.
// Keep them with the package, and give them to the next Load in Options.Derived.
type Derived struct {
	Made map[string][]byte // by this Load
	Kept fs.FS             // by an earlier one; may be nil
}

// Open makes Derived an fs.FS.
func (d Derived) Open(name string) (fs.File, error) {
	if data, made := d.Made[name]; made {
		return fstest.MapFS{name: {Data: data}}.Open(name)
	}
	if d.Kept == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return d.Kept.Open(name)
}
