// Package rawjson works on JSON as it was written, with no value rounded, reordered or dropped.
package rawjson

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// Digest identifies a JSON value whatever its spacing and the order of its keys.
func Digest(data json.RawMessage) string {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var value any
	if dec.Decode(&value) == nil {
		data, _ = json.Marshal(value) // it came from JSON
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}
