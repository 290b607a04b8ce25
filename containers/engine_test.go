//go:build unix

package containers

import (
	"archive/tar"
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// TestMain acts as ssh, with an engine at its far end, for a test that has linked the binary under that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "ssh" {
		m.Run()
		return
	}
	if args := strings.Join(os.Args[1:], " "); args != "-T -o BatchMode=yes -l me -p 2222 -- far.test docker system dial-stdio" {
		log.Fatal("no login with ", args)
	}
	for in := bufio.NewReader(os.Stdin); ; {
		req, err := http.ReadRequest(in)
		if err != nil {
			return
		}
		answer := httptest.NewRecorder()
		docker(nil).ServeHTTP(answer, req)
		res := answer.Result()
		res.Request, res.ContentLength = req, int64(answer.Body.Len())
		_, _ = res.Write(os.Stdout), res.Body.Close()
	}
}

// docker answers as Docker's API reference has it, for what only Docker does. The acceptance tests have a real Podman.
func docker(rest http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/_ping":
			w.Header().Set("Api-Version", "1.47")
		case "/v1.47/version":
			fmt.Fprint(w, `{"Version": "27.3.1", "Os": "linux", "Arch": "arm64", "Components": [{"Name": "Engine"}]}`)
		default:
			rest(w, r)
		}
	}
}

