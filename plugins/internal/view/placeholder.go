package view

import (
	"strings"

	"github.com/plugrack/plugrack/plugins/manifest"
)

const settingPrefix = "user_config."

// substitute replaces each ${name} or ${name:-default} that value knows.
// value also gets the text since the last replacement, to follow its quoting.
func substitute(text string, value func(before, name string) (string, bool)) string {
	var out strings.Builder
	done := 0
	for at := 0; ; {
		length := strings.IndexByte(text[at:], '}')
		if length < 0 {
			return out.String() + text[done:]
		}
		end := at + length + 1
		if i := strings.LastIndex(text[at:end], "${"); i >= 0 {
			before := text[done : at+i]
			name, _, _ := strings.Cut(text[at+i+2:end-1], ":-")
			if replacement, ok := value(before, name); ok {
				out.WriteString(before + replacement)
				done = end
			}
		}
		at = end
	}
}

// folder returns the root or the data folder, if name is any vendor's word for one.
func (b *builder) folder(name string) (string, bool) {
	if name == "extensionPath" && b.Dialect.Convert != nil { // Gemini's word
		return b.root, true
	}
	placeholder := "${" + name + "}"
	value := manifest.ExpandPaths(placeholder, b.root, b.Data)
	return value, value != placeholder
}

// expand fills in the placeholders that the agent would leave in a text. escape may be nil.
func (b *builder) expand(text string, escape func(string) string) string {
	return substitute(text, func(_, name string) (string, bool) {
		value, ok := b.textValue(name)
		if ok && escape != nil {
			value = escape(value)
		}
		return value, ok
	})
}

func (b *builder) textValue(name string) (string, bool) {
	key, isSetting := strings.CutPrefix(name, settingPrefix)
	switch {
	case !b.Dialect.LiteralText && (isSetting || b.Dialect.sets(name)):
		return "", false
	case !isSetting:
		return b.folder(name)
	}
	value, ok := b.Settings[key]
	if !ok {
		b.note("only servers and hooks get the setting %s, which is sensitive or not declared", key)
	}
	return value, ok
}
