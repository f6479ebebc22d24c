package gateway

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// MinToolName is the lowest limit on a tool name's length that leaves an alias readable.
const MinToolName = 16

// Alias is the name under which an agent sees a tool when names may have at
// most limit bytes; 0 is no limit. It depends on nothing else, so it outlasts
// restarts and changes to the server's other tools.
func Alias(name string, limit int) string {
	if limit == 0 || len(name) <= max(limit, MinToolName) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("_%x", sum[:3])
	return strings.ToValidUTF8(name[:max(limit, MinToolName)-len(suffix)], "") + suffix
}
