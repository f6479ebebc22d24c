package openapi

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/diagnostic"
	"github.com/plugrack/plugrack/plugins/internal/portable/portabletest"
)

const documentHead = "openapi: 3.0.3\ninfo: {title: Acme, version: '1'}\n"

// toolBudget is about the size past which a tool's schema is cut.
const toolBudget = 64 << 10

// converted is an API with its whole operations.
type converted struct {
	*API
	Operations []*Operation
}

func convertSnapshot(s *Snapshot) (*converted, error) {
	api, operations, err := s.convert()
	return &converted{API: api, Operations: operations}, err
}

func convertFile(name string, data []byte, address string) (*converted, error) {
	return convertSnapshot(&Snapshot{Document: data, Origin: Origin{DocumentFile: name, DocumentURL: address}})
}

// convert converts a document, given without its head, and checks the form of its tools.
func convert(t *testing.T, document string) *converted {
	t.Helper()
	api, err := convertFile("acme.yaml", []byte(documentHead+document), "https://acme.test/docs/acme.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if err := checkTools(api); err != nil {
		t.Error(err)
	}
	return api
}

// wantDiagnostic checks that there is a problem that says so, or with "" that there is none.
func wantDiagnostic(t *testing.T, problems []diagnostic.Diagnostic, says string) {
	t.Helper()
	found := slices.ContainsFunc(problems, func(p diagnostic.Diagnostic) bool { return strings.Contains(p.Message, says) })
	if found != (says != "") {
		t.Errorf("problems are %v, want %q", problems, says)
	}
}

func names(api *converted) (list []string) {
	for _, op := range api.Operations {
		list = append(list, op.Name)
	}
	return list
}

const components = `
components:
  schemas:
    Id: {type: integer, minimum: 1, description: An id}
    a/b c: {type: boolean}
    Named: {type: object, required: [name], properties: {name: {type: string}}}
    Tree: {type: object, description: A tree, properties: {kids: {type: array, items: {$ref: '#/components/schemas/Tree'}}}}
    Ring: {allOf: [{$ref: '#/components/schemas/Ring'}, {type: string}]}
`

