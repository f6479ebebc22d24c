package e2e

// A report is the JSON of info, list and status. It is spelt out here, and not
// imported, so that a renamed key fails a test.
type reportJSON struct {
	Name, Version, Description, Author, License string
	Tags                                        []string
	Format, Source, Marketplace, Commit         string
	Installable, Installed, Enabled, Pinned     bool
	Reason, Path, DataPath                      string

	Skills     []struct{ Name, Ref, Description, Path, State string }
	MCPServers []struct {
		Name, Transport, State, Error string
		Tools                         int
	}
	OtherParts []struct {
		Kind, Path string
		Agents     []string
	}
	Diagnostics []struct{ Severity, Code, Path, Field, Message string }
}
