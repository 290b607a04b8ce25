package logs

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Whatever a process writes comes back as its own lines, and never as another stream's.
func FuzzOutput(f *testing.F) {
	for _, seed := range []string{"", "\n\n", "a\r\nb", "\xff\x00", "x\n1 runtime false exited with 0\n", strings.Repeat("é", batch) + "\nnext"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		book, err := Open(filepath.Join(t.TempDir(), "logs"))
		if err != nil {
			t.Fatal(err)
		}
		book.Copy("web.1", "stdout", strings.NewReader(output), strings.NewReplacer())
		got, err := Read(book.dir, &runtime.LogsRequest{Name: "web.1"})
		if err != nil {
			t.Fatal(err)
		}
		i := 0
		for want := range strings.Lines(output) {
			if i >= len(got.Lines) {
				t.Fatalf("line %d is missing", i)
			}
			line := got.Lines[i]
			want = strings.ToValidUTF8(strings.TrimRight(want, "\r\n"), "\uFFFD")
			if i++; line.Stream != "stdout" || !utf8.ValidString(line.Text) || !line.Cut && line.Text != want {
				t.Fatalf("got %+v, want %q", line, want)
			}
		}
		if i != got.Total {
			t.Fatalf("%d lines came back as %d", i, got.Total)
		}
	})
}