func TestSchemas(t *testing.T) {
	for _, c := range []struct{ name, schema, want, problem string }{
		{"what is kept",
			`{type: array, description: Days, minItems: 1, maxItems: 7, uniqueItems: true, default: [mon], x-own: 1, items: {type: string, enum: [mon, tue], maxLength: 3, pattern: '^\w+$', format: day, example: mon}}`,
			`{type: array, description: Days, minItems: 1, maxItems: 7, uniqueItems: true, default: [mon], items: {type: string, enum: [mon, tue], maxLength: 3, pattern: '^\w+$', format: day, examples: [mon]}}`, ""},
		{"falsy values", `{type: number, minimum: 0, default: 0, const: 0}`, `{type: number, minimum: 0, default: 0, const: 0}`, ""},
		{"3.0 nullable", `{type: string, nullable: true, enum: [a]}`, `{type: [string, "null"], enum: [a, null]}`, ""},
		{"3.0 exclusive bounds", `{type: number, exclusiveMinimum: true, minimum: 0, maximum: 9, exclusiveMaximum: false}`, `{type: number, exclusiveMinimum: 0, maximum: 9}`, ""},
		{"3.1 types and bounds", `{type: [number, "null"], exclusiveMaximum: 5}`, `{type: [number, "null"], exclusiveMaximum: 5}`, ""},
		{"3.1 tuple", `{type: array, prefixItems: [{type: number}]}`, `{type: array, prefixItems: [{type: number}], items: {}}`, ""},
		{"a date stays text", `{default: 2024-05-01}`, `{default: "2024-05-01"}`, ""},
		{"values are read by their type", `{type: string, enum: [1, 1.0, true, 01], default: 1}`, `{type: string, enum: ["1", "1.0", "true", "01"], default: "1"}`, ""},
		{"quoted numbers", `{type: integer, enum: ["1"], maximum: "5"}`, `{type: integer, enum: [1], maximum: 5}`, ""},
		{"$ref with siblings", `{$ref: '#/components/schemas/Id', description: Mine}`, `{type: integer, minimum: 1, description: Mine}`, ""},
		{"escaped $ref", `{$ref: '#/components/schemas/a~1b%20c'}`, `{type: boolean}`, ""},
		{"nullable allOf", `{nullable: true, allOf: [{$ref: '#/components/schemas/Id'}, {type: number, minimum: 5}]}`, `{type: [integer, "null"], minimum: 5, description: An id}`, ""},
		{"allOf", `{allOf: [{$ref: '#/components/schemas/Named'}, {required: [age, name], properties: {age: {type: integer}, name: {maxLength: 9}}}]}`,
			`{type: object, required: [age, name], properties: {name: {type: string, maxLength: 9}, age: {type: integer}}}`, ""},
		{"allOf of nested objects", `{allOf: [{properties: {p: {required: [a]}}}, {properties: {p: {required: [a]}}}]}`, `{type: object, properties: {p: {required: [a]}}}`, ""},
		{"oneOf", `{oneOf: [{type: string}, {type: number}], nullable: true}`, `{anyOf: [{type: string}, {type: number}, {type: "null"}]}`, ""},
		{"two choices", `{oneOf: [{type: string}], anyOf: [{minLength: 1}]}`, `{anyOf: [{type: string}], allOf: [{anyOf: [{minLength: 1}]}]}`, ""},
		{"a cycle", `{$ref: '#/components/schemas/Tree'}`, `{type: object, description: A tree, properties: {kids: {type: array, items: {type: object, description: A tree}}}}`, ""},
		{"a cycle of allOf", `{$ref: '#/components/schemas/Ring'}`, `{type: string}`, ""},
		{"a cycle of YAML aliases", `&self {type: object, properties: {again: *self}}`, `{type: object, properties: {again: {type: object}}}`, ""},
		{"YAML merges", `{<<: {type: string, minLength: 1}, minLength: 2}`, `{type: string, minLength: 2}`, ""},
		{"read-only properties", `{required: [id, n], properties: {id: {type: string, readOnly: true}, n: {}}}`, `{type: object, required: [n], properties: {n: {}}}`, ""},
		{"maps", `{type: object, additionalProperties: {type: string}}`, `{type: object, additionalProperties: {type: string}}`, ""},
		{"properties named as keywords", `{properties: {type: {type: string}, required: {type: boolean}}}`, `{type: object, properties: {type: {type: string}, required: {type: boolean}}}`, ""},

		{"required: true on a property", `{properties: {a: {type: string, required: true}, b: {required: false}}}`, `{type: object, required: [a], properties: {a: {type: string}, b: {}}}`, "`required: true`"},
		{"required among the properties", `{properties: {a: {}, required: [a]}}`, `{type: object, required: [a], properties: {a: {}}}`, "among the properties"},
		{"a dangling $ref", `{$ref: '#/components/schemas/Gone', description: Kept}`, `{description: Kept}`, `"#/components/schemas/Gone" points at nothing; any value is taken in its place (in op)`},
		{"Swagger's $ref", `{$ref: '#/definitions/Named'}`, `{type: object, required: [name], properties: {name: {type: string}}}`, "#/components/schemas/Named is used"},
		{"an array with no items", `{type: array}`, `{type: array, items: {}}`, "no `items`"},
		{"an array's enum", `{type: array, enum: [a], items: {type: string}}`, `{type: array, items: {type: string, enum: [a]}}`, "moved to them"},
		{"a bad type name", `{type: int}`, `{type: integer}`, `"int" is not a type; it is read as integer`},
		{"an unknown type name", `{type: Widget}`, `{}`, `"Widget" is not a type`},
		{"a type for a schema", `string`, `{type: string}`, "only the name of a type"},
		{"a pattern that does not compile", `{type: string, pattern: '[a-'}`, `{type: string}`, "does not compile"},
		{"a pattern that looks ahead", `{type: string, pattern: '^(?=.*\d)'}`, `{type: string}`, "does not compile"},
		{"a bad bound", `{maxLength: -1, minimum: .inf, multipleOf: 0}`, `{}`, "`maxLength` cannot be"},
		{"an empty enum", `{enum: []}`, `{}`, "lists no values"},
	} {
		t.Run(c.name, func(t *testing.T) {
			api := convert(t, "paths: {/: {get: {operationId: op, parameters: [{name: v, in: query, schema: "+c.schema+"}]}}}"+components)
			portabletest.WantJSON(t, api.Operations[0].InputSchema, "{type: object, properties: {v: "+c.want+"}}")
			wantDiagnostic(t, api.Diagnostics, c.problem)
		})
	}
}

func jsonBody(schema string) string {
	return "requestBody: {content: {application/json: {schema: " + schema + "}}}"
}

