package suite

import (
	"io"
	"net"
	"os"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func directly(w *world) {
	// No socket's own path can be this long.
	w.ref.Home += strings.Repeat("-long", 20)
	w.up()
	first := w.start("tcp", "client count 127.0.0.1:4000", runtime.StartRequest{Kind: runtime.TCP, Port: 4000})
	if w.engine != nil {
		equal(w, "the direct way into a container", first.Direct, "")
		return
	}
	second := w.start("tcp", "client count 127.0.0.1:4001", runtime.StartRequest{Kind: runtime.TCP, Port: 4001})
	equal(w, "the direct way after a restart", second.Direct, first.Direct)
	conn := must(runtime.DialDirect(w.Context(), first.Direct)).(*net.TCPConn)
	defer conn.Close()
	equal(w, "its other end", conn.RemoteAddr().String(), "127.0.0.1:4001")
	must(io.WriteString(conn, "hello"))
	check(conn.CloseWrite())
	equal(w, "the reply", string(must(io.ReadAll(conn))), "5")

	crashed := w.start("crash", "exit 1", runtime.StartRequest{Kind: runtime.TCP, Port: 4002})
	_, err := runtime.DialDirect(w.Context(), crashed.Direct)
	equal(w, "a refusal where nothing listens", err != nil, true)

	must(w.plugin.Stop(w.Context(), &runtime.StopRequest{Environment: w.ref, Name: "tcp"}))
	_, err = os.Stat(first.Direct)
	equal(w, "its being gone after a stop", os.IsNotExist(err), true)
}
