package oauth

import (
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// Challenge is what a server said when it turned a request away. All of it is optional.
type Challenge struct {
	MetadataURL string
	Scopes      []string
	Error       string
	Description string
}

// ChallengeIn reads the Bearer challenge in a response's headers.
func ChallengeIn(header http.Header) Challenge {
	challenges, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate")) // a bad one says nothing
	for _, challenge := range challenges {
		if strings.EqualFold(challenge.Scheme, "bearer") {
			return Challenge{
				MetadataURL: challenge.Params["resource_metadata"],
				Scopes:      strings.Fields(challenge.Params["scope"]),
				Error:       challenge.Params["error"],
				Description: challenge.Params["error_description"],
			}
		}
	}
	return Challenge{}
}
