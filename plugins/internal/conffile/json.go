package conffile

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// jsonSyntax is JSON that may have comments and trailing commas.
type jsonSyntax struct{}

func (jsonSyntax) decode(name string, text []byte, v any) error {
	doc, err := parseJSON(bytes.Clone(text)) // Standardize blanks the comments in place
	if err != nil {
		return &textfile.Error{File: name, Cause: err.Error(), Hint: "mend it", Err: err}
	}
	doc.Standardize()
	return textfile.UnmarshalJSON(name, doc.Pack(), v)
}

func (jsonSyntax) apply(text []byte, edits []Edit) ([]byte, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	root := asObject(&doc)
	if root == nil {
		return nil, errors.New("it holds no JSON object; mend it")
	}
	layout := jsonLayout{newline: lineEnd(text), indent: "  "}
	if len(root.Members) > 0 {
		before := root.Members[0].Name.BeforeExtra
		layout.indent = string(before[len(bytes.TrimRight(before, " \t")):])
	}
	for _, edit := range edits {
		if err := layout.apply(root, edit); err != nil {
			return nil, err
		}
	}
	return doc.Pack(), nil
}

// parseJSON takes a text with no value in it for an empty object.
func parseJSON(text []byte) (hujson.Value, error) {
	// The parser wants a line's end after a last comment.
	if len(text) > 0 && text[len(text)-1] != '\n' {
		if doc, err := hujson.Parse(text); err == nil {
			return doc, nil
		}
		text = slices.Concat(text, []byte("\n"))
	}
	if hujson.Extra(text).IsValid() {
		text = slices.Concat(text, []byte("{}\n"))
	}
	return hujson.Parse(text)
}

type jsonLayout struct{ newline, indent string }

func (l jsonLayout) apply(object *hujson.Object, edit Edit) error {
	last := len(edit.path) - 1
	for depth := 0; depth < last; depth++ {
		key := edit.path[depth]
		if list := asArray(member(object, key)); list != nil && depth+1 < last {
			depth++
			object = objectWith(list, edit.path[depth])
			if object == nil {
				return nil
			}
			continue
		}
		if asObject(member(object, key)) == nil {
			if edit.kind != set && edit.kind != addItem {
				return nil
			}
			l.put(object, key, &hujson.Object{}, depth)
		}
		object = asObject(member(object, key))
	}
	key := edit.path[last]
	switch {
	case edit.kind == set:
		text, err := textfile.EncodeJSON(edit.value, "")
		if err != nil {
			return err
		}
		l.put(object, key, hujson.Literal(bytes.TrimSpace(text)), last)
	case edit.kind == addItem || edit.kind == dropItem:
		l.editList(object, key, edit)
	case edit.kind == remove || isEmpty(asObject(member(object, key))):
		dropMember(object, key)
	}
	return nil
}

// put adds a new key at the front, where no comma or comment of the user's has to move for it.
func (l jsonLayout) put(object *hujson.Object, key string, value hujson.ValueTrimmed, depth int) {
	if old := member(object, key); old != nil {
		old.Value = value
		return
	}
	if len(object.Members) == 0 && len(object.AfterExtra) == 0 {
		object.AfterExtra = l.margin(depth)
	}
	object.Members = slices.Insert(object.Members, 0, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: l.margin(depth + 1), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	})
}

func (l jsonLayout) margin(depth int) hujson.Extra {
	return hujson.Extra(l.newline + strings.Repeat(l.indent, depth))
}

// dropMember keeps the comments around the member.
func dropMember(object *hujson.Object, key string) {
	for i := len(object.Members) - 1; i >= 0; i-- {
		m := object.Members[i]
		if !hasName(m, key) {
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
		if isEmpty(object) {
			object.AfterExtra = nil
		}
	}
}

func hasComment(extra hujson.Extra) bool { return len(bytes.TrimSpace(extra)) > 0 }

func isEmpty(object *hujson.Object) bool {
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
func member(object *hujson.Object, key string) *hujson.Value {
	for i := len(object.Members) - 1; i >= 0; i-- {
		if hasName(object.Members[i], key) {
			return &object.Members[i].Value
		}
	}
	return nil
}

func hasName(m hujson.ObjectMember, key string) bool {
	literal, _ := m.Name.Value.(hujson.Literal)
	if bytes.IndexByte(literal, '\\') >= 0 {
		return literal.String() == key
	}
	return string(literal[1:len(literal)-1]) == key // decoding each name would dominate a large edit
}
