package system_test

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk/system"
)

func TestABatchFileGetsItsWordsAsText(t *testing.T) {
	got, err := system.BatchLine([]string{`C:\Program Files\npx.cmd`, "-y", "a&b", "", `C:\my docs\`, `C:\docs\`})
	if want := `"C:\Program Files\npx.cmd" -y "a&b" "" "C:\my docs\\" C:\docs\`; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	for _, word := range []string{`say "hi"`, "%PATH%", "two\nlines"} {
		if line, err := system.BatchLine([]string{"npx.cmd", word}); err == nil {
			t.Errorf("%q was written as %s", word, line)
		}
	}
}

func TestAnOpenFileStaysWholeWhenItIsReplaced(t *testing.T) {
	dir := t.TempDir()
	path, draft := filepath.Join(dir, "old"), filepath.Join(dir, "new")
	for _, name := range []string{path, draft} {
		if err := os.WriteFile(name, []byte(filepath.Base(name)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	file, err := system.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := system.Rename(draft, path); err != nil {
		t.Fatal(err)
	}
	held, _ := io.ReadAll(file)
	if now, _ := os.ReadFile(path); string(held) != "old" || string(now) != "new" {
		t.Errorf("the reader has %q, and the file %q", held, now)
	}
}

func TestAClosedPortIsRefused(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = listener.Close()
	if _, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String()); !system.Refused(err) || system.Reset(err) {
		t.Errorf("the error is %v", err)
	}
}
