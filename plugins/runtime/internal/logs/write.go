// Package logs keeps what an environment's processes write, within bounds.
package logs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	// MaxLine is the most bytes that are kept of a line.
	MaxLine = 8 << 10
	// MaxFile bounds each of a log's two files.
	MaxFile = 1 << 20

	// A stream is read at one batch a pause at most, so a flood slows only its writer.
	batch = 64 << 10
	pause = 10 * time.Millisecond
	// lineCost is what a line counts for beside its text.
	lineCost = 64

	current = ".log"
	older   = ".old"
	dropped = ".dropped"
)

// A Book is a folder of logs, which has one writing process.
type Book struct {
	dir string
	mu  sync.Mutex
}

// Open makes the folder if need be.
func Open(dir string) (*Book, error) {
	return &Book{dir: dir}, os.Mkdir(dir, 0o700)
}

// Note adds a line of the runtime's own.
func (b *Book) Note(name, format string, args ...any) {
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ")
	b.write(name, entry(nil, "runtime", text, false))
}

// Copy logs a stream to its end, with its secrets masked.
func (b *Book) Copy(name, stream string, from io.Reader, secrets *strings.Replacer) {
	lines := bufio.NewReaderSize(from, batch)
	var pending []byte
	var skipping bool
	read, since := 0, time.Now()
	for {
		line, err := lines.ReadSlice('\n')
		long := errors.Is(err, bufio.ErrBufferFull)
		if !skipping && len(line) > 0 {
			pending = entry(pending, stream, secrets.Replace(strings.TrimRight(string(line), "\r\n")), long)
		}
		skipping = long
		if next, _ := lines.Peek(lines.Buffered()); len(pending) >= batch || bytes.IndexByte(next, '\n') < 0 {
			b.write(name, pending)
			pending = pending[:0]
		}
		if err != nil && !long {
			return
		}
		if read += len(line) + lineCost; read >= batch {
			time.Sleep(pause - time.Since(since))
			read, since = 0, time.Now()
		}
	}
}

func entry(to []byte, stream, text string, cut bool) []byte {
	if len(text) > MaxLine {
		text, cut = text[:MaxLine], true
	}
	return fmt.Appendf(to, "%d %s %t %s\n", time.Now().UnixNano(), stream, cut, text)
}

// write drops what the disk does not take: a full disk must not stop a service.
func (b *Book) write(name string, entries []byte) {
	if len(entries) == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	path := filepath.Join(b.dir, name)
	if info, err := os.Stat(path + current); err == nil && info.Size()+int64(len(entries)) > MaxFile {
		if os.Remove(path+older) == nil {
			_ = os.WriteFile(path+dropped, nil, 0o600)
		}
		_ = os.Rename(path+current, path+older)
	}
	if f, err := os.OpenFile(path+current, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = f.Write(entries)
		_ = f.Close()
	}
}
