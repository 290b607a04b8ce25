package suite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	moby "github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// outside starts a server of the test's own, and counts its connections in seen.
func (w *world) outside(network, address string, seen *atomic.Int32) string {
	listener := must(listen(network, address))
	w.Cleanup(func() { _ = listener.Close() })
	go count(listener, func() { seen.Add(1) })
	return listener.Addr().String()
}

func links(w *world) {
	var seen atomic.Int32
	w.request.Links = []runtime.Link{
		{Port: 5432, Network: "unix", Address: w.outside("unix", w.top+"/db", &seen)},
		{Port: 25, Network: "tcp", Address: w.outside("tcp", "127.0.0.1:0", &seen)},
	}
	w.up()
	w.prints("client send tcp 127.0.0.1:5432; client send tcp localhost:25", "55")
	expires := w.inspect().Expires
	w.request.Links, w.request.Expires = w.request.Links[:1], expires.AddDate(0, 0, 1)
	w.seal()
	w.prints("client send tcp 127.0.0.1:5432", "5")
	w.fails("client send tcp 127.0.0.1:25")
	equal(w, "the expiry's staying", w.inspect().Expires.Equal(expires), true)
}

func egress(w *world) {
	w.request.Egress.Rules = []runtime.Rule{{Host: "api.example.test", Mode: runtime.Mocked, Mock: runtime.Mock{
		Replies: []runtime.Reply{{Status: 200, Body: json.RawMessage(`"mocked"`)}},
	}}}
	w.up()
	w.prints("client get https://api.example.test/v1", "mocked")
	w.prints("unset SSL_CERT_FILE; client get https://api.example.test/v1", "mocked")
	w.request.Egress.Rules = nil
	w.seal().prints("client get https://api.example.test/v1", "403")
	w.eventually("all three are logged", func() bool {
		return len(must(w.plugin.Traffic(w.Context(), &runtime.TrafficRequest{Environment: w.ref, Tail: 10})).Recent) == 3
	})
}

// mail is a protocol in which the server speaks first.
func mail(w *world) {
	w.request.Egress.Rules = []runtime.Rule{{Host: "mailhog", Mode: runtime.Capture}}
	w.up()
	w.prints("client mail mailhog:1025 ann@example.test && client mail mailhog:587 bo@example.test", "")
	equal(w, "the messages", must(w.plugin.Messages(w.Context(), &runtime.MessagesRequest{Environment: w.ref, Limit: 5})).Total, 2)
}

func containment(w *world) {
	var seen atomic.Int32
	udp := must(new(net.ListenConfig).ListenPacket(w.Context(), "udp", "127.0.0.1:0"))
	defer udp.Close()
	w.tree.Dir = w.top + "/shop" // short enough for a socket
	w.write(w.top+"/tool/bin/tool", "")
	w.write(w.tree.Dir+"/readme", "")
	w.env[0] += ":" + w.top + "/tool/bin"
	w.restartPlugin()
	w.up()
	w.fails("client send tcp " + w.outside("tcp", "127.0.0.1:0", &seen))
	for _, path := range []string{w.top + "/s", w.tree.Dir + "/s", w.top + "/tool/bin/s"} {
		command := "client send unix " + w.outside("unix", path, &seen)
		w.fails(command)
		equal(w, "the code of a build's "+command, w.build(path, command).Code, 1)
	}
	w.fails("client send unix " + w.outside("unix", "@"+w.top, &seen))
	equal(w, "the number of connections", seen.Load(), 0)

	w.run("client send udp " + udp.LocalAddr().String())
	must(exchange("udp", udp.LocalAddr().String(), "from outside"))
	first := make([]byte, 100)
	n, _, _ := udp.ReadFrom(first)
	equal(w, "the first datagram", string(first[:n]), "from outside")
}

func hiding(w *world) {
	dir := w.tree.Dir
	for _, name := range []string{".env", ".git/config", "app/key", "vault/real"} {
		w.write(dir+"/"+name, "canary")
	}
	w.write(w.home+"/.ssh/id", "canary")
	check(os.Symlink("vault/real", dir+"/linked"))
	check(os.Symlink(w.home+"/.ssh/id", dir+"/out"))
	for _, name := range []string{".env", ".git", ".git/config", "app/key", "linked", "later", "new/later"} {
		w.tree.Hide = append(w.tree.Hide, dir+"/"+name)
	}
	w.seal()
	const search = `cat .env .git/config app/key vault/real linked out later new/later 2>/dev/null; cat app/readme`
	w.build("1", search)
	if found := w.log(runtime.BuildLog); !strings.Contains(found, "original") || strings.Contains(found, "canary") {
		w.Errorf("a build found %s", found)
	}
	address := w.web().Address
	w.write(dir+"/.env.new", "canary")
	check(os.Rename(dir+"/.env.new", dir+"/.env"))
	w.write(dir+"/later", "canary")
	w.write(dir+"/new/later", "canary")
	for _, name := range []string{".env", "later", "new/later"} {
		equal(w, name+", written after the start", must(get("http://"+address+"/"+name)), "404")
	}
	w.prints(search, "original")
	w.fails("ls '" + w.ref.Home + "'")
	w.prints("echo own >.env; cat .env", "own")
	equal(w, "the checkout's file", string(must(os.ReadFile(dir+"/.env"))), "canary")
}

