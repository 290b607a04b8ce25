package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/launch"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const (
	// serveFlag makes a copy of the bench the server inside a seal.
	serveFlag  = "--serve"
	sealedPort = 8080
)

// serveTrivially answers requests that have no body. It does so little that the generator sets the pace.
func serveTrivially(listener net.Listener) {
	answer := fmt.Appendf(nil, "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(callBody), callBody)
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				if len(lines.Bytes()) == 0 {
					_, _ = conn.Write(answer) // the next read fails too
				}
			}
		}()
	}
}

func serveSealed() {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", fmt.Sprint("127.0.0.1:", sealedPort))
	if err != nil {
		log.Fatal(err)
	}
	serveTrivially(listener)
	os.Exit(1)
}

// loadSealed sends to the same server inside a real seal, by both ways in.
func (b *bench) loadSealed(ctx context.Context) (_ row, err error) {
	process, err := launch.Start(ctx, launch.Options{Path: filepath.Join(b.bin, "greenroom-plugin-runtime"), Env: []string{"PATH=/usr/bin:/bin"}, Output: os.Stderr})
	if err != nil {
		return row{}, err
	}
	defer process.Stop()
	plugin, ref := runtime.NewClient(process.Conn), runtime.Ref{Home: filepath.Join(b.dir, "runtimes"), ID: "load"}
	defer func() {
		_, errRemove := plugin.Remove(context.WithoutCancel(ctx), &runtime.RemoveRequest{Environment: ref})
		err = errors.Join(err, errRemove)
	}()
	service, err := b.startSealed(ctx, plugin, ref)
	if err != nil {
		return row{}, err
	}
	took := samples{}
	for range b.rounds {
		direct, errDirect := b.flatOut(ctx, load.Target{Address: service.Address, Direct: service.Direct})
		relayed, errRelayed := b.flatOut(ctx, load.Target{Address: service.Address})
		if err := errors.Join(errDirect, errRelayed); err != nil {
			return row{}, err
		}
		took.add("direct", direct.wallEach())
		took.add("relayed", relayed.wallEach())
	}
	direct, relayed := took.median("direct"), took.median("relayed")
	return row{
		name: "load into a seal, time per request", unit: "µs", ours: direct, peer: relayed, mode: "through its port", limit: relayed, target: "the peer's",
		note: fmt.Sprintf("%.0f requests a second, against %.0f.", 1e6/direct, 1e6/relayed),
	}, nil
}

func (b *bench) startSealed(ctx context.Context, plugin runtime.Plugin, ref runtime.Ref) (*runtime.Status, error) {
	tree := runtime.Tree{Dir: filepath.Join(b.dir, "trivial")}
	self, err := os.ReadFile("/proc/self/exe")
	if err := errors.Join(err, os.Mkdir(tree.Dir, 0o755), os.WriteFile(filepath.Join(tree.Dir, "bench"), self, 0o755)); err != nil {
		return nil, err
	}
	if _, err := plugin.Seal(ctx, &runtime.SealRequest{Environment: ref, Expires: time.Now().Add(time.Hour), Throwaway: true}); err != nil {
		return nil, err
	}
	if _, err := plugin.Build(ctx, &runtime.BuildRequest{Environment: ref, Tree: tree, Cache: filepath.Join(b.dir, "builds"), Timeout: time.Minute}); err != nil {
		return nil, err
	}
	service, err := plugin.Start(ctx, &runtime.StartRequest{
		Environment: ref, Kind: runtime.Web, Port: sealedPort, Health: runtime.Health{Timeout: time.Minute},
		Process: runtime.Process{Name: "web", Command: "./bench " + serveFlag},
	})
	if err == nil && service.Phase != runtime.Ready {
		err = fmt.Errorf("the sealed server is %s", service.Phase)
	}
	return service, err
}
