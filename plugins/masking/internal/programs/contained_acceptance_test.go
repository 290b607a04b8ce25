//go:build acceptance

package programs

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/containers/podmantest"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest/pgtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// overTLS starts a server, and gives the options of a URL that checks its certificate for 127.0.0.1.
func overTLS(t *testing.T) (*pgtest.Server, string) {
	t.Helper()
	web := httptest.NewTLSServer(nil)
	web.Close()
	dir := must(os.MkdirTemp("", "tls")) //nolint:usetesting // the server's user must reach it
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	pair, file := web.TLS.Certificates[0], filepath.Join(dir, "server.pem")
	content := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})...)
	if err := errors.Join(os.Chmod(dir, 0o755), os.WriteFile(file, content, 0o600), os.Chown(file, 65534, 65534)); err != nil {
		t.Fatal(err)
	}
	return pgtest.Start(t, "ssl=on", "ssl_cert_file="+file, "ssl_key_file="+file), "?sslmode=verify-full&sslrootcert=" + file
}

// A spy looks at the engine while a program is writing.
type spy struct {
	script bytes.Buffer
	look   func()
}

func (s *spy) Write(p []byte) (int, error) {
	if s.script.Len() > 0 {
		s.look()
	}
	return s.script.Write(p)
}

// sql drops the key that differs in each run.
func (s *spy) sql() string {
	return regexp.MustCompile(`(?m)^\\(un)?restrict .*`).ReplaceAllString(s.script.String(), "")
}

func TestAnImagesProgramsGiveWhatTheMachinesDoAndLeaveNothingOnTheEngine(t *testing.T) {
	engine := podmantest.Start(t)
	engine.Use(t)
	server, options := overTLS(t)
	engine.MakePostgres(t, "postgres:local", server.Bin)
	db := server.NewDatabase(t)
	db.Exec(`CREATE TABLE users AS SELECT n, 'canary' || n || '@customer.io' AS email FROM generate_series(1, 50000) n;
		CREATE TABLE empty (); SELECT count(lo_from_bytea(0, 'large')) FROM generate_series(1, 300)`)
	address, _, _ := strings.Cut(db.URL, "?")

	same := func(name string, run func(Set, Call) error) {
		t.Helper()
		here, there := &spy{look: func() {}}, &spy{look: sync.OnceFunc(func() {
			for _, c := range must(engine.ContainerList(t.Context(), client.ContainerListOptions{})).Items {
				found := must(engine.ContainerInspect(t.Context(), c.ID, client.ContainerInspectOptions{}))
				if host := found.Container.HostConfig; bytes.Contains(found.Raw, []byte(server.Password)) || host.NetworkMode != "none" || host.LogConfig.Type != "none" {
					t.Errorf("%s: the container is %s", name, found.Raw)
				}
			}
			if hits := pgtest.Search(t, filepath.Dir(strings.TrimPrefix(engine.Host, "unix://")), "canary1@", server.Password); len(hits) > 0 {
				t.Errorf("%s: the engine's disk has %v", name, hits)
			}
		})}
		var complaint bytes.Buffer
		err := errors.Join(run(In(server.Bin, ""), Call{Stdout: here}), run(In("", "postgres:local"), Call{Stdout: there, Stderr: &complaint}))
		if err != nil || here.sql() != there.sql() || !strings.Contains(there.sql(), "canary50000@") {
			t.Errorf("%s: %d bytes for %d, and %v: %s", name, there.script.Len(), here.script.Len(), err, &complaint)
		}
	}
	same("pg_dump", func(with Set, call Call) error { return with.Dump(t.Context(), address+options, call) })
	for _, format := range []string{"custom", "tar", "directory"} {
		path := filepath.Join(t.TempDir(), "dump")
		must(server.Command(t.Context(), "pg_dump", "--format="+format, "--file="+path, db.Name).Output())
		same(format, func(with Set, call Call) error {
			call.Args = []string{"--file=-", "--format=" + format}
			return with.Restore(t.Context(), Archive{Path: path}, call)
		})
	}

	image := In("", "postgres:local")
	err := image.Dump(t.Context(), strings.Replace(address, server.Password, "wrong", 1)+options, Call{})
	if err == nil || !strings.Contains(err.Error(), "refused the user or the password") {
		t.Errorf("a wrong password gave %v", err)
	}
	if err := image.Restore(t.Context(), Archive{Content: strings.NewReader("PGDMP")}, Call{Args: []string{"--file=-"}}); !errors.Is(err, ErrFailed) {
		t.Errorf("a dump that is cut off gave %v", err)
	}
}
