package fetch

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
	"github.com/plugrack/plugrack/fetch/git"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func TestParseSource(t *testing.T) {
	t.Setenv("HOME", "/home/acme")
	here, err := filepath.Abs(".")
	must(t, err)
	const tools = "https://github.com/acme/tools"
	for text, want := range map[string]Source{
		"acme/tools":                     {URL: tools},
		" acme/tools#release/1.x\r\n":    {URL: tools, Ref: "release/1.x"},
		"acme/tools@v1":                  {URL: tools, Ref: "v1"},
		"acme/tools#v1:plugins/pg/":      {URL: tools, Ref: "v1", Path: "plugins/pg"},
		"github.com/acme/tools/":         {URL: tools},
		tools + "?tab=readme":            {URL: tools},
		tools + "/tree/main":             {URL: tools, Ref: "main"},
		tools + "/tree/dev/my%20dir/pg/": {URL: tools, Ref: "dev", Path: "my dir/pg"},

		"https://git.acme.example:8443/a/b/c.git#v2": {URL: "https://git.acme.example:8443/a/b/c.git", Ref: "v2"},
		"http://127.0.0.1:8080/r":                    {URL: "http://127.0.0.1:8080/r"},
		"git@git.acme.example:a/b/c.git#v2":          {URL: "git@git.acme.example:a/b/c.git", Ref: "v2"},
		"ssh://git@git.acme.example:2222/a/b":        {URL: "ssh://git@git.acme.example:2222/a/b"},
		"work:tools":                                 {URL: "work:tools"},

		".":                 {Dir: here},
		"./C# tools":        {Dir: here + "/C# tools"},
		"~/plugins":         {Dir: "/home/acme/plugins"},
		"file:///srv/a%20b": {Dir: "/srv/a b"},
	} {
		if got, err := ParseSource(text); err != nil || got != want {
			t.Errorf("ParseSource(%q) = %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestBadSourceNamesItsCauseAndNoSecret(t *testing.T) {
	for text, says := range map[string]string{
		"":                                     "owner/repo",
		"git@market":                           "owner/repo",
		"plugins/pg/tools":                     "./",
		"acme/tools#a..b":                      "branch",
		"acme/tools#main:../x":                 "inside the repository",
		"acme/to\x1bols":                       "control",
		"https://github.com/acme":              "not a repository",
		"https://github.com/acme/tools/pull/1": "not a repository",
		"https://me:s3cret@acme.example/r":     "credential helper",
		"https://s3cret-0123456789abcdef@acme.example/r": "credential helper",
		"https://me:s3cret/x@acme.example/r":             "not a valid URL",
		"https://me:s3cret#x@acme.example/r":             "not a valid URL",
		"ssh://me:s3cret@acme.example/r":                 "password",
		"me:s3cret@acme.example/r":                       "password",
		"http://acme.example/r":                          "https://",
		"git://acme.example/r":                           "not supported",
		"ext::run":                                       "insteadOf",
		"-oProxyCommand=x:r":                             "dash",
		"ssh://-oProxyCommand=x/r":                       "dash",
		"forge:--help":                                   "dash",
		"a$(b):r":                                        "not a git URL",
	} {
		_, err := ParseSource(text)
		if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("ParseSource(%q): got %v, want it to say %q", text, err, says)
		}
	}
}

func TestOriginIsTheSameForEverySpelling(t *testing.T) {
	for want, spellings := range map[string][]string{
		"github.com/acme/tools": {
			"Acme/Tools#v1:sub", "https://www.github.com/acme/tools.git/", "git@GitHub.com:acme/tools.git", "ssh://git@ssh.github.com:443/acme/tools",
		},
		"acme.example/Group/r":      {"https://acme.example:443/Group/r.git", "ssh://git@acme.example:2222/Group/r"},
		"acme.example:8443/Group/r": {"https://acme.example:8443/Group/r"},
	} {
		for _, text := range spellings {
			src, err := ParseSource(text)
			must(t, err)
			if got := src.Origin(); got != want {
				t.Errorf("origin of %s is %s, want %s", text, got, want)
			}
		}
	}
}

type fataler interface{ Fatalf(string, ...any) }

// checkSource holds for any text: a source that is accepted is safe, and reads back as itself.
func checkSource(t fataler, text string) {
	src, err := ParseSource(text)
	if err != nil || src.Local() {
		return
	}
	addr, err := git.ParseAddress(src.URL)
	if err != nil || strings.HasPrefix(addr.User+addr.Host, "-") && addr.Web == nil || (src.Path != "" && !fs.ValidPath(src.Path)) {
		t.Fatalf("%q gave the unsafe %#v (%v)", text, src, err)
	}
	again, err := ParseSource(src.String())
	if err != nil || again.Origin() != src.Origin() || again.Ref != src.Ref || again.Path != src.Path {
		t.Fatalf("%q gave %#v, but its spelling %q gives %#v (%v)", text, src, src, again, err)
	}
}

func TestSourcesReadBackAsThemselves(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"https://", "ssh://", "github.com", "acme.example", "/", "/acme/tools", "/tree/", "/-", "/src/tag/", "/_git/", "?path=", "/SKILL.md", "git@", ":", "#", "-", "..", ".git", "x", "%20", "%2F", " ", "é",
	})
	rapid.Check(t, func(t *rapid.T) { checkSource(t, strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "")) })
}

func FuzzParseSource(f *testing.F) {
	for _, seed := range []string{"acme/tools#v1:a/b", "https://github.com/a/b/tree/c/d", "git@h:a/b.git", "ssh://u@[::1]:22/~/r", "ssh://@h:/@", "h.example/a", "./x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkSource(t, text) })
}
