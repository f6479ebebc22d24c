package fetchtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// SSHAlias is the host name under which an SSHD's ssh config knows it.
const SSHAlias = "Acme-forge"

// SSHD is OpenSSH's server on loopback, serving the repositories of a Server.
type SSHD struct {
	KeyFile        string // the client's private key
	KnownHostsFile string

	dir    string
	logins atomic.Int64
}

// SSHD starts sshd with the server's options. It skips the test unless PLUGRACK_TEST_SSHD is set.
func (s *Server) SSHD(tb testing.TB) *SSHD {
	tb.Helper()
	if os.Getenv("PLUGRACK_TEST_SSHD") == "" {
		tb.Skip("set PLUGRACK_TEST_SSHD=1 to test against OpenSSH's sshd")
	}
	dir := tb.TempDir()
	d := &SSHD{KeyFile: filepath.Join(dir, "key"), KnownHostsFile: filepath.Join(dir, "known_hosts"), dir: dir}
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = listener.Close() })
	if err := d.configure(tb, s.options, listener.Addr()); err != nil {
		tb.Fatal(err)
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			d.logins.Add(1)
			go d.serve(tb, conn)
		}
	}()
	return d
}

// serve runs sshd as inetd would, which needs no free port to be guessed.
func (d *SSHD) serve(tb testing.TB, conn net.Conn) {
	defer conn.Close()
	cmd := exec.CommandContext(tb.Context(), "/usr/sbin/sshd", "-i", "-f", filepath.Join(d.dir, "sshd_config"))
	socket, err := conn.(*net.TCPConn).File()
	if err != nil {
		return
	}
	defer socket.Close()
	cmd.Stdin = socket
	cmd.Stdout = socket
	_ = cmd.Run()
}

func (d *SSHD) configure(tb testing.TB, o Options, at net.Addr) error {
	me, err := user.Current()
	if err != nil {
		return err
	}
	hostKey := filepath.Join(d.dir, "host_key")
	for _, key := range []string{d.KeyFile, hostKey} {
		keygen := exec.CommandContext(tb.Context(), "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
		if out, err := keygen.CombinedOutput(); err != nil {
			return fmt.Errorf("ssh-keygen: %w: %s", err, out)
		}
	}
	public, err := os.ReadFile(hostKey + ".pub")
	if err != nil {
		return err
	}
	server := []string{
		"HostKey " + hostKey, "AuthorizedKeysFile " + d.KeyFile + ".pub", "AuthenticationMethods publickey",
		"StrictModes no", "SetEnv " + strings.Join(o.serverEnv(), " "),
	}
	if !o.V0 {
		server = append(server, "AcceptEnv GIT_PROTOCOL")
	}
	host, port, _ := net.SplitHostPort(at.String())
	client := []string{
		"Host " + SSHAlias, "HostName " + host, "Port " + port, "User " + me.Username, "HostKeyAlias forge",
		"IdentityFile " + d.KeyFile, "IdentitiesOnly yes", "UserKnownHostsFile " + d.KnownHostsFile,
	}
	for name, lines := range map[string][]string{"sshd_config": server, "ssh_config": client, "known_hosts": {"forge " + string(public)}} {
		if err := os.WriteFile(filepath.Join(d.dir, name), []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
			return err
		}
	}
	if me.Uid == "0" {
		// sshd run by root insists on this folder, which its service would have made.
		_ = os.MkdirAll("/run/sshd", 0o755)
	}
	return nil
}

// URL returns the scp-style address of a repository.
func (d *SSHD) URL(r *Repo) string { return SSHAlias + ":" + r.Dir }

// Env returns the KEY=value pairs that give ssh a config for SSHAlias. ssh takes no notice of HOME.
func (d *SSHD) Env() []string {
	return []string{"GIT_SSH_COMMAND=ssh -F '" + filepath.Join(d.dir, "ssh_config") + "'"}
}

// Setenv applies Env to this process until the test ends.
func (d *SSHD) Setenv(tb testing.TB) {
	tb.Helper()
	setenv(tb, d.Env())
}

// Logins returns the number of connections so far.
func (d *SSHD) Logins() int { return int(d.logins.Load()) }
