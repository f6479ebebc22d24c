package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// mergeSettings returns saved, changed no more than it must be to say what written says.
// Of the keys that written lacks, it drops only plugrack's own.
func mergeSettings(saved, written []byte, tidy func(*hujson.Object)) ([]byte, error) {
	doc, err := parseJSONC(saved)
	newer, newerErr := parseJSONC(written)
	if err := errors.Join(err, newerErr); err != nil {
		return nil, err
	}
	into, from := asObject(&doc), asObject(&newer)
	if into == nil || from == nil {
		return nil, errors.New("it holds no JSON object")
	}
	before := doc.Pack()
	for _, key := range []string{marketplacesKey, pluginsKey} {
		kept := asObject(member(from, key))
		dropMembers(asObject(member(into, key)), func(name string) bool { return isOurs(name) && member(kept, name) == nil })
	}
	mergeObject(into, from)
	tidy(into)
	after := doc.Pack()
	switch {
	case bytes.Equal(after, before):
		return saved, nil
	case bytes.HasPrefix(saved, []byte(byteOrderMark)):
		return append([]byte(byteOrderMark), after...), nil
	}
	return after, nil
}

// restoreComments returns what written says. Unless that has comments of its own, it is in the text of saved.
func restoreComments(saved, written []byte) ([]byte, error) {
	newer, err := parseJSONC(written)
	if err != nil || !newer.IsStandard() {
		return written, err
	}
	return mergeSettings(saved, written, func(merged *hujson.Object) { dropOthers(merged, asObject(&newer)) })
}

// dropOthers removes from an object, at any depth, the keys that model lacks.
func dropOthers(object, model *hujson.Object) {
	dropMembers(object, func(name string) bool { return member(model, name) == nil })
	for _, m := range object.Members {
		if inner := asObject(&m.Value); inner != nil {
			dropOthers(inner, asObject(member(model, stringOf(m.Name))))
		}
	}
}

const byteOrderMark = "\ufeff"

func isOurs(key string) bool { return key == marketplaceName || strings.HasSuffix(key, pluginID("")) }

func mergeObject(into, from *hujson.Object) {
	for _, m := range slices.Backward(from.Members) {
		switch old := member(into, stringOf(m.Name)); {
		case old == nil:
			prepend(into, m, from.AfterExtra)
		case asObject(old) != nil && asObject(&m.Value) != nil:
			mergeObject(asObject(old), asObject(&m.Value))
		case !sameValue(*old, m.Value):
			old.Value = m.Value.Value
		}
	}
}

// prepend adds m at the front, where no comma or comment of the user's has to move for it.
// So dropMembers later gives the very bytes back.
func prepend(into *hujson.Object, m hujson.ObjectMember, closing hujson.Extra) {
	m.Value.AfterExtra = nil // anything else would stand for a trailing comma
	if len(into.Members) == 0 && len(into.AfterExtra) == 0 {
		into.AfterExtra = closing
	}
	into.Members = slices.Insert(into.Members, 0, m)
}

// dropMembers removes members from an object, which may be nil, and keeps the comments around them.
func dropMembers(object *hujson.Object, unwanted func(name string) bool) {
	if object == nil {
		return
	}
	for i := len(object.Members) - 1; i >= 0; i-- {
		m := object.Members[i]
		if !unwanted(stringOf(m.Name)) {
			continue
		}
		object.Members = slices.Delete(object.Members, i, i+1)
		next := &object.AfterExtra
		if i < len(object.Members) {
			next = &object.Members[i].Name.BeforeExtra
		}
		if hasComment(m.Name.BeforeExtra) {
			*next = slices.Concat(m.Name.BeforeExtra, *next)
		}
		if len(object.Members) == 0 && !hasComment(object.AfterExtra) {
			object.AfterExtra = nil
		}
	}
}

func hasComment(extra hujson.Extra) bool { return len(bytes.TrimSpace(extra)) > 0 }

func isBare(object *hujson.Object) bool {
	return object != nil && len(object.Members) == 0 && !hasComment(object.AfterExtra)
}

func asObject(v *hujson.Value) *hujson.Object {
	if v == nil {
		return nil
	}
	object, _ := v.Value.(*hujson.Object)
	return object
}

// member returns the value of a key, or nil. Of a repeated key the last counts, as it does for the agents.
func member(object *hujson.Object, name string) *hujson.Value {
	if object == nil {
		return nil
	}
	for i, m := range slices.Backward(object.Members) {
		if stringOf(m.Name) == name {
			return &object.Members[i].Value
		}
	}
	return nil
}

func stringOf(v hujson.Value) string {
	literal, _ := v.Value.(hujson.Literal)
	return literal.String()
}

// sameValue compares meanings: the CLIs respell numbers and escapes.
func sameValue(a, b hujson.Value) bool { return reflect.DeepEqual(meaning(a), meaning(b)) }

func meaning(v hujson.Value) (decoded any) {
	v = v.Clone()
	v.Standardize()
	_ = json.Unmarshal(v.Pack(), &decoded) // it has been parsed once
	return decoded
}

// absentSettings lists what registering will add to the file for good: keys, and "" for the file itself.
func absentSettings(path string) []string {
	var absent []string
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		absent = append(absent, "")
	}
	if filepath.Base(path) != settingsFile {
		return absent
	}
	doc, _ := parseJSONC(data) // a file that cannot be read stops the sync, which names it
	for _, key := range []string{marketplacesKey, pluginsKey} {
		if member(asObject(&doc), key) == nil {
			absent = append(absent, key)
		}
	}
	return absent
}
