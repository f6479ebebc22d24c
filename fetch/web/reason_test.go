package web

import (
	"strings"
	"testing"
)

func TestReason(t *testing.T) {
	for body, want := range map[string]string{
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"no seat"}}`: "NO SEAT",
		`{"error":"invalid_grant","error_description":"no seat"}`:                 "NO SEAT",
		`{"error":"invalid_grant"}`:                                               "INVALID_GRANT",
		`{"detail":[1],"message":"no seat"}`:                                      "NO SEAT",
		`{"why":"no seat"}`:                                                       `{"WHY":"NO SEAT"}`,
		"no\r\nseat\n":                                                            "NO SEAT",
		"\n<html>no seat</html>":                                                  "",
		"a" + strings.Repeat("é", maxReason):                                      "A" + strings.Repeat("É", maxReason/2-1) + "...",
	} {
		if got := Reason([]byte(body), strings.ToUpper); got != want {
			t.Errorf("Reason(%q) = %q, want %q", body, got, want)
		}
	}
}
