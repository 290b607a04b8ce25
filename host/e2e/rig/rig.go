// Package rig drives the built binaries as an MCP client, a script or a person would.
package rig

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/store"
)

// patience bounds every wait, so that a hang fails its test instead of the run.
const patience = 60 * time.Second

// Root returns the top of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

var build = sync.OnceValues(func() (string, error) {
	if built := os.Getenv("GREENROOM_TEST_BIN"); built != "" {
		return filepath.Abs(built)
	}
	bin := filepath.Join(Root(), ".cache", "test-bin")
	unlock, err := store.Lock(bin+".lock", true)
	if err != nil {
		return "", err
	}
	defer unlock()
	out, err := exec.Command("make", "-C", Root(), "build", "BIN="+bin, "VERSION=test").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("make build: %w\n%s", err, out)
	}
	return bin, nil
})

// Bin builds greenroom and its plugins, once, and returns their folder.
func Bin(tb testing.TB) string {
	tb.Helper()
	bin, err := build()
	if err != nil {
		tb.Fatal(err)
	}
	return bin
}

// Eventually waits until a condition holds.
func Eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Corpus returns the path of a file in the corpus of real specs, and skips the test without it.
func Corpus(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv("GREENROOM_CORPUS")
	if dir == "" {
		dir = filepath.Join(Root(), "..", "shared", "corpus")
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("the corpus is absent; set GREENROOM_CORPUS to its folder to run this test (%v)", err)
	}
	return path
}

// A Buffer collects a process's output while a test reads it.
type Buffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(p)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}
