package capture

import (
	"context"
	"encoding/base64"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const credential = "canary-credential"

func open(tb testing.TB) (*Box, string) {
	tb.Helper()
	dir := tb.TempDir()
	box, err := Open(dir)
	if err != nil {
		tb.Fatal(err)
	}
	return box, dir
}

func read(t *testing.T, dir string, req runtime.MessagesRequest) *runtime.Messages {
	t.Helper()
	found, err := Read(t.Context(), dir, &req)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func keep(t *testing.T, box *Box, l letter) {
	t.Helper()
	if err := box.keep("smtp", l); err != nil {
		t.Error(err)
	}
}

func holdsNoCredential(t *testing.T, dir string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, folder, "*"))
	for _, name := range files {
		data, _ := os.ReadFile(name)
		if strings.Contains(string(data), credential) || strings.Contains(string(data), base64.RawStdEncoding.EncodeToString([]byte(credential))) {
			t.Errorf("a credential was kept: %s", data)
		}
	}
}

func TestReadFindsByRecipientAndWaitsForTheNext(t *testing.T) {
	same(t, "what no box has", read(t, t.TempDir(), runtime.MessagesRequest{Wait: time.Millisecond}).Total, 0)
	box, dir := open(t)
	for _, to := range []string{"Ann <Ann@example.test>", "whatsapp:+15005550001", "#sales", "ann@example.test"} {
		keep(t, box, letter{to: []string{to}})
	}
	for to, want := range map[string]int{"": 4, "ANN@example.test": 2, "+1 (500) 555-0001": 1, "sales": 1, "nn@example.test": 0} {
		found := read(t, dir, runtime.MessagesRequest{To: to, Limit: 1})
		same(t, to, []int{found.Total, len(found.Messages)}, []int{want, min(want, 1)})
	}
	go func() {
		keep(t, box, letter{to: []string{"other@example.test"}})
		keep(t, box, letter{to: []string{"ann@example.test"}})
	}()
	same(t, "the next", read(t, dir, runtime.MessagesRequest{To: "ann@example.test", After: 4, Wait: time.Minute}).Messages[0].ID, 6)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Read(ctx, dir, &runtime.MessagesRequest{After: 6, Wait: time.Hour})
	same(t, "a wait was cancelled", errors.Is(err, context.Canceled), true)
}

func TestTheOldestMessagesGo(t *testing.T) {
	box, dir := open(t)
	for range mostMessages + 2 {
		keep(t, box, letter{})
	}
	found := read(t, dir, runtime.MessagesRequest{})
	same(t, "kept, given and newest", []int{found.Total, len(found.Messages), int(found.Messages[0].ID)}, []int{mostMessages, mostRead, mostMessages + 2})

	// A box that is opened again counts what is there.
	if err := os.Truncate(file(box.dir, mostMessages), mostBytes); err != nil {
		t.Fatal(err)
	}
	box, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	keep(t, box, letter{text: strings.Repeat("é", mostBody) + " https://late.example/x"})
	found = read(t, dir, runtime.MessagesRequest{})
	same(t, "kept, and the newest's text and links", []int{found.Total, len(found.Messages[0].Text), len(found.Messages[0].Links)}, []int{3, mostBody, 1})
}

func TestAKilledWriterLeavesWholeMessages(t *testing.T) {
	if dir := os.Getenv("CAPTURE_INTO"); dir != "" {
		box, err := Open(dir)
		for i := 0; err == nil && i < mostMessages; i++ {
			err = box.keep("smtp", letter{text: strings.Repeat(".", 20_000)})
		}
		return
	}
	dir := t.TempDir()
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	writer.Env = []string{"CAPTURE_INTO=" + dir}
	if err := writer.Start(); err != nil {
		t.Fatal(err)
	}
	read(t, dir, runtime.MessagesRequest{After: 5, Wait: time.Minute})
	_ = writer.Process.Kill()
	_ = writer.Wait()
	box, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	keep(t, box, letter{})
	found := read(t, dir, runtime.MessagesRequest{})
	same(t, "every id has its message", int64(found.Total), max(found.Messages[0].ID, 7))
}
