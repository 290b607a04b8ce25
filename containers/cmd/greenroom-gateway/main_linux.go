// Command greenroom-gateway is Greenroom's helper inside a container. It serves a tunnel on its stdin and stdout, and ends with it.
package main

import (
	"io"
	"os"

	"github.com/greenroom-dev/greenroom/containers/box/agent"
	"github.com/greenroom-dev/greenroom/containers/tunnel"
)

type stdio struct {
	io.Reader
	io.WriteCloser
}

func main() {
	t := tunnel.Inside(stdio{os.Stdin, os.Stdout})
	var box agent.Agent
	t.Serve(func(req tunnel.Request, conn *tunnel.Conn) {
		if req.Op == agent.Op {
			box.Serve(conn)
		} else {
			t.ServeNetwork(req, conn)
		}
	})
}
