package openapi

import (
	"bytes"
	"context"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// newRequest writes the request for a call whose arguments are valid.
func (o *Operation) newRequest(ctx context.Context, base *url.URL, values map[string]any) (*http.Request, error) {
	address, err := o.address(base, values)
	if err != nil {
		return nil, err
	}
	content, mediaType, err := o.content(values)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, o.Method, address, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	if mediaType != "" {
		req.Header.Set("Content-Type", mediaType)
	}
	req.Header.Set("Accept", "application/json, */*;q=0.5")
	for _, in := range o.given(inHeader, values) {
		value := in.text(values[in.Argument], unescaped)
		if !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("%s goes in a header, and cannot hold a line break or a control character", in.Argument)
		}
		req.Header.Set(in.Name, value)
	}
	for _, in := range o.given(inCookie, values) {
		addCookies(req, in.pairs(values[in.Argument], escapeCookie)...)
	}
	return req, nil
}

// escapeCookie escapes only what a cookie cannot hold, since not every server unescapes one.
func escapeCookie(s string) string { return escapeBut(s, "!#$&'()*+/:<=>?@[]^`{|}") }

func addCookies(req *http.Request, pairs ...string) {
	if len(pairs) > 0 {
		req.Header.Set("Cookie", strings.Join(append(req.Header.Values("Cookie"), pairs...), "; "))
	}
}

// given lists the inputs at a location that have a value. Outside JSON, null can only be left out.
func (o *Operation) given(at location, values map[string]any) (inputs []input) {
	for _, in := range o.Request.Inputs {
		if in.In == at && values[in.Argument] != nil {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

func (o *Operation) address(base *url.URL, values map[string]any) (string, error) {
	filled := map[string]string{}
	for _, in := range o.given(inPath, values) {
		filled[in.Name] = in.text(values[in.Argument], escapeAll)
	}
	escapeLiteral := func(s string) string { return escapeBut(s, "/?:@!$&'()*+,;=%") }
	fill := func(name string) string { return filled[name] }
	// Some paths bring a query of their own.
	path, query, _ := strings.Cut(expand(o.Path, escapeLiteral, fill), "?")
	for _, in := range o.Request.Inputs {
		// Escaping does not help these: servers read them as another path.
		if in.In == inPath && slices.Contains([]string{"", ".", ".."}, filled[in.Name]) {
			return "", fmt.Errorf("%s goes in the path, and cannot be %q", in.Argument, filled[in.Name])
		}
	}

	pairs := slices.DeleteFunc([]string{base.RawQuery, query}, func(s string) bool { return s == "" })
	for _, in := range o.given(inQuery, values) {
		pairs = append(pairs, in.pairs(values[in.Argument], in.escapeQuery)...)
	}
	basePath := base.EscapedPath()
	if o.Request.BasePath != nil {
		basePath = *o.Request.BasePath
	}
	address := base.Scheme + "://" + base.Host + strings.TrimRight(basePath, "/") + path
	if len(pairs) > 0 {
		address += "?" + strings.Join(pairs, "&")
	}
	return address, nil
}

// bodyField is a field of a body, with its value.
type bodyField struct {
	input
	value any
}

// content writes the body. Its media type is "" if there is none.
func (o *Operation) content(values map[string]any) (content []byte, mediaType string, err error) {
	b := o.Request.Body
	if b.Encoding == encodeNothing {
		return nil, "", nil
	}
	if i := slices.IndexFunc(o.Request.Inputs, func(in input) bool { return in.In == inBody }); i >= 0 {
		whole, given := values[o.Request.Inputs[i].Argument]
		if !given {
			return nil, "", nil
		}
		return b.encodeWhole(whole)
	}

	var fields []bodyField
	var missing []string
	for _, in := range o.Request.Inputs {
		if value, given := values[in.Argument]; given && in.In == inField {
			fields = append(fields, bodyField{in, value})
		} else if in.Needed {
			missing = append(missing, in.Argument)
		}
	}
	for _, name := range o.unlisted(values) {
		fields = append(fields, bodyField{plainField(name), values[name]})
	}
	switch {
	case len(fields) == 0 && (b.Optional || o.Method == http.MethodGet):
		return nil, "", nil
	case len(missing) > 0:
		return nil, "", fmt.Errorf("invalid arguments: with %s, %s must be given too", fields[0].Argument, strings.Join(missing, ", "))
	}
	return b.encodeFields(fields)
}

func (b body) encodeWhole(value any) ([]byte, string, error) {
	object, isObject := value.(map[string]any)
	switch {
	case b.Encoding == encodeJSON:
		return []byte(jsonText(value)), b.MediaType, nil
	case b.Encoding == encodeFile:
		return b.encodeFile(scalar(value))
	case !isObject:
		return []byte(scalar(value)), b.MediaType, nil
	}
	var fields []bodyField
	for _, name := range sortedKeys(object) {
		fields = append(fields, bodyField{plainField(name), object[name]})
	}
	return b.encodeFields(fields)
}

func (b body) encodeFields(fields []bodyField) ([]byte, string, error) {
	if b.Encoding == encodeJSON {
		object := make(map[string]any, len(fields))
		for _, f := range slices.Backward(fields) { // so that no unlisted argument replaces a checked one
			object[f.Name] = f.value
		}
		return []byte(jsonText(object)), b.MediaType, nil
	}
	fields = slices.DeleteFunc(fields, func(f bodyField) bool { return f.value == nil })
	if b.Encoding == encodeMultipart {
		return encodeParts(fields)
	}
	var pairs []string
	for _, f := range fields {
		pairs = append(pairs, f.pairs(f.value, f.escapeQuery)...)
	}
	return []byte(strings.Join(pairs, "&")), b.MediaType, nil
}

// encodeParts writes a multipart form.
func encodeParts(fields []bodyField) ([]byte, string, error) {
	var out bytes.Buffer
	form := multipart.NewWriter(&out)
	for _, f := range fields {
		write := (*multipart.Writer).WriteField
		if f.File {
			write = writeFilePart
		}
		for _, part := range f.parts() {
			if err := write(form, f.Name, part); err != nil {
				return nil, "", err
			}
		}
	}
	err := form.Close()
	return out.Bytes(), form.FormDataContentType(), err
}

// parts are the contents of a field's parts: one for each element of a list, unless its style joins them.
func (f bodyField) parts() []string {
	if _, isList := f.value.([]any); !isList || f.Style == styleJSON {
		return []string{scalar(f.value)}
	}
	if f.Explode || f.File {
		return f.members(f.value, unescaped)
	}
	return []string{f.text(f.value, unescaped)}
}

func unescaped(s string) string { return s }
