package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/plugrack/plugrack/fetch/internal/transfer"

	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

func TestSSHCommandLine(t *testing.T) {
	const options = "-o|SendEnv=GIT_PROTOCOL|-o|BatchMode=yes|"
	for _, tc := range []struct {
		url, env, config string
		prompts          bool
		want             string
	}{
		{url: "git@Work:a/b/c.git", want: "ssh|" + options + "git@Work|git-upload-pack 'a/b/c.git'"},
		{url: "ssh://me@h:2222/~/r", want: "ssh|" + options + "-p|2222|me@h|git-upload-pack '~/r'"},
		{url: "[me@h:2222]:r", want: "ssh|" + options + "-p|2222|me@h|git-upload-pack 'r'"},
		{url: "git@[::1]:r", prompts: true, want: "ssh|-o|SendEnv=GIT_PROTOCOL|git@::1|git-upload-pack 'r'"},
		{url: "h:r", config: "ssh -i key", want: `/bin/sh|-c|ssh -i key "$@"|ssh|` + options + "h|git-upload-pack 'r'"},
		{url: "h:r", env: "wrapper", config: "ssh -i key", want: `/bin/sh|-c|wrapper "$@"|wrapper|h|git-upload-pack 'r'`},
	} {
		useSSH(t, "")
		t.Setenv("GIT_SSH_COMMAND", tc.env)
		addr, err := ParseAddress(tc.url)
		must(t, err)
		ssh, _ := sshUploadPack(config{{"core", "", "sshcommand", tc.config}}, addr)
		got := ssh.command(WithPrompts(t.Context(), tc.prompts)).Args
		if !slices.Equal(got, strings.Split(tc.want, "|")) {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func TestOneSSHLoginServesEveryRequestAndThePathStaysText(t *testing.T) {
	server, _ := serve(t, fetchtest.Options{})
	repo := server.Repo(t, "it's $(a) group!/r")
	repo.Commit(files{"a": "a", "b": "b"})
	log := fakeSSH(t, fetchtest.Options{})
	tree := open(t, newClient(t), "forge:"+repo.Dir)
	wantFetched(t, tree, "a", "a")
	wantFetched(t, tree, "b", "b")
	if logins, _ := os.ReadFile(log); strings.Count(string(logins), "\n") != 1 {
		t.Errorf("ssh ran as:\n%s", logins)
	}
}

func TestRequestsInParallelShareOneSSHLogin(t *testing.T) {
	_, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"a": "a"})
	log := fakeSSH(t, fetchtest.Options{})
	c := newClient(t)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if _, err := c.Resolve(t.Context(), Location{URL: "forge:" + repo.Dir}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if logins, _ := os.ReadFile(log); strings.Count(string(logins), "\n") != 1 {
		t.Errorf("ssh ran as:\n%s", logins)
	}
}

func TestSSHThatDiedWhileIdleIsStartedAgain(t *testing.T) {
	_, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"a": "a"})
	fakeSSH(t, fetchtest.Options{})
	c := newClient(t)
	tree := open(t, c, "forge:"+repo.Dir)
	r, _ := c.remotes.find("forge:" + repo.Dir)
	must(t, r.backends[0].(*protocolBackend).transport.(*pipeTransport).session.stdin.Close())
	wantFetched(t, tree, "a", "a")
}

func TestSSHFaultsNameTheirFix(t *testing.T) {
	serve(t, fetchtest.Options{})
	for stderr, want := range map[string]struct {
		cause error
		says  string
	}{
		"git@forge: Permission denied (publickey).":                                      {ErrAuth, "ssh-add"},
		"Host key verification failed.":                                                  {ErrAuth, "host key"},
		"WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED! Host key verification failed.": {nil, "ssh-keygen -R"},
		"ERROR: Repository not found.":                                                   {ErrNotRepository, "access"},
		"ssh: Could not resolve hostname forge":                                          {nil, "Could not resolve hostname"},
	} {
		useSSH(t, "echo '"+stderr+"' >&2; exit 255")
		wantError(t, openError(t.Context(), t, newClient(t), "forge:r"), want.cause, "forge:r", want.says)
	}
}