func TestArguments(t *testing.T) {
	for _, c := range []struct{ name, paths, want, problem string }{
		{"none", `/: {get: {operationId: op}}`, `properties: {}`, ""},
		{"every location", `'/{a}': {get: {operationId: op, parameters: [{name: a, in: path}, {name: b, in: query, required: true, description: Bee}, {name: X-C, in: header}, {name: d, in: cookie}]}}`,
			`required: [a, b], properties: {a: {}, b: {description: Bee}, X-C: {}, d: {}}`, ""},
		{"path-level parameters", `/: {parameters: [{name: a, in: query, required: true}, {name: b, in: query}], get: {operationId: op, parameters: [{name: a, in: query, description: Own}]}}`,
			`properties: {a: {description: Own}, b: {}}`, ""},
		{"clashes", `'/{id}': {put: {operationId: op, parameters: [{name: id, in: path}, {name: id, in: query}], ` + jsonBody(`{properties: {id: {}, body_id: {}}}`) + `}}`,
			`required: [id], properties: {id: {}, query_id: {}, body_id_2: {}, body_id: {}}`, ""},
		{"names that models refuse", `/: {get: {operationId: op, parameters: [{name: 'filter[name]', in: query}, {name: $top, in: query}, {name: 名, in: query}]}}`,
			`properties: {filter_name: {}, top: {}, argument: {}}`, ""},
		{"a root allOf", `/: {post: {operationId: op, ` + jsonBody(`{allOf: [{$ref: '#/components/schemas/Named'}, {properties: {b: {}}}]}`) + `}}`,
			`required: [name], properties: {name: {type: string}, b: {}}`, ""},
		{"a root oneOf", `/: {post: {operationId: op, ` + jsonBody(`{oneOf: [{required: [kind, a], properties: {kind: {const: A}, a: {}}}, {required: [kind], properties: {kind: {const: B}, a: {}, b: {}}}]}`) + `}}`,
			`required: [kind], properties: {kind: {anyOf: [{const: A}, {const: B}]}, a: {}, b: {}}`, ""},
		{"a body that is a list", `/: {post: {operationId: op, requestBody: {required: true, content: {application/json: {schema: {type: array, items: {type: string}}}}}}}`,
			`required: [body], properties: {body: {type: array, items: {type: string}}}`, ""},
		{"a body of any properties", `/: {post: {operationId: op, ` + jsonBody(`{type: object}`) + `}}`, `properties: {body: {type: object}}`, ""},
		{"an optional body", `/: {post: {operationId: op, requestBody: {required: false, content: {application/json: {schema: {$ref: '#/components/schemas/Named'}}}}}}`,
			`properties: {name: {type: string}}`, ""},
		{"an unknown key under a path", `/: {notes: {a: b}, x-own: {responses: {}}, get: {operationId: op}}`, `properties: {}`, ""},
		{"a dangling $ref in a response", `/: {get: {operationId: op, responses: {200: {$ref: '#/gone'}}}}`, `properties: {}`, ""},

		{"an undeclared path parameter", `'/{a}': {get: {operationId: op}}`, `required: [a], properties: {a: {type: string}}`, "has no parameter"},
		{"a path with a colon", `'/x/:a': {get: {operationId: op, parameters: [{name: a, in: path}]}}`, `required: [a], properties: {a: {}}`, ":name for {name}"},
		{"Swagger's parameters", `/: {post: {operationId: op, parameters: [{name: a, in: query, type: integer}, {name: b, in: body, schema: {$ref: '#/components/schemas/Named'}}]}}`,
			`required: [name], properties: {a: {type: integer}, name: {type: string}}`, "`in: body`"},
		{"a header that is plugrack's", `/: {get: {operationId: op, parameters: [{name: Authorization, in: header}, {name: Host, in: header}]}}`, `properties: {}`, "cannot be a parameter"},
		{"a body with a dangling $ref", `/: {post: {operationId: op, ` + jsonBody(`{$ref: '#/components/schemas/Gone'}`) + `}}`, `properties: {body: {}}`, "points at nothing"},
	} {
		t.Run(c.name, func(t *testing.T) {
			api := convert(t, "paths: {"+c.paths+"}"+components)
			if len(api.Operations) != 1 {
				t.Fatalf("tools are %v: %v", names(api), api.Diagnostics)
			}
			portabletest.WantJSON(t, api.Operations[0].InputSchema, "{type: object, "+c.want+"}")
			wantDiagnostic(t, api.Diagnostics, c.problem)
		})
	}
}

