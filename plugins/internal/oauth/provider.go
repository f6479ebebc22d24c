package oauth

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
)

// The ways in which a client proves itself at the token endpoint.
const (
	noSecret       = "none"
	secretInHeader = "client_secret_basic"
	secretInBody   = "client_secret_post"
)

// provider is the authorization server behind one MCP server, as its metadata describes it.
type provider struct {
	Issuer              string   `json:"issuer"`
	LoginURL            string   `json:"authorization_endpoint"`
	TokenURL            string   `json:"token_endpoint"`
	RegisterURL         string   `json:"registration_endpoint"`
	RevokeURL           string   `json:"revocation_endpoint"`
	AuthMethods         []string `json:"token_endpoint_auth_methods_supported"`
	ChallengeMethods    []string `json:"code_challenge_methods_supported"`
	Scopes              []string `json:"scopes_supported"`
	SendsIssuer         bool     `json:"authorization_response_iss_parameter_supported"`
	ReadsClientMetadata bool     `json:"client_id_metadata_document_supported"`

	guessed        bool // it publishes no metadata
	resource       string
	resourceScopes []string // what the MCP server asks for
}

func (p provider) secretMethod() string {
	if slices.Contains(p.AuthMethods, secretInBody) {
		return secretInBody
	}
	return secretInHeader
}

// codeIn returns the code in the query that ends a login, if that comes from p (RFC 9207).
func (p provider) codeIn(query url.Values) (string, error) {
	from := query.Get("iss")
	reason := cmp.Or(query.Get("error_description"), query.Get("error"), "no reason given")
	switch {
	case from != "" && p.Issuer != "" && from != p.Issuer:
		return "", fmt.Errorf("the login came back from %s, not from %s", from, p.Issuer)
	case query.Get("error") == "unauthorized_client" || query.Get("error") == "invalid_client":
		return "", fmt.Errorf("%w: the provider does not admit this one (%s)", ErrNeedsClient, reason)
	case query.Get("code") == "":
		return "", fmt.Errorf("the login was refused: %s", reason)
	case from == "" && p.SendsIssuer:
		return "", fmt.Errorf("the login came back without the name of its issuer, which %s says that it always sends", p.Issuer)
	}
	return query.Get("code"), nil
}
