//go:build unix

package agent

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/greenroom-dev/greenroom/containers/tunnel"
)

// lent is a folder of named pipes. A program reads each as a file, once, and no byte is stored.
type lent struct {
	mu  sync.Mutex
	dir string
	// unread are in the order of their numbers, and next is the one after the last that was opened.
	unread []string
	next   int
}

func (l *lent) make(dir string, names []string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	l.dir, l.unread = dir, names
	err := os.Mkdir(dir, 0o755)
	for _, name := range names {
		err = cmp.Or(err, syscall.Mkfifo(filepath.Join(dir, name), 0o644))
	}
	return err
}

func (l *lent) feed(conn *tunnel.Conn) {
	name, file := l.await()
	if file == nil {
		conn.Answer(tunnel.Refusal("every lent file has been read"))
		return
	}
	defer file.Close()
	if conn.Answer(nil) && conn.Send(name) == nil {
		_, _ = io.Copy(file, conn)
	}
}

// await polls, as nothing reports a reader that waits at a pipe, and a blocked open for each would take a thread.
func (l *lent) await() (string, *os.File) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.unread) > 0 {
		began := time.Now()
		for step := range l.unread {
			// The likeliest is tried often, or many small files would each wait for a whole round.
			for _, i := range []int{l.next % len(l.unread), (l.next + step) % len(l.unread)} {
				name := l.unread[i]
				if file, err := os.OpenFile(filepath.Join(l.dir, name), os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
					_ = os.Remove(file.Name())
					l.unread, l.next = slices.Delete(l.unread, i, i+1), i
					return name, file
				}
			}
		}
		time.Sleep(max(time.Millisecond, time.Since(began)))
	}
	return "", nil
}
