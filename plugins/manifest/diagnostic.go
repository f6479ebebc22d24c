package manifest

import "fmt"

// Severity is how much a fault cost.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"   // a part was skipped, or the plugin refused
	SeverityWarning Severity = "warning" // something was ignored or repaired
	SeverityInfo    Severity = "info"    // a choice was made that the user may want to know of
)

// Codes of diagnostics.
const (
	CodeInvalidManifest   = "invalid-manifest"
	CodeUnsupportedSchema = "unsupported-schema"
	CodeUnknownField      = "unknown-field"
	CodeInvalidField      = "invalid-field"
	CodeOtherManifest     = "other-manifest"
	CodeInvalidSkill      = "invalid-skill"
	CodeLenientSkill      = "lenient-skill"
	CodeUnlistedSkill     = "unlisted-skill"
	CodeInvalidMCP        = "invalid-mcp"
	CodeInvalidServer     = "invalid-server"
	CodeUnlistedServer    = "unlisted-server"
	CodeInvalidPart       = "invalid-part"
	CodeMissingPath       = "missing-path"
	CodeEscapingPath      = "escaping-path"
	CodeInvalidFile       = "invalid-file"
	CodeLimit             = "limit"
	CodeLFSPointer        = "lfs-pointer"
	CodeSubmodule         = "submodule"
	CodeUnsupportedBundle = "unsupported-bundle"
	CodeEmpty             = "empty"
)

// Diagnostic is one fault in a package: where it is, its cause and its cure.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Path     string   `json:"path"`
	Line     int      `json:"line,omitempty"`
	Field    string   `json:"field,omitempty"` // a manifest field that was reported and ignored
	Message  string   `json:"message"`
}

// String is the diagnostic as a compiler would print it, without its severity.
func (d Diagnostic) String() string {
	switch {
	case d.Path == "":
		return d.Message
	case d.Line > 0:
		return fmt.Sprintf("%s:%d: %s", d.Path, d.Line, d.Message)
	}
	return d.Path + ": " + d.Message
}
