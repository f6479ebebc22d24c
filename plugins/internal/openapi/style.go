package openapi

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/portable"
)

// style is how a value is written in a request.
type style string

const (
	styleSimple style = "simple"
	styleLabel  style = "label"
	styleMatrix style = "matrix"
	styleForm   style = "form"
	styleSpace  style = "spaceDelimited"
	stylePipe   style = "pipeDelimited"
	styleTab    style = "tabDelimited" // Swagger 2.0 only
	styleDeep   style = "deepObject"
	styleJSON   style = "json"  // a parameter with JSON content
	stylePlain  style = "plain" // a form's field with no style: as styleForm, but an object is JSON
)

// stylesAt lists the styles that OpenAPI allows at a location, the default first.
func stylesAt(in location) []style {
	switch in {
	case inPath:
		return []style{styleSimple, styleLabel, styleMatrix}
	case inHeader:
		return []style{styleSimple}
	case inCookie:
		return []style{styleForm}
	}
	return []style{styleForm, styleSpace, stylePipe, styleDeep}
}

// Values below are decoded JSON, with numbers as json.Number so that none is rounded.

// scalar writes a value as text. No style nests, so what is nested is JSON.
func scalar(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	return jsonText(value)
}

func jsonText(value any) string {
	encoded, _ := portable.Marshal(value) // it was decoded from JSON
	return string(encoded)
}

// members lists the escaped parts of a value: itself, its elements, or an object's keys and values.
// Exploded, each key is joined to its value.
func (in input) members(value any, escape func(string) string) (members []string) {
	if in.Style == styleJSON {
		return []string{escape(jsonText(value))}
	}
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			members = append(members, escape(scalar(element)))
		}
	case map[string]any:
		for _, key := range sortedKeys(value) {
			if in.Explode {
				members = append(members, escape(key)+"="+escape(scalar(value[key])))
			} else {
				members = append(members, escape(key), escape(scalar(value[key])))
			}
		}
	default:
		members = []string{escape(scalar(value))}
	}
	return members
}

// text writes a value for a path or a header.
func (in input) text(value any, escape func(string) string) string {
	members := in.members(value, escape)
	switch {
	case in.Style == styleLabel && in.Explode:
		return "." + strings.Join(members, ".")
	case in.Style == styleLabel:
		return "." + strings.Join(members, ",")
	case in.Style == styleMatrix && value == "":
		return ";" + escape(in.Name)
	case in.Style == styleMatrix:
		return ";" + strings.Join(in.pairs(value, escape), ";")
	}
	return strings.Join(members, in.delimiter(escape))
}

// pairs writes a value as name=value, once or several times, for a query, a form or a cookie.
func (in input) pairs(value any, escape func(string) string) []string {
	name := escapeAll(in.Name)
	_, isObject := value.(map[string]any)
	switch {
	case in.Style == styleDeep:
		return deepPairs(nil, in.Name, value, escape)
	case in.Style == stylePlain && isObject:
		return []string{name + "=" + escape(jsonText(value))}
	}
	members := in.members(value, escape)
	switch {
	case len(members) == 0:
		return nil
	case !in.Explode:
		return []string{name + "=" + strings.Join(members, in.delimiter(escapeAll))}
	case !isObject || in.Style == styleJSON:
		for i, member := range members {
			members[i] = name + "=" + member
		}
	}
	return members
}

func (in input) delimiter(escape func(string) string) string {
	switch in.Style {
	case styleSpace:
		return escape(" ")
	case styleTab:
		return escape("\t")
	case stylePipe:
		return escape("|")
	}
	return ","
}

// deepPairs writes name[key]=value. OpenAPI stops at one level; the APIs that use the style go on in this way.
func deepPairs(pairs []string, name string, value any, escape func(string) string) []string {
	switch value := value.(type) {
	case []any:
		for i, element := range value {
			pairs = deepPairs(pairs, name+"["+strconv.Itoa(i)+"]", element, escape)
		}
		return pairs
	case map[string]any:
		for _, key := range sortedKeys(value) {
			pairs = deepPairs(pairs, name+"["+key+"]", value[key], escape)
		}
		return pairs
	}
	return append(pairs, escapeAll(name)+"="+escape(scalar(value)))
}

// escapeAll leaves no character that means anything in a URL or a cookie.
func escapeAll(s string) string { return escapeBut(s, "") }

// escapeQuery is how a query's or a form's values are escaped.
// Even with allowReserved, a value cannot start another parameter or end the query.
func (in input) escapeQuery(s string) string {
	if in.Reserved {
		return escapeBut(s, ":/?@!$'()*,;=[]")
	}
	return escapeAll(s)
}

func escapeBut(s, kept string) string {
	var out strings.Builder
	for _, b := range []byte(s) {
		if portable.IsAlphanumeric(rune(b)) || strings.IndexByte("-._~", b) >= 0 || strings.IndexByte(kept, b) >= 0 {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}

func sortedKeys(object map[string]any) []string { return slices.Sorted(maps.Keys(object)) }
