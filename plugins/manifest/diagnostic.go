package manifest

import "github.com/plugrack/plugrack/plugins/diagnostic"

// Diagnostic is one fault in a package. It has a package of its own, which readers below this one share.
type Diagnostic = diagnostic.Diagnostic

// Severity is how much a fault cost.
type Severity = diagnostic.Severity

// The severities.
const (
	SeverityError   = diagnostic.Error
	SeverityWarning = diagnostic.Warning
	SeverityInfo    = diagnostic.Info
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
	CodeMisspeltEvent     = "misspelt-event"
	CodeUnknownEvent      = "unknown-event"
	CodeMissingScript     = "missing-script"
	CodeScriptMode        = "script-mode"
	CodeMissingPath       = "missing-path"
	CodeEscapingPath      = "escaping-path"
	CodeInvalidFile       = "invalid-file"
	CodeLimit             = "limit"
	CodeLFSPointer        = "lfs-pointer"
	CodeSubmodule         = "submodule"
	CodeUnsupportedBundle = "unsupported-bundle"
	CodeEmpty             = "empty"
)
