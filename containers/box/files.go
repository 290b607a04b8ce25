package box

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/greenroom-dev/greenroom/containers/box/agent"
	"github.com/greenroom-dev/greenroom/containers/tunnel"
)

func (b *Box) do(ctx context.Context, order agent.Order) (result agent.Result, err error) {
	conn, err := b.ask(ctx, order)
	if err != nil {
		return result, err
	}
	defer conn.Close()
	err = conn.Receive(&result)
	return result, b.explain(ctx, err)
}

// Mkdir makes a folder that only the user can enter.
func (b *Box) Mkdir(ctx context.Context, path string) error {
	_, err := b.do(ctx, agent.Order{Verb: agent.Mkdir, Path: path})
	return err
}

// Write makes a small file that only the user can read.
func (b *Box) Write(ctx context.Context, path string, content []byte) error {
	_, err := b.do(ctx, agent.Order{Verb: agent.Write, Path: path, Content: content})
	return err
}

// Read returns a small file.
func (b *Box) Read(ctx context.Context, path string) ([]byte, error) {
	result, err := b.do(ctx, agent.Order{Verb: agent.Read, Path: path})
	return result.Content, err
}

// List names what is in a folder.
func (b *Box) List(ctx context.Context, path string) ([]string, error) {
	result, err := b.do(ctx, agent.Order{Verb: agent.List, Path: path})
	return result.Names, err
}

// Remove deletes a file or a folder, which may be absent.
func (b *Box) Remove(ctx context.Context, path string) error {
	_, err := b.do(ctx, agent.Order{Verb: agent.Remove, Path: path})
	return err
}

// Size adds up the files in a folder.
func (b *Box) Size(ctx context.Context, path string) (int64, error) {
	result, err := b.do(ctx, agent.Order{Verb: agent.Size, Path: path})
	return result.Bytes, err
}

// Free is the room on a folder's disk.
func (b *Box) Free(ctx context.Context, path string) (int64, error) {
	result, err := b.do(ctx, agent.Order{Verb: agent.Free, Path: path})
	return result.Bytes, err
}

// Sync makes a folder durable, with all that is in it.
func (b *Box) Sync(ctx context.Context, path string) error {
	_, err := b.do(ctx, agent.Order{Verb: agent.Sync, Path: path})
	return err
}

// Lend shows the files of a local folder at a path in Scratch, as pipes: each can be read once, and none is stored.
// If one cannot be read here, fail is called before its reader sees an end.
func (b *Box) Lend(ctx context.Context, dir, path string, fail func(error)) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	names := map[string]bool{}
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	if _, err := b.do(ctx, agent.Order{Verb: agent.Lend, Path: path, Names: slices.Collect(maps.Keys(names))}); err != nil {
		return err
	}
	go func() {
		for {
			conn, err := b.ask(ctx, agent.Order{Verb: agent.Feed})
			if err != nil {
				return
			}
			go feed(conn, dir, names, fail) // a reader may have several open
		}
	}()
	return nil
}

func feed(conn *tunnel.Conn, dir string, names map[string]bool, fail func(error)) {
	defer conn.Close()
	var name string
	if conn.Receive(&name) != nil || !names[name] {
		return
	}
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		fail(err)
		return
	}
	defer file.Close()
	pour(conn, file, fail)
	_, _ = io.Copy(io.Discard, conn) // until the helper has passed it all on
}

// pour tells of a failure to read. One to write only means that the program has had enough.
func pour(conn *tunnel.Conn, from io.Reader, fail func(error)) {
	for buffer := make([]byte, 128<<10); ; {
		n, err := from.Read(buffer)
		if _, err := conn.Write(buffer[:n]); err != nil {
			return
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				fail(err)
			}
			_ = conn.CloseWrite()
			return
		}
	}
}
