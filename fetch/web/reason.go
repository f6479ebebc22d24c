package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// maxReason is room for a sentence or two.
const maxReason = 500

// Reason returns, on one line, the words with which a server explained an error in a response's body.
// It knows JSON-RPC, OAuth and problem details. An HTML page gives "".
//
// blank is applied before a long reason is cut, or half a secret would stay.
func Reason(body []byte, blank func(string) string) string {
	body = bytes.TrimSpace(body)
	if bytes.HasPrefix(body, []byte("<")) {
		return ""
	}
	reason := strings.Join(strings.Fields(blank(cmp.Or(reasonInJSON(body), string(body)))), " ")
	if len(reason) > maxReason {
		reason = reason[:maxReason] + "..."
	}
	return strings.ToValidUTF8(reason, "")
}

func reasonInJSON(body []byte) string {
	var fields struct {
		Description string          `json:"error_description"`
		Message     string          `json:"message"`
		Detail      string          `json:"detail"`
		Error       json.RawMessage `json:"error"`
	}
	var nested struct{ Message string }
	var code string
	// A member of another type leaves the others set.
	_ = json.Unmarshal(body, &fields)
	_ = json.Unmarshal(fields.Error, &nested)
	_ = json.Unmarshal(fields.Error, &code)
	return cmp.Or(fields.Description, nested.Message, fields.Message, fields.Detail, code)
}
