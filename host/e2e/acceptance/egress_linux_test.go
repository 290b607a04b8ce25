//go:build acceptance

package acceptance

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

// The name example.com is on httptest's certificate. It is never looked up, since its rule has an upstream.
const clientsManifest = `name: demo
services:
  curl: {kind: worker, command: "sh client.sh URLS; THEN"}
  go: {kind: worker, command: "./client URLS; THEN"}
  node: {kind: worker, command: "node client.mjs URLS; THEN"}
  python: {kind: worker, command: "python3 client.py URLS; THEN"}
  reach: {kind: worker, command: "python3 reach.py SOCKETS; THEN"}
egress:
  rules:
    - {host: example.com, path: /open, mode: allow, upstream: "WEB", ca: ca.pem}
    - {host: mail.test, mode: capture, provider: resend}
    - {host: rates.test, mode: mock, mock: [{status: 201, body: canned}]}
    - {host: narrow.test, path: /open, mode: allow, upstream: "TCP"}
    - {host: whole.test, mode: allow, upstream: "TCP"}
    - {host: stats.test, mode: allow, upstream: "UDP"}
`

func TestUnchangedClientsMeetEachModeAndNothingElseGetsOut(t *testing.T) {
	need(t, "curl", "node", "python3")
	p := rig.NewProject(t, "")
	var seen rig.Buffer
	web := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(&seen, r.Method, r.URL)
		fmt.Fprint(w, "real")
	}))
	defer web.Close()
	tcp, udp := witness(t, "tcp", "127.0.0.1:0", &seen), udpWitness(t, &seen)
	sockets := []string{"tcp=" + tcp, "tcp=other.test" + strings.TrimPrefix(tcp, "127.0.0.1"), "tcp=narrow.test:7", "tcp=whole.test:7", "udp=" + udp, "udp=stats.test:8125"}
	for _, path := range []string{filepath.Join(p.Dir, "s"), filepath.Join(p.Home, "s"), fmt.Sprint("@greenroom-test-", os.Getpid())} {
		sockets = append(sockets, "unix="+witness(t, "unix", path, &seen))
	}

	if err := os.CopyFS(p.Dir, os.DirFS("testdata/clients")); err != nil {
		t.Fatal(err)
	}
	run(t, p.Dir, nil, "go", "build", "-o", "client", "client.go")
	p.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})))
	p.Write("letter.json", `{"from": "shop@shop.test", "to": "ada@shop.test", "subject": "Welcome", "text": "Hello"}`)
	p.Write("greenroom.yaml", strings.NewReplacer(
		"URLS", "https://blocked.test/ https://example.com/shut https://example.com/open https://mail.test/emails https://rates.test/",
		"SOCKETS", strings.Join(sockets, " "), "THEN", "echo finished; exec sleep 600", "WEB", web.Listener.Addr().String(), "TCP", tcp, "UDP", udp,
	).Replace(clientsManifest))

	greenroom := withoutRoot(t, p)
	t.Cleanup(func() { greenroom("down") })
	greenroom("up")
	for _, service := range []string{"curl", "go", "node", "python", "reach"} {
		var log string
		rig.Eventually(t, service+" has finished", func() bool {
			log = greenroom("logs", service)
			return strings.Contains(log, "finished")
		})
		wanted := []string{"{host: blocked.test, mode: allow}", `403 {"error"`, "200 real", `200 {"id"`, "201 canned"}
		if service == "reach" {
			wanted = []string{"whole.test:7 b'heard'", "stats.test:8125 [Errno 1]"}
		}
		for _, want := range wanted {
			if !strings.Contains(log, want) {
				t.Errorf("the log of %s lacks %q:\n%s", service, want, log)
			}
		}
	}

	got := slices.Sorted(strings.Lines(seen.String()))
	if want := append(slices.Repeat([]string{"POST /open\n"}, 4), "from tcp=whole.test:7\n"); !slices.Equal(got, want) {
		t.Errorf("the servers outside saw %q, want %q", got, want)
	}
	if messages := greenroom("messages"); strings.Count(messages, "Welcome") != 4 {
		t.Errorf("want a message from each client:\n%s", messages)
	}
	report := strings.Join(strings.Fields(greenroom("egress", "--json")), "")
	if want := `"block":11,"allow":5,"sandbox":0,"capture":4,"mock":4`; !strings.Contains(report, want) {
		t.Errorf("want the counts %s in %s", want, report)
	}
}

// witness starts a server that notes each connection's first line, even an empty one, before it answers.
func witness(t *testing.T, network, address string, seen *rig.Buffer) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			line, _ := bufio.NewReader(conn).ReadString('\n')
			fmt.Fprintln(seen, strings.TrimSpace(line))
			fmt.Fprint(conn, "heard")
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func udpWitness(t *testing.T, seen *rig.Buffer) string {
	t.Helper()
	socket, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	go func() {
		datagram := make([]byte, 200)
		for n, from, err := socket.ReadFrom(datagram); err == nil; n, from, err = socket.ReadFrom(datagram) {
			fmt.Fprintf(seen, "%s", datagram[:n])
			_, _ = socket.WriteTo([]byte("heard"), from)
		}
	}()
	return socket.LocalAddr().String()
}

// withoutRoot returns a function that runs a command of greenroom, which must succeed, and gives its output.
// Where the test is root, the project becomes nobody's, with a copy of the binaries.
func withoutRoot(t *testing.T, p *rig.Project) func(args ...string) string {
	t.Helper()
	const nobody = 65534
	var as *syscall.SysProcAttr
	if os.Getuid() == 0 {
		as = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		bin := t.TempDir()
		run(t, "", nil, "cp", "-R", rig.Bin(t)+"/.", bin)
		p.Binary = filepath.Join(bin, "greenroom")
		own := func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, nobody, nobody) }
		if err := filepath.WalkDir(filepath.Dir(p.Dir), own); err != nil {
			t.Fatal(err)
		}
	}
	return func(args ...string) string {
		t.Helper()
		cmd := p.Command(append(args, "--allow", "all")...)
		cmd.SysProcAttr = as
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("greenroom %s: %v\n%s", args, err, out)
		}
		return string(out)
	}
}
