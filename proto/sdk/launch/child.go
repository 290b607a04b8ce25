package launch

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
)

// child is go-plugin's runner with two differences. The plugin's stdin is a
// pipe that only the host holds, rather than the host's own stdin: the plugin
// cannot read the MCP stream, and learns of the host's death when the pipe
// closes. And it leads a process group, or on Windows a job, so that its children end with it.
type child struct {
	cmd            *exec.Cmd
	group          group
	lifeline       io.Closer
	stdout, stderr io.ReadCloser
	socketDir      string
	reaped         atomic.Bool
}

func newChild(opts Options, env []string, socketDir string) (*child, error) {
	c := &child{cmd: exec.Command(opts.Path), socketDir: socketDir} //nolint:noctx // it outlives the call that starts it
	c.cmd.Env = slices.Concat(env, systemEnv(), opts.Env)
	var errIn, errOut, errErr error
	c.lifeline, errIn = c.cmd.StdinPipe()
	c.stdout, errOut = c.cmd.StdoutPipe()
	c.stderr, errErr = c.cmd.StderrPipe()
	c.stdout = &greeting{Closer: c.stdout, lines: bufio.NewReader(c.stdout), noise: opts.Output}
	return c, errors.Join(errIn, errOut, errErr)
}

var handshakeLine = regexp.MustCompile(`1\|\d+\|(unix|tcp)\|.*\n$`)

// A greeting is a plugin's stdout, less all but go-plugin's handshake, which a
// stray print in an init function would otherwise be taken for.
type greeting struct {
	io.Closer

	lines  *bufio.Reader
	noise  io.Writer
	unread []byte
}

func (g *greeting) Read(p []byte) (int, error) {
	for len(g.unread) == 0 {
		line, err := g.lines.ReadSlice('\n')
		g.unread = handshakeLine.Find(line)
		_, _ = g.noise.Write(line[:len(line)-len(g.unread)])
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
	}
	n := copy(p, g.unread)
	g.unread = g.unread[n:]
	return n, nil
}

func (c *child) Start(context.Context) error { return c.group.start(c.cmd) }

func (c *child) Wait(ctx context.Context) error {
	// The plugin's output has closed. Until it is reaped its id cannot be reused,
	// so this is the last safe moment to end what it left running.
	_ = c.Kill(ctx)
	c.reaped.Store(true)
	return c.cmd.Wait()
}

func (c *child) Kill(context.Context) error {
	if c.cmd.Process == nil || c.reaped.Load() {
		return nil
	}
	return c.group.kill()
}

func (c *child) release() {
	if c.lifeline != nil {
		_ = c.lifeline.Close()
	}
	_ = os.RemoveAll(c.socketDir)
}

func (c *child) ID() string {
	if c.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(c.cmd.Process.Pid)
}

func (c *child) Name() string                  { return c.cmd.Path }
func (c *child) Stdout() io.ReadCloser         { return c.stdout }
func (c *child) Stderr() io.ReadCloser         { return c.stderr }
func (*child) Diagnose(context.Context) string { return "" }

func (*child) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (*child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