// newUser gives the test an empty home, whose bin is first in PATH, and none of the variables of whoever runs it.
func newUser(t *testing.T) (write func(name, text string)) {
	t.Helper()
	home := t.TempDir()
	for _, name := range Env {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+"/bin")
	return func(name, text string) {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
}

func serve(t *testing.T, rest http.HandlerFunc) *Engine {
	t.Helper()
	server := httptest.NewServer(docker(rest))
	t.Cleanup(server.Close)
	t.Setenv("DOCKER_HOST", server.Listener.Addr().String())
	return connect(t)
}

func connect(t *testing.T) *Engine {
	t.Helper()
	engine, err := Connect(t.Context())
	if err != nil || engine.Name != "Docker 27.3.1" || *engine.arch.Load() != "arm64" {
		t.Fatalf("connected to %+v: %v", engine, err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	return engine
}

func explains(t *testing.T, cause, fix string) func(any, error) {
	t.Helper()
	return func(_ any, err error) {
		t.Helper()
		if known, ok := errors.AsType[*sdk.Error](err); !ok || !strings.Contains(known.Message, cause) || !strings.Contains(known.Next, fix) {
			t.Errorf("got %#v, want %q and %q", err, cause, fix)
		}
	}
}

func contextFile(kind, name, file string) string {
	return fmt.Sprintf(".docker/contexts/%s/%x/%s", kind, sha256.Sum256([]byte(name)), file)
}

func TestTheEngineIsChosenInTheOrderOfTheDockerCLI(t *testing.T) {
	write := newUser(t)
	chosen := func(want string) {
		t.Helper()
		if all, err := endpoints(); err != nil || !slices.ContainsFunc(all, func(e Endpoint) bool { return e.Source == want }) {
			t.Errorf("found %+v and %v, want %s", all, err, want)
		}
	}
	write(".colima/default/docker.sock", "")
	chosen("the usual socket of Colima")
	for _, name := range []string{"one", "two"} {
		write(contextFile("meta", name, "meta.json"), `{"Endpoints": {"docker": {"Host": "unix:///`+name+`"}}}`)
	}
	write(".docker/config.json", `{"currentContext": `)
	explains(t, "config.json cannot be read", "Mend")(endpoints())
	write(".docker/config.json", "\uFEFF{\"currentContext\": \"one\"}\r\n")
	chosen("the Docker context one")
	t.Setenv("DOCKER_CONTEXT", "two")
	chosen("the Docker context two")
	t.Setenv("DOCKER_CONTEXT", "three")
	explains(t, `no Docker context named "three"`, "docker context ls")(endpoints())
	t.Setenv("DOCKER_HOST", "ftp://far.test")
	explains(t, "(DOCKER_HOST) cannot be used", "unix://")(Connect(t.Context()))
}

func TestTLS(t *testing.T) {
	write := newUser(t)
	server := httptest.NewUnstartedServer(docker(nil))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	host, authority := "tcp://"+server.Listener.Addr().String(), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	write(contextFile("meta", "far", "meta.json"), `{"Endpoints": {"docker": {"Host": "`+host+`"}}}`)
	write(contextFile("tls", "far", "docker/ca.pem"), authority)
	t.Setenv("DOCKER_CONTEXT", "far")
	connect(t)

	t.Setenv("DOCKER_HOST", host)
	t.Setenv("DOCKER_TLS_VERIFY", "1")
	explains(t, "certificate", "DOCKER_CERT_PATH")(Connect(t.Context()))
	write(".docker/ca.pem", authority)
	connect(t)
}

func TestSSH(t *testing.T) {
	write := newUser(t)
	write("bin/other", "")
	self, _ := os.Executable()
	if err := os.Symlink(self, os.Getenv("PATH")+"/ssh"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("DOCKER_HOST", "ssh://me@far.test:2222")
	connect(t)
	t.Setenv("DOCKER_HOST", "ssh://far.test")
	explains(t, "no login with", "without a prompt")(Connect(t.Context()))
}

func TestAPullHasTheLoginForItsRegistryAlone(t *testing.T) {
	write := newUser(t)
	write(".docker/config.json", `{"auths": {"https://index.docker.io/v1/": {"auth": "bWU6aHViOjE="}}, "credHelpers": {"ghcr.test": "own"}}`)
	write("bin/docker-credential-own", "#!/bin/sh\nread at\necho '{\"Username\": \"me\", \"Secret\": \"for '$at'\"}'")
	engine := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			http.NotFound(w, r)
			return
		}
		sent, _ := base64.URLEncoding.DecodeString(r.Header.Get("X-Registry-Auth"))
		fmt.Fprintf(w, `{"status": "Pulling"} {"errorDetail": {"message": %q}}`, "denied: <"+string(sent)+">")
	})
	for name, want := range map[string][2]string{
		"redis:7": {`"password":"hub:1"`, "docker login docker.io"}, "ghcr.test/a/b": {`"password":"for ghcr.test"`, "ghcr.test"}, "other.test/a": {"<>", "other.test"},
	} {
		explains(t, want[0], want[1])(engine.Image(t.Context(), name, io.Discard))
	}
}

func TestDockerBuildsWithBuildKitWhereItsCLIHasThat(t *testing.T) {
	write := newUser(t)
	engine := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, `{"stream": "classic\n"} {"errorDetail": {"code": 3, "message": "it returned a non-zero code: 3"}}`)
	})
	build := Build{
		Tag: "a:1", Dockerfile: "D", Args: map[string]string{"A": "b c"}, Labels: Labels{"l": "1"}, Modern: true,
		Context: func(files *tar.Writer) error { return AddFile(files, "D", 0o644, nil) },
	}
	var out strings.Builder
	if failure, ok := errors.AsType[*Failure](engine.Build(t.Context(), build, &out)); !ok || failure.Code != 3 {
		t.Errorf("the failure is %+v", failure)
	}
	write("bin/docker", "#!/bin/sh\nprintf '%s|' \"$DOCKER_HOST\" \"$@\"; PATH=/usr/bin:/bin tar -tf - 2>/dev/null; true")
	want := "classic\n" + engine.Endpoint.Host + "|build|--progress=plain|--load|--tag=a:1|--file=D|--target=|--build-arg=A=b c|--label=l=1|-|D\n"
	if err := engine.Build(t.Context(), build, &out); err != nil || out.String() != want {
		t.Errorf("the builds gave %v and %q, want %q", err, &out, want)
	}
}
