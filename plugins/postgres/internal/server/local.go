package server

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/greenroom-dev/greenroom/containers/disk"
)

// A Local cluster has its data in its folder. It runs the programs in Bin, as an unprivileged user where this process is root.
type Local struct {
	Place

	Bin string
}

func (c Local) data() string { return filepath.Join(c.Dir, "data") }

// Init implements Cluster.
func (c Local) Init(ctx context.Context, password string) error {
	if err := ownFolder(c.data()); err != nil {
		return err
	}
	// A file in the data folder would make initdb refuse it, and one that is inherited needs no way through its parents.
	file, err := os.CreateTemp(c.Dir, "password")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.WriteAt([]byte(password+"\n"), 0); err != nil {
		return err
	}
	if err := give(file.Name()); err != nil {
		return err
	}
	p, err := c.start("initdb", file, initArgs("/dev/fd/4"))
	if err != nil {
		return err
	}
	return p.finish(ctx)
}

// Start implements Cluster. Each of the server's processes holds the lock.
func (c Local) Start(ctx context.Context, held *os.File, settings []string) (*Process, error) {
	if err := makeSocketFolder(c.Socket); err != nil {
		return nil, err
	}
	// The caller's lock shows these to be stale, though their process id may be in use again.
	status := filepath.Join(c.data(), pidFile)
	_ = os.Remove(status)
	_ = os.Remove(filepath.Join(c.Socket, socketName+".lock"))
	found, _ := os.ReadDir(filepath.Join(c.data(), "base"))
	p, err := c.start("postgres", held, serverArgs(c.Socket, settings))
	if err != nil {
		return nil, err
	}
	p.Disk = localDisk(c.data())
	for _, entry := range found {
		p.Found = append(p.Found, entry.Name())
	}
	return p, p.await(ctx, func() ([]byte, error) { return os.ReadFile(status) })
}

// start gives the program its data folder as file 3, and extra as file 4.
func (c Local) start(program string, extra *os.File, args []string) (*Process, error) {
	user, err := account()
	if err != nil {
		return nil, err
	}
	data, err := os.Open(c.data())
	if err != nil {
		return nil, err
	}
	defer data.Close()
	p := newProcess(program)
	cmd := exec.Command(filepath.Join(c.Bin, program), args...) //nolint:noctx // it is stopped by the signal that suits it
	cmd.Dir, cmd.Env = "/", []string{"LC_ALL=C", "TZ=UTC", "PATH=/usr/bin:/bin"}
	cmd.Stderr, cmd.ExtraFiles = &p.said, []*os.File{data, extra}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user}
	p.signal = func(signal syscall.Signal) { _ = cmd.Process.Signal(signal) }
	started := make(chan error)
	go func() {
		defer close(p.Ended)
		err := confine(cmd, c)
		if err == nil {
			err = cmd.Start()
		}
		started <- err
		if err == nil {
			p.err = cmd.Wait()
		}
	}()
	return p, <-started
}

// Dump implements Cluster.
func (c Local) Dump(ctx context.Context, env, args []string, to io.Writer) error {
	cmd := exec.CommandContext(ctx, filepath.Join(c.Bin, "pg_dump"), args...)
	cmd.Env, cmd.Stdout = append([]string{"PGHOST=" + c.Socket}, env...), to
	return cmd.Run()
}

// Sync implements Cluster.
func (c Local) Sync(ctx context.Context) error { return disk.SyncTree(ctx, c.Dir) }

// Bytes implements Cluster.
func (c Local) Bytes() int64 { return disk.Size(c.Dir) }

// Lost implements Cluster.
func (Local) Lost(context.Context) bool { return false }

// Erase implements Cluster.
func (Local) Erase(context.Context) error { return nil }

type localDisk string

func (d localDisk) Free(context.Context) (int64, error) { return disk.Free(string(d)) }

func (d localDisk) Remove(_ context.Context, name string) error {
	data, err := os.OpenRoot(string(d))
	if err != nil {
		return err
	}
	defer data.Close()
	return data.RemoveAll(name)
}