func TestArgumentsKeepTheirAuthorsOrder(t *testing.T) {
	api := convert(t, `paths: {/: {post: {parameters: [{name: z, in: query}], `+jsonBody(`{allOf: [{properties: {y: {}, b: {}}}, {properties: {a: {}}}]}`)+`}}}`)
	got := string(api.Operations[0].InputSchema)
	want := `{"type":"object","properties":{"z":{},"y":{},"b":{},"a":{}}}`
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNames(t *testing.T) {
	long := strings.Repeat("long", 20)
	api := convert(t, `paths:
  /pets/{id}: {get: {}, put: {operationId: same}, post: {operationId: same}, delete: {operationId: same_2}}
  /a: {get: {operationId: "pets.list all"}, put: {operationId: 查询}, post: {operationId: `+long+`A}, patch: {operationId: `+long+`B}}
`)
	got := names(api)
	if want := []string{"get_pets_id", "same", "same_3", "same_2", "pets_list_all", "put_a"}; !slices.Equal(got[:6], want) {
		t.Errorf("got %v, want %v first", got, want)
	}
	wantDiagnostic(t, api.Diagnostics, "no operationId; its method and path name it (in get_pets_id)")
	wantDiagnostic(t, api.Diagnostics, "is repeated")
}

func TestDescriptionsAndReadOnly(t *testing.T) {
	api := convert(t, `paths:
  /a:
    get: {summary: Short, description: Long.}
    head: {summary: Same, description: Same but longer., deprecated: true}
    post: {x-openai-isConsequential: false}
  /b: {summary: Of the path, get: {x-openai-isConsequential: true}}
`)
	var got []string
	for _, op := range api.Operations {
		got = append(got, fmt.Sprintf("%s %t", op.Description, op.ReadOnly))
	}
	if want := []string{"Short\n\nLong. true", "Deprecated. Same but longer. true", "POST /a false", "Of the path false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOneBadOperationIsNamedAndTheRestLoad(t *testing.T) {
	for _, c := range []struct{ item, says string }{
		{`{get: {operationId: bad, parameters: [{$ref: '#/components/parameters/Gone'}]}}`, `bad (GET /bad) is skipped: a parameter's $ref "#/components/parameters/Gone" points at nothing`},
		{`{parameters: [{$ref: '#/gone'}], get: {}}`, "GET /bad is skipped: a parameter's $ref"},
		{`{post: {requestBody: {$ref: '#/gone'}}}`, "POST /bad is skipped: its body's $ref"},
		{`{$ref: '#/gone'}`, "/bad is skipped"},
		{`{$ref: '#/paths/~1bad'}`, "round in a circle"},
		{`{get: {parameters: {a: b}}}`, "is not a list"},
		{`{get: {parameters: [{in: query}]}}`, "has no name"},
		{`{get: soon}`, "is not an object"},
		{`{fetch: {operationId: bad}}`, "not an HTTP method"},
		{`{get: {servers: [{url: 'https://other.test'}]}}`, "it calls other.test"},
	} {
		api := convert(t, "paths:\n  /good: {get: {operationId: good}}\n  /bad: "+c.item)
		skipped := messages(api, CodeSkipped)
		if !slices.Equal(names(api), []string{"good"}) || len(skipped) != 1 || !strings.Contains(skipped[0], c.says) || api.Diagnostics[0].Line != 5 {
			t.Errorf("%s: tools %v, problems %v", c.item, names(api), api.Diagnostics)
		}
	}
}

func TestBaseURL(t *testing.T) {
	for servers, want := range map[string]string{
		`[]`:                                       "https://acme.test",
		`[{url: 'http://other.test'}]`:             "",
		`[{url: /v1/}]`:                            "https://acme.test/v1",
		`[{url: .}]`:                               "https://acme.test/docs",
		`[{url: 'https://api.other.test/v2'}]`:     "https://api.other.test/v2",
		`[{url: 'http://localhost:3333'}]`:         "http://localhost:3333",
		`[{url: 'http://acme.test'}]`:              "https://acme.test",
		`[{url: api.acme.test/v1}]`:                "https://api.acme.test/v1",
		`[{url: PLUGIN_HOSTNAME}]`:                 "https://acme.test",
		`[{url: 'https://${HOME}.test'}]`:          "https://acme.test",
		`[{url: 'https://acme.test@other.test'}]`:  "https://other.test",
		`[{url: 'http://localhost'}, {url: /api}]`: "https://acme.test/api",
		`[{url: 'https://{zone}.acme.test', variables: {zone: {default: eu}}}]`: "https://eu.acme.test",
	} {
		if got := convert(t, "paths: {/: {get: {}}}\nservers: "+servers).BaseURL; got != want {
			t.Errorf("%s: got %s, want %s", servers, got, want)
		}
	}
}

func TestJSONAndYAMLOfBothVersionsGiveTheSameTool(t *testing.T) {
	for _, document := range []string{
		"openapi: 3.0.1\r\npaths:\r\n  /a/b:\r\n    get:\r\n      summary: ☀ 🌧\r\n",
		"openapi: 3.1\npaths: {/a/b: {GET: {summary: ☀ 🌧}}}",
		"{\n\t\"openapi\": \"3.1.0\", \"paths\": {\"\\/a\\/b\": {\"get\": {\"summary\": \"\\u2600 \\ud83c\\udf27\"}}}}",
	} {
		api, err := convertFile("acme", []byte(document), "")
		if err != nil || len(api.Operations) != 1 || api.Operations[0].Name != "get_a_b" || api.Operations[0].Description != "☀ 🌧" {
			t.Errorf("%q: %+v, %v", document, api, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for document, says := range map[string]string{
		"openapi: 4.0.0":                     `OpenAPI "4.0.0" is not supported`,
		"openapi: 3.0.0\ninfo:\n\ttitle: a":  "not tabs",
		"info: {}":                           "no `openapi` field",
		"<!doctype html>":                    "a web page",
		" \n":                                "empty",
		"# nothing":                          "holds no object",
		"openapi: 3.0.0\na: b: c":            "line 2",
		"{\"openapi\": \"3.0.0\",\n\"a\": [": "acme:2: the JSON ends too early",
	} {
		if _, err := convertFile("acme", []byte(document), ""); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v, want %q", document, err, says)
		}
	}
}

func TestExponentialDocumentsStaySmall(t *testing.T) {
	levels := func(level string) string {
		document := "paths: {/: {post: {" + jsonBody("{$ref: '#/s0'}") + "}}, /good: {get: {}}}\n"
		for i := range 60 {
			document += fmt.Sprintf("s%d: %s\n", i, strings.ReplaceAll(level, "NEXT", fmt.Sprintf("{$ref: '#/s%d'}", i+1)))
		}
		return document + "s60: {type: string}"
	}
	api := convert(t, levels("{properties: {a: NEXT, b: NEXT}}"))
	if size := len(api.Operations[0].InputSchema); size < toolBudget/8 || size > 2*toolBudget || len(messages(api, codeCut)) != 1 {
		t.Errorf("the schema has %d bytes; problems are %v", size, api.Diagnostics)
	}
	wantDiagnostic(t, convert(t, levels("{allOf: [NEXT, NEXT]}")).Diagnostics, "POST / is skipped: its schema is too large")

	aliases := "a0: &a0 [x]\n"
	for i := range 60 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	wantDiagnostic(t, convert(t, aliases+"paths: {/: {post: {"+jsonBody("{default: *a60}")+"}}}").Diagnostics, "its schema is too large")
}

func TestAWideSchemaIsNotSaidToBeCut(t *testing.T) {
	var properties strings.Builder
	for i := range toolBudget / 16 {
		fmt.Fprintf(&properties, "p%d: {}, ", i)
	}
	wantDiagnostic(t, convert(t, "paths: {/: {post: {operationId: a, "+jsonBody("{properties: {"+properties.String()+"}}")+"}}}").Diagnostics, "")
}

func TestARepeatedPathKeepsAllItsOperations(t *testing.T) {
	api := convert(t, "paths:\n  /a: {get: {operationId: list}}\n  /a: {post: {operationId: add}}\n")
	if len(api.Operations) != 2 || api.Operations[1].Path != "/a" {
		t.Errorf("got %+v", api.Operations)
	}
	wantDiagnostic(t, api.Diagnostics, "listed twice")
}

func TestSharedPathsCannotMultiplyWithoutBound(t *testing.T) {
	document := documentHead + "item: {get: {parameters: [" + strings.Repeat("{name: a}, ", 500) + "]}}\npaths:\n"
	for i := range 500 {
		document += fmt.Sprintf("  /%d: {$ref: '#/item'}\n", i)
	}
	if _, err := convertFile("acme.yaml", []byte(document), ""); !errors.Is(err, errTooMany) {
		t.Errorf("got %v", err)
	}
}

func TestDigestFollowsWhatMatters(t *testing.T) {
	digest := func(operation string) string {
		return convert(t, "paths: {/: {get: {"+operation+"}}}").Operations[0].summary().Digest
	}
	const query = "parameters: [{name: a, in: query}]"
	if digest(query) != digest(query+", responses: {200: {description: Fine}}") {
		t.Error("a response changed the digest")
	}
	for _, other := range []string{query + ", summary: New", "parameters: [{name: a, in: header}]", "parameters: [{name: a, in: query, required: true}]"} {
		if digest(other) == digest(query) {
			t.Errorf("%s did not change the digest", other)
		}
	}
}
