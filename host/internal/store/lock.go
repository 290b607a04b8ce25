package store

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/atomicfile"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
)

// Lock waits for a lock on a file in the state folder, against other processes
// and other goroutines alike.
func Lock(path string, exclusive bool) (unlock func(), err error) {
	return lock(path, exclusive, true)
}

// TryLock is Lock without the wait. Its unlock is nil where the lock is held.
func TryLock(path string, exclusive bool) (unlock func(), err error) {
	return lock(path, exclusive, false)
}

// LockWithin is an exclusive Lock that gives up, with context.DeadlineExceeded.
func LockWithin(path string, limit time.Duration) (unlock func(), err error) {
	type outcome struct {
		unlock func()
		err    error
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	done := make(chan outcome)
	go func() {
		unlock, err := Lock(path, true)
		select {
		case done <- outcome{unlock, err}:
		case <-ctx.Done():
			if err == nil {
				unlock()
			}
		}
	}()
	select {
	case got := <-done:
		return got.unlock, got.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// WriteFile replaces a private file in the state folder, all at once.
func WriteFile(path string, data []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = atomicfile.Write(path, data, 0o600)
	}
	if err != nil {
		return fault.StateUnavailable.New("cannot write %s: %v", path, err)
	}
	return nil
}
