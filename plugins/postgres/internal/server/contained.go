package server

import (
	"context"
	"io"
	"net"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/containers/box"
	"github.com/greenroom-dev/greenroom/containers/disk"
)

// The folders of a volume. The image's own PGDATA, which moved in 18, is not used.
const (
	dataInside = box.Volume + "/data"
	// socketInside is in the volume so that pg_dump, in a container of its own, finds it.
	socketInside = box.Volume + "/socket"
)

const (
	// sizeFile, in the folder, has the volume's size, so that listing goldens starts no container.
	sizeFile     = "volume.size"
	measureEvery = 2 * time.Second
)

// A Contained cluster has its data in a volume, and runs an image's programs in containers with no network.
type Contained struct {
	Place

	Image  string
	Volume Volume
}

func (c Contained) open(ctx context.Context) (*box.Box, error) {
	return box.Open(ctx, box.Spec{Image: c.Image, Beside: "postgres", User: "postgres", Volume: c.Volume.Name})
}

// Init implements Cluster.
func (c Contained) Init(ctx context.Context, password string) error {
	if err := c.Volume.make(ctx); err != nil {
		return err
	}
	b, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer b.Close()
	const passwordFile = box.Scratch + "/password"
	if err := b.Write(ctx, passwordFile, []byte(password+"\n")); err != nil {
		return err
	}
	for _, folder := range []string{dataInside, socketInside} {
		if err := b.Mkdir(ctx, folder); err != nil {
			return err
		}
	}
	p, err := startIn(ctx, b, "initdb", initArgs(passwordFile))
	if err != nil {
		return err
	}
	return p.finish(ctx)
}

// Start implements Cluster. This process serves the socket, and the container ends with it.
func (c Contained) Start(ctx context.Context, _ *os.File, settings []string) (*Process, error) {
	if err := makeSocketFolder(c.Socket); err != nil {
		return nil, err
	}
	// A killed process's server may be there yet, and one in another container cannot be told from its lock files.
	if err := box.Vacate(ctx, c.Volume.Name); err != nil {
		return nil, err
	}
	b, err := c.open(ctx)
	if err != nil {
		return nil, err
	}
	status := path.Join(dataInside, pidFile)
	_ = b.Remove(ctx, status)
	_ = b.Remove(ctx, path.Join(socketInside, socketName+".lock"))
	found, _ := b.List(ctx, path.Join(dataInside, "base"))
	p, err := startIn(ctx, b, "postgres", serverArgs(socketInside, settings))
	if err != nil {
		b.Close()
		return nil, err
	}
	p.Disk, p.Found = volumeDisk{b}, found
	if err := p.await(ctx, func() ([]byte, error) { return b.Read(ctx, status) }); err != nil {
		return nil, err
	}
	if err := c.serve(ctx, b, p); err != nil {
		p.Abort()
		return nil, err
	}
	return p, nil
}

// startIn runs a box's one program. The box goes with it.
func startIn(ctx context.Context, b *box.Box, program string, args []string) (*Process, error) {
	p := newProcess(program)
	running, err := b.Start(ctx, box.Command{Program: program, Args: args, Env: []string{"LC_ALL=C", "TZ=UTC", "PGDATA=" + dataInside}, Stderr: &p.said})
	if err != nil {
		return nil, err
	}
	p.signal = running.Signal
	go func() {
		defer close(p.Ended)
		defer b.Close()
		p.err = running.Wait()
	}()
	return p, nil
}

// serve leads the local socket to the server's, and keeps sizeFile true, until the server ends.
func (c Contained) serve(ctx context.Context, b *box.Box, p *Process) error {
	socket := filepath.Join(c.Socket, socketName)
	_ = os.Remove(socket)
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return err
	}
	go b.Forward(listener, path.Join(socketInside, socketName))
	go func() {
		defer listener.Close()
		for {
			_ = c.measure(ctx, b)
			select {
			case <-p.Ended:
				return
			case <-time.After(measureEvery):
			}
		}
	}()
	return give(socket)
}

func (c Contained) measure(ctx context.Context, b *box.Box) error {
	size, err := b.Size(ctx, dataInside)
	if err != nil || size == c.measured() {
		return err
	}
	file := filepath.Join(c.Dir, sizeFile)
	if err := os.WriteFile(file+".new", strconv.AppendInt(nil, size, 10), 0o600); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}

func (c Contained) measured() int64 {
	text, _ := os.ReadFile(filepath.Join(c.Dir, sizeFile))
	size, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	return size
}

// Dump implements Cluster.
func (c Contained) Dump(ctx context.Context, env, args []string, to io.Writer) error {
	b, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer b.Close()
	return b.Run(ctx, box.Command{Program: "pg_dump", Args: args, Env: append([]string{"PGHOST=" + socketInside, "PGPORT=5432"}, env...), Stdout: to})
}

// Sync implements Cluster.
func (c Contained) Sync(ctx context.Context) error {
	b, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer b.Close()
	if err := b.Sync(ctx, box.Volume); err != nil {
		return err
	}
	if err := c.measure(ctx, b); err != nil {
		return err
	}
	return disk.SyncTree(ctx, c.Dir)
}

// Bytes implements Cluster.
func (c Contained) Bytes() int64 { return disk.Size(c.Dir) + c.measured() }

// Lost implements Cluster.
func (c Contained) Lost(ctx context.Context) bool { return c.Volume.lost(ctx) }

// Erase implements Cluster.
func (c Contained) Erase(ctx context.Context) error { return c.Volume.Remove(ctx) }

type volumeDisk struct{ box *box.Box }

func (d volumeDisk) Free(ctx context.Context) (int64, error) { return d.box.Free(ctx, box.Volume) }

func (d volumeDisk) Remove(ctx context.Context, name string) error {
	return d.box.Remove(ctx, path.Join(dataInside, name))
}
