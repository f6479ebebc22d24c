package conffile

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
)

// AddItem puts a text at the end of the list at path, and makes that list if need be. It is for JSON alone.
func AddItem(item string, path ...string) Edit { return Edit{path: path, value: item, kind: addItem} }

// DropItem takes a text out of the list at path. It is for JSON alone.
func DropItem(item string, path ...string) Edit { return Edit{path: path, value: item, kind: dropItem} }

func asArray(v *hujson.Value) *hujson.Array {
	if v == nil {
		return nil
	}
	array, _ := v.Value.(*hujson.Array)
	return array
}

func (l jsonLayout) editList(object *hujson.Object, key string, edit Edit) {
	item, _ := edit.value.(string)
	list := asArray(member(object, key))
	switch {
	case edit.kind == addItem && list == nil:
		l.put(object, key, &hujson.Array{Elements: []hujson.Value{{Value: hujson.String(item)}}}, len(edit.path)-1)
	case edit.kind == addItem:
		appendItem(list, item)
	case list != nil:
		removeItem(list, item)
	}
}

// appendItem spaces the new item like the one before it.
func appendItem(list *hujson.Array, item string) {
	added := hujson.Value{Value: hujson.String(item)}
	if n := len(list.Elements); n > 0 {
		last := list.Elements[n-1]
		added.BeforeExtra = bytes.Clone(last.BeforeExtra[len(bytes.TrimRight(last.BeforeExtra, " \t\r\n")):])
	}
	setItems(list, append(list.Elements, added))
}

// setItems keeps a trailing comma or the lack of one, which the parser tells by the last item's AfterExtra.
func setItems(list *hujson.Array, items []hujson.Value) {
	if len(items) > 0 && len(list.Elements) > 0 {
		items[len(items)-1].AfterExtra = list.Elements[len(list.Elements)-1].AfterExtra
	}
	list.Elements = items
}

func removeItem(list *hujson.Array, item string) {
	setItems(list, slices.DeleteFunc(slices.Clone(list.Elements), func(v hujson.Value) bool { return isText(v, item) }))
}

// objectWith is how a path leads through a list: to its first object that has this text as a value, or nil.
func objectWith(list *hujson.Array, text string) *hujson.Object {
	for i := range list.Elements {
		object := asObject(&list.Elements[i])
		if object != nil && slices.ContainsFunc(object.Members, func(m hujson.ObjectMember) bool { return isText(m.Value, text) }) {
			return object
		}
	}
	return nil
}

func isText(v hujson.Value, text string) bool {
	literal, _ := v.Value.(hujson.Literal)
	return literal.Kind() == '"' && literal.String() == text
}
