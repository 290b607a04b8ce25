package containers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os/exec"
	"strings"
)

// overSSH reaches an engine as the docker CLI does, through `docker system dial-stdio` on its machine.
func overSSH(host string) (func(context.Context, string, string) (net.Conn, error), error) {
	to, err := url.Parse(host)
	if err != nil || to.Hostname() == "" || strings.ContainsAny(to.Path, "'\\") {
		return nil, errors.New("it is not ssh://[user@]host[:port][/socket]")
	}
	args := []string{"-T", "-o", "BatchMode=yes"}
	if to.User != nil {
		args = append(args, "-l", to.User.Username())
	}
	if to.Port() != "" {
		args = append(args, "-p", to.Port())
	}
	args = append(args, "--", to.Hostname(), "docker")
	if strings.Trim(to.Path, "/") != "" {
		args = append(args, "--host", "'unix://"+to.Path+"'")
	}
	args = append(args, "system", "dial-stdio")
	return func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		conn := &sshConn{Conn: near}
		cmd := exec.Command("ssh", args...) //nolint:noctx // the connection outlives its dial
		cmd.Stdout, cmd.Stderr = far, &conn.complaint
		stdin, err := cmd.StdinPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			return nil, err
		}
		go func() {
			_, _ = io.Copy(stdin, far)
			_ = cmd.Process.Kill()
		}()
		go func() {
			conn.failed = cmd.Wait() != nil
			_ = far.Close()
		}()
		return conn, nil
	}, nil
}

// An sshConn ends with what ssh said, if that failed. Its fields may be read once the far end is closed.
type sshConn struct {
	net.Conn

	complaint bytes.Buffer
	failed    bool
}

func (c *sshConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if errors.Is(err, io.EOF) && c.failed {
		err = fmt.Errorf("ssh ended: %s", bytes.TrimSpace(c.complaint.Bytes()))
	}
	return n, err
}
