// Command greenroom-gateway is Greenroom's helper inside a container. It serves a tunnel on its stdin and stdout, and ends with it.
// In a gateway's container it diverts the network. In a service's it is the first process, and runs the service.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/greenroom-dev/greenroom/containers/box/agent"
	"github.com/greenroom-dev/greenroom/containers/divert"
	"github.com/greenroom-dev/greenroom/containers/tunnel"
)

type helper struct {
	*tunnel.Tunnel

	box  agent.Agent
	task atomic.Pointer[task]
}

func main() {
	// The tunnel moves to other numbers, since programs write their logs to /proc/1/fd/1.
	in, err := unix.FcntlInt(0, unix.F_DUPFD_CLOEXEC, 3)
	out, err2 := unix.FcntlInt(1, unix.F_DUPFD_CLOEXEC, 3)
	if err := errors.Join(err, err2); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// A file that does not block can be closed while it is being read, which ending the tunnel needs.
	_ = unix.SetNonblock(in, true)
	h := &helper{Tunnel: tunnel.Inside(struct {
		io.ReadCloser
		io.Writer
	}{os.NewFile(uintptr(in), "stdin"), os.NewFile(uintptr(out), "stdout")})}
	h.Serve(h.serve)
}

func (h *helper) serve(req tunnel.Request, conn *tunnel.Conn) {
	if req.Op == agent.Op {
		h.box.Serve(conn)
		return
	}
	defer conn.Close()
	switch task := h.task.Load(); {
	case req.Op == tunnel.OpDivert:
		h.divert(conn)
	case req.Op == tunnel.OpShare:
		conn.Answer(share(conn))
	case req.Op == tunnel.OpRun && task == nil:
		h.run(conn)
	case req.Op == tunnel.OpOutput && task != nil:
		_, _ = io.Copy(conn, task.output[req.Address])
	case req.Op == tunnel.OpProbe && task != nil:
		conn.Answer(task.probe(conn))
	default:
		h.ServeNetwork(req, conn)
	}
}

func (h *helper) divert(conn *tunnel.Conn) {
	var own tunnel.Own
	if conn.Receive(&own) != nil {
		return
	}
	if sockets, err := divert.Open(own.V4, own.V6); conn.Answer(err) {
		_ = divert.Serve(sockets, h.Gateway(conn)) // the stream's end says that it failed
	}
}

func share(conn *tunnel.Conn) error {
	var shared tunnel.Shared
	if err := conn.Receive(&shared); err != nil {
		return err
	}
	unix.Umask(0o022)
	self, err := os.ReadFile("/proc/self/exe")
	err = errors.Join(err, os.WriteFile(shared.Self, self, 0o755))
	for path, content := range shared.Files {
		err = errors.Join(err, os.WriteFile(path, content, 0o644))
	}
	return err
}
