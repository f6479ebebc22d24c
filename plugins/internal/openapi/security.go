package openapi

import (
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/lists"
	"github.com/plugrack/plugrack/plugins/internal/portable"
	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
)

// security is a document's security schemes, as the tokens that a user can set.
type security struct {
	tokens []Token
	keys   map[string]string // by the name of a scheme
	shared [][]string        // what an operation needs unless it says otherwise
}

// readSecurity gives the key "token" to the first scheme that the whole document asks for, or else
// to the first of all. The others have their own names. Schemes that are sent alike share a token.
func readSecurity(root *yamlnode.Node, refs *yamlnode.Resolver) security {
	schemes := root.Field("securityDefinitions")
	if schemes == nil {
		schemes = root.Field("components").Field("securitySchemes")
	}
	var names []string
	for _, mapping := range append(root.Field("security").Elements(), schemes) {
		for name := range mapping.Pairs() {
			names = append(names, name)
		}
	}

	s := security{keys: map[string]string{}}
	for _, name := range lists.Distinct(names) {
		scheme, _ := refs.Follow(refs.Child(schemes, name), "securitySchemes") // one that is not there is passed over
		if token, ok := tokenOf(scheme); ok && len(s.tokens) < maxTokens {
			s.keys[name] = s.add(name, token)
		}
	}
	s.shared = s.requirements(root.Field("security"))
	for i, token := range s.tokens {
		lacks := func(keys []string) bool { return !slices.Contains(keys, token.Key) }
		s.tokens[i].Optional = len(s.shared) == 0 || slices.ContainsFunc(s.shared, lacks)
	}
	return s
}

// maxTokens is far more than any API has.
const maxTokens = 100

// add returns the key of a scheme's token.
func (s *security) add(scheme string, token Token) string {
	taken := []portable.Candidate{{Name: KeyURL}, {Name: KeyClientID}, {Name: KeyClientSecret}}
	for _, known := range s.tokens {
		if known.Scheme == token.Scheme && known.Name == token.Name {
			return known.Key
		}
		taken = append(taken, portable.Candidate{Name: known.Key})
	}
	token.Key = KeyToken
	if len(s.tokens) > 0 {
		keys := portable.ToolNames.Assign(append(taken, portable.Candidate{Name: strings.ReplaceAll(scheme, "-", "_")}))
		token.Key = keys[len(taken)]
	}
	s.tokens = append(s.tokens, token)
	return token.Key
}

// tokenOf reports false for a scheme that no token satisfies.
func tokenOf(scheme *yamlnode.Node) (Token, bool) {
	lower := func(key string) string { return strings.ToLower(scheme.Field(key).Text()) }
	switch kind := lower("type"); {
	case kind == "basic", kind == "http" && lower("scheme") == SchemeBasic:
		return Token{Scheme: SchemeBasic}, true
	case kind == "http" && lower("scheme") == SchemeBearer, kind == "oauth2", kind == "openidconnect":
		return Token{Scheme: SchemeBearer}, true
	case kind == "apikey" && slices.Contains([]string{SchemeHeader, SchemeQuery, SchemeCookie}, lower("in")):
		return Token{Scheme: lower("in"), Name: scheme.Field("name").Text()}, true
	}
	return Token{}, false
}

// requirements reads a `security` list: alternatives, each with the keys of all the tokens that it needs.
func (s *security) requirements(list *yamlnode.Node) (alternatives [][]string) {
	elements := list.Elements()
	for _, requirement := range elements[:min(len(elements), maxTokens)] {
		keys := []string{}
		for name := range requirement.Pairs() {
			if key, known := s.keys[name]; known {
				keys = append(keys, key)
			}
		}
		alternatives = append(alternatives, lists.Distinct(keys))
	}
	return alternatives
}

func (s *security) of(operation *yamlnode.Node) [][]string {
	if own := operation.Field("security"); own.IsSequence() {
		return s.requirements(own)
	}
	return s.shared
}

func (s *security) auth() Auth {
	if len(s.tokens) == 0 {
		return Auth{Type: AuthNone}
	}
	first := s.tokens[0]
	return Auth{Type: AuthUser, Scheme: first.Scheme, Name: first.Name, Optional: first.Optional, Others: s.tokens[1:]}
}
