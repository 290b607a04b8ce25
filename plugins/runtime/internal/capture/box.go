// Package capture answers as mail, SMS and chat providers do, and keeps the messages instead of delivering them.
// It takes any credential, or none, and keeps none.
package capture

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// What a box keeps. Past either, the oldest messages go.
const (
	mostMessages = 1000
	mostBytes    = 64 << 20
)

// A Box keeps messages in a folder, a file each. It may be used concurrently, but a folder has one Box at a time.
type Box struct {
	dir           string
	verifications verifications

	mu     sync.Mutex
	kept   []entry // oldest first
	bytes  int64
	closed bool
}

type entry struct{ id, size int64 }

// Open returns the box in dir, with what an earlier one left there.
func Open(dir string) (*Box, error) {
	b := &Box{dir: filepath.Join(dir, folder)}
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the folder for captured messages: %w", err)
	}
	ids, err := list(b.dir)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		info, err := os.Stat(file(b.dir, id))
		if err != nil {
			return nil, err
		}
		b.kept, b.bytes = append(b.kept, entry{id, info.Size()}), b.bytes+info.Size()
	}
	return b, nil
}

// Close waits for a message that is being written, and refuses later ones.
func (b *Box) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	return nil
}

// keep returns once a reader can see the message. A rename puts it there, so a kill leaves all of it or none.
func (b *Box) keep(provider string, l letter) error {
	m := l.message(provider)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return fs.ErrClosed
	}
	m.ID, m.At = 1, time.Now().UTC()
	if len(b.kept) > 0 {
		m.ID = b.kept[len(b.kept)-1].id + 1
	}
	data, err := encode(m)
	if err != nil {
		return err
	}
	draft := filepath.Join(b.dir, "draft")
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	if err := os.Rename(draft, file(b.dir, m.ID)); err != nil {
		return err
	}
	b.kept, b.bytes = append(b.kept, entry{m.ID, int64(len(data))}), b.bytes+int64(len(data))
	return b.prune()
}

func (b *Box) prune() error {
	for len(b.kept) > mostMessages || b.bytes > mostBytes {
		if err := os.Remove(file(b.dir, b.kept[0].id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		b.kept, b.bytes = b.kept[1:], b.bytes-b.kept[0].size
	}
	return nil
}
