package gateway

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// The log is one file of JSON lines: a summary of all that came before, then an entry for each decision.
// When the entries pass maxEntryBytes, a file with a new summary is renamed over it, so a reader
// always finds every decision counted once.
const (
	journalName   = "decisions.jsonl"
	maxEntryBytes = 1 << 20
	// spoiled replaces the first byte of a log that has missed a decision.
	spoiled = '!'
)

type entry struct {
	runtime.Decision
	Count int64
	// Was is the earlier entry that this one corrects, if any.
	Was *runtime.Decision `json:",omitempty"`
}

type journal struct {
	mu      sync.Mutex
	path    string
	file    *os.File
	written int
	summary *summary
	failure error
}

// openJournal goes on from the log that dir has, if any.
func openJournal(dir string) (*journal, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	j := &journal{path: filepath.Join(dir, journalName)}
	var err error
	if j.summary, err = readSummary(j.path); errors.Is(err, fs.ErrNotExist) {
		j.summary = &summary{}
	} else if err != nil {
		return nil, unreadableLog(err)
	}
	return j, j.compact()
}

func (j *journal) add(d runtime.Decision, count int64) error {
	return j.write(entry{Decision: clipped(d), Count: count})
}

// A note is one decision's place in the log. It is written before anything leaves, and again with the outcome.
type note struct {
	log  *journal
	last *runtime.Decision
}

func (n *note) write(d runtime.Decision) error {
	e := entry{Decision: clipped(d), Count: 1, Was: n.last}
	if e.Was != nil {
		e.At = e.Was.At
	}
	n.last = &e.Decision
	return n.log.write(e)
}

// write hands an entry to the kernel, so that other processes see it and it outlives this one.
func (j *journal) write(e entry) error {
	line, err := json.Marshal(e)
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.failure != nil {
		return j.failure
	}
	if err == nil && j.written > maxEntryBytes {
		err = j.compact()
	}
	if err == nil {
		_, err = j.file.Write(append(line, '\n'))
	}
	if err != nil {
		j.spoil(err)
		return err
	}
	j.written += len(line) + 1
	j.summary.add(e)
	return nil
}

// clipped also makes text what it will be once read back, so that writer and reader tally alike.
func clipped(d runtime.Decision) runtime.Decision {
	clip := func(text string, size int) string { return strings.ToValidUTF8(text[:min(len(text), size)], "?") }
	d.Host, d.Method, d.Path = clip(d.Host, 253), clip(d.Method, 32), clip(d.Path, 512)
	return d
}

func (j *journal) compact() error {
	file, err := os.OpenFile(j.path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err = json.NewEncoder(file).Encode(j.summary.traffic(maxRecent)); err == nil {
		err = os.Rename(file.Name(), j.path)
	}
	if err != nil {
		return errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if j.file != nil {
		j.file.Close()
	}
	j.file, j.written = file, 0
	return nil
}

// spoil makes readers fail, in ways that need no room on the disk.
func (j *journal) spoil(cause error) {
	j.failure = cause
	if _, err := j.file.WriteAt([]byte{spoiled}, 0); err != nil && os.Truncate(j.path, 0) != nil {
		os.Remove(j.path)
	}
}

// err is not nil once decisions can no longer be logged. Nothing goes out then.
func (j *journal) err() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.failure
}

func (j *journal) close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if errors.Is(j.failure, net.ErrClosed) {
		return nil
	}
	j.failure = net.ErrClosed
	return j.file.Close()
}
