package marketplace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// entryReader reads the entries of one catalog file.
type entryReader struct {
	repo       fs.FS
	kind       Kind
	file       string
	pluginRoot string
	alone      bool // the file is all that there is
}

// read never fails: a bad entry stays listed, with the reason.
func (r entryReader) read(v textfile.Value, number int) Entry {
	fields := v.Fields()
	shown := fields["interface"].Fields("shortDescription", "category")
	e := Entry{
		Name:        strings.TrimSpace(fields["name"].Text()),
		Description: cmp.Or(fields["description"].Text(), shown["shortDescription"].Text()),
		Version:     fields["version"].Text(),
		Category:    cmp.Or(fields["category"].Text(), shown["category"].Text()),
		Tags:        textfile.DistinctTexts(fields["tags"], fields["keywords"]),
		Catalog:     r.kind,
	}
	var err error
	e.Location, err = r.locate(fields["source"])
	switch {
	case v.Kind() != textfile.Object:
		err = fmt.Errorf("the entry is %s; make it an object", v.Kind())
	case e.Name == "":
		err = errors.New(`the entry has no "name"; add one`)
	case fields["policy"].Field("installation").Keyword() == "not_available":
		err = errors.New("the marketplace marks it as not available")
		e.Withheld = true
	}
	e.Name = cmp.Or(e.Name, fmt.Sprintf("(entry %d of %s)", number, r.kind))
	if err != nil {
		e.Unavailable = fmt.Sprintf("%v (%s:%d)", err, r.file, v.Line)
		return e
	}
	e.Manifest = manifestFields(fields, e.Location == Location{})
	return e
}

// manifestFields leaves out what only concerns the catalog. Keys are sorted and spaces
// dropped, so that a catalog that was merely laid out anew makes no new version.
func manifestFields(fields map[string]textfile.Value, wholeRepository bool) json.RawMessage {
	kept := make(map[string]json.RawMessage, len(fields))
	for key, v := range fields {
		if key != "name" && key != "source" && key != "policy" && key != "category" {
			kept[key] = v.Raw
		}
	}
	if _, listsSkills := kept["skills"]; listsSkills && wholeRepository {
		kept["source"] = json.RawMessage(`"./"`)
	}
	if len(kept) == 0 {
		return nil
	}
	raw, _ := json.Marshal(kept) // each value is valid JSON
	return raw
}