func TestHungSSHIsEnded(t *testing.T) {
	serve(t, fetchtest.Options{})
	useSSH(t, "sleep 600")
	c := newClient(t)
	c.timeouts.silence = 20 * time.Millisecond
	wantError(t, openError(t.Context(), t, c, "forge:r"), transfer.ErrSilent)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	wantError(t, openError(ctx, t, newClient(t), "forge:r"), context.DeadlineExceeded)
}

func TestRealSSHAsksNothingUnlessAllowed(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"a": "a"})
	sshd := server.SSHD(t)
	sshd.Setenv(t)
	asked := filepath.Join(t.TempDir(), "asked")
	t.Setenv("SSH_ASKPASS", writeScript(t, "askpass", "touch '"+asked+"'; echo yes"))
	t.Setenv("SSH_ASKPASS_REQUIRE", "force")
	must(t, os.Remove(sshd.KnownHostsFile))

	c := newClient(t)
	wantError(t, openError(t.Context(), t, c, sshd.URL(repo)), ErrAuth, "host key")
	if _, err := os.Stat(asked); err == nil {
		t.Error("ssh asked without being allowed")
	}
	must(t, openError(WithPrompts(t.Context(), true), t, c, sshd.URL(repo)))
	if sshd.Logins() != 2 {
		t.Errorf("connected %d times, want twice", sshd.Logins())
	}

	must(t, os.Remove(sshd.KeyFile))
	wantError(t, openError(t.Context(), t, newClient(t), sshd.URL(repo)), ErrAuth, "ssh-add")
}

func TestBackgroundWorkOpensNoSSHSession(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"a": "a"})
	log := fakeSSH(t, fetchtest.Options{})
	appendConfig(t, server, fmt.Sprintf("[url \"forge:%s\"]\ninsteadOf = https://github.com/acme/tools\n", repo.Dir))
	c := newClient(t)
	wantError(t, openError(background(t), t, c, "acme/tools"), ErrDeferred)
	if _, err := os.Stat(log); err == nil {
		t.Fatal("ssh ran")
	}
	tree := open(t, c, "acme/tools")
	must(t, tree.Fetch(background(t), "a")) // A session that is open may be used.
}

func TestFewSSHLoginsAreUnderWayAtOnce(t *testing.T) {
	server, _ := serve(t, fetchtest.Options{})
	dir := t.TempDir()
	// Each login lasts until the test lets it end.
	useSSH(t, fmt.Sprintf(`for last; do :; done
touch '%[1]s/login-'$$
until [ -e '%[1]s/go' ]; do sleep 0.02; done
exec sh -c "git ${last#git-}"`, dir))
	logins := func() int {
		found, _ := filepath.Glob(dir + "/login-*")
		return len(found)
	}
	c := newClient(t)
	const repositories = 3 * maxConnecting
	var sources []Location
	for i := range repositories {
		repo := server.Repo(t, fmt.Sprint("acme/r", i))
		repo.Commit(files{"a": "a"})
		sources = append(sources, Location{URL: "forge:" + repo.Dir})
	}
	var group errgroup.Group
	for _, at := range sources {
		group.Go(func() error {
			_, err := c.Resolve(t.Context(), at)
			return err
		})
	}
	waitFor(t, func() bool { return logins() >= maxConnecting && len(c.remotes.all()) == repositories })
	if logins() != maxConnecting {
		t.Errorf("%d logins were under way at once", logins())
	}
	must(t, os.WriteFile(dir+"/go", nil, 0o600))
	must(t, group.Wait())
}

func waitFor(t *testing.T, state func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !state(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the state never came")
		}
	}
}