func undoing(w *world) {
	inherited := must(syscall.Open(w.home, syscall.O_RDONLY, 0)) // as a shell may leave one open
	defer syscall.Close(inherited)
	w.restartPlugin()
	w.up()
	w.prints("ls /proc/self/fd", "0\n1\n2\n3")
	w.prints(`grep -E '^(CapEff|CapPrm|CapAmb|NoNewPrivs)' /proc/self/status | cut -f2 | tr -d '0\n'`, "1")
	for _, command := range []string{`client unmount "$PWD"`, "client unmount /proc/sys", "client remount /usr", "client flush", "client vsock", "test -w /usr/bin", "test -w /etc", "test -w /proc/sys/kernel/core_pattern"} {
		w.fails(command)
	}
	equal(w, "what teardown leaves", fmt.Sprint(w.remove().Left), "[]")
}

func secrets(w *world) {
	const secret = "canary-3f9a1c"
	w.request.Egress.Rules = []runtime.Rule{{Host: "api.example.test", Mode: runtime.Sandbox, Credential: secret}}
	w.up()
	env := []runtime.Variable{{Name: "KEY", Value: secret, Secret: true}}
	w.start("jobs", `echo "key $KEY ${#KEY}"; sleep 600`, runtime.StartRequest{Kind: runtime.Worker, Process: runtime.Process{Env: env}})
	w.eventually("it prints", func() bool { return w.log("jobs") == fmt.Sprint("key **** ", len(secret)) })
	equal(w, "the variable", w.inspect().Services[0].Env[0], env[0])
	equal(w, "the variables in a list", len(w.list()[0].Services[0].Env), 0)
	w.prints(`cat /proc/[0-9]*/environ 2>/dev/null | grep -c canary || true`, "0")
	w.eventually("only the gateway's and the service's containers are left", func() bool { return len(w.containers()) <= 2 })

	for _, c := range w.containers() {
		told := must(w.engine.ContainerInspect(w.Context(), c.ID, moby.ContainerInspectOptions{})).Raw
		equal(w, "the engine's knowing the secret", bytes.Contains(told, []byte(secret)), false)
	}
	var paths []string
	for pid := range w.descendants() {
		paths = append(paths, fmt.Sprintf("/proc/%d/cmdline", pid))
	}
	_ = filepath.WalkDir(w.top, func(path string, entry fs.DirEntry, _ error) error {
		if entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return nil
	})
	for _, path := range paths {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(secret)) {
			w.Errorf("%s has the secret", path)
		}
	}
}

func toolchains(w *world) {
	for name, content := range map[string]string{
		".nvm/v22/bin/node": `cat "$(dirname "$0")/../lib/version"`, ".nvm/v22/lib/version": "22\n", ".nvm/v22/lib/token": "canary",
		".cargo/bin/cargo": "echo cargo", ".cargo/credentials.toml": "canary",
		".local/share/pipx/poetry/bin/poetry": "echo poetry", ".local/bin/other": "", ".local/share/keyring": "canary",
		"bin/mine": "echo mine", "lib/x": "canary", "project/bin/x": "", "project/lib/x": "canary", "project/.git/HEAD": "",
	} {
		w.write(w.home+"/"+name, content)
	}
	check(os.Symlink("../share/pipx/poetry/bin/poetry", w.home+"/.local/bin/poetry"))
	check(os.Symlink(w.tree.Dir, w.home+"/alias"))
	check(os.Symlink(w.home+"/lib", w.tree.Dir+"/bin"))
	w.tree.Hide = append(w.tree.Hide, w.home+"/.nvm/v22/lib/token")
	w.env = []string{
		w.env[1], "npm_config_registry=https://me:canary@registry.test", "PIP_INDEX_URL=https://index.test",
		strings.ReplaceAll("PATH=~/.nvm/v22/bin:~/.cargo/bin:~/.local/bin:~/bin:~/project/bin:~/alias/bin:~:.:", "~", w.home) + strings.TrimPrefix(w.env[0], "PATH="),
	}
	w.restartPlugin()
	w.seal().build("1", "echo $npm_config_registry $PIP_INDEX_URL")
	equal(w, "a build's settings", w.log(runtime.BuildLog), "https://index.test")
	w.prints("node; cargo; poetry; mine; grep -rl canary "+w.home+"; true", "22\ncargo\npoetry\nmine")
	w.fails("touch " + w.home + "/.nvm/v22/lib/version")
}

func rootsFiles(w *world) {
	if os.Geteuid() != 0 {
		w.Skip("the tests do not run as root")
	}
	for _, path := range []string{w.top + "/tool/bin/open", w.top + "/tool/bin/private", w.tree.Dir + "/own"} {
		w.write(path, "text")
	}
	check(os.Chmod(w.top+"/tool/bin/private", 0o640))
	check(os.Chmod(w.tree.Dir+"/own", 0o600))
	w.env[0] += ":" + w.top + "/tool/bin"
	w.restartPlugin()
	w.up()
	w.prints("cat own "+w.top+"/tool/bin/open", "texttext")
	w.fails("cat " + w.top + "/tool/bin/private")
	w.fails("test -e /etc/shadow")
}
