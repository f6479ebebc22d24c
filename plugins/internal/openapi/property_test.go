package openapi

import (
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

// Whatever is put in any place of a real document, what comes out has the common form.
func TestDamagedDocumentsGiveOnlyValidTools(t *testing.T) {
	original := readSpec(t, "petstorev3.json")
	keys := strings.Fields(`type items properties required enum default $ref allOf oneOf anyOf nullable pattern minimum maxLength
		exclusiveMinimum additionalProperties prefixItems parameters schema content name in style servers get requestBody encoding`)
	values := []string{`null`, `true`, `-1.5`, `""`, `"array"`, `"("`, `"path"`, `"#"`, `"#/components/schemas/Pet"`, `[]`, `[null]`, `["a","a"]`,
		`[[{}]]`, `{}`, `{"type":"array"}`, `{"$ref":"#/paths"}`, `{"$ref":7}`, `[{"type":["array","null"]},{"$ref":"#/components/schemas/Pet"}]`, `{"a b":{"a":[]}}`}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		var document map[string]any
		if err := json.Unmarshal(original, &document); err != nil {
			t.Fatal(err)
		}
		objects := allObjects(nil, document)
		for range 120 {
			objects[random.IntN(len(objects))][keys[random.IntN(len(keys))]] = json.RawMessage(values[random.IntN(len(values))])
		}
		data, _ := json.Marshal(document)
		api, err := convertFile("damaged.json", data, "")
		if err == nil {
			err = checkTools(api)
		}
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func allObjects(found []map[string]any, value any) []map[string]any {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			found = allObjects(found, element)
		}
	case map[string]any:
		found = append(found, value)
		for _, key := range sortedKeys(value) {
			if key != "responses" {
				found = allObjects(found, value[key])
			}
		}
	}
	return found
}

// Whatever a model passes, a value arrives whole in its own place, or the call is refused.
func TestValuesStayInTheirPlace(t *testing.T) {
	op := convert(t, `paths: {'/a/{p}/z': {get: {parameters: [{name: p, in: path}, {name: q, in: query}]}}}`).Operations[0]
	base := &url.URL{Scheme: "https", Host: "acme.test", Path: "/v1"}
	pieces := []string{"/", "..", ".", "?", "#", "&", "=", "%", "%2F", " ", "+", "@", `\`, "\n", "{q}", "é", "a"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var value string
		for range random.IntN(4) {
			value += pieces[random.IntN(len(pieces))]
		}
		req, err := op.newRequest(t.Context(), base, map[string]any{"p": value, "q": value})
		if refused := value == "" || value == "." || value == ".."; refused || err != nil {
			if refused != (err != nil) {
				t.Fatalf("%q: %v", value, err)
			}
			continue
		}
		segments := strings.Split(req.URL.EscapedPath(), "/")
		inPath, _ := url.PathUnescape(segments[3])
		if query := req.URL.Query(); req.URL.Host != base.Host || len(segments) != 5 || inPath != value || len(query) != 1 || query.Get("q") != value {
			t.Fatalf("%q became %s", value, req.URL)
		}
	}
}

func FuzzConvert(f *testing.F) {
	f.Add(documentHead + `paths: {'/{a}': {parameters: [{name: a, in: path}], post: {` + jsonBody(`{oneOf: [{$ref: '#/components/schemas/Tree'}]}`) + `}}}` + components)
	f.Fuzz(func(t *testing.T, document string) {
		if api, err := convertFile("fuzz.yaml", []byte(document), ""); err == nil {
			if err := checkTools(api); err != nil {
				t.Fatal(err)
			}
		}
	})
}
