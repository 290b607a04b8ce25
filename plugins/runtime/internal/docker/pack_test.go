package docker

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// lay makes files from "name=text", and links from "name>target".
func lay(t *testing.T, entries string) string {
	t.Helper()
	top := t.TempDir()
	for entry := range strings.FieldsSeq(entries) {
		name, target, link := strings.Cut(entry, ">")
		name, text, _ := strings.Cut(name, "=")
		path := filepath.Join(top, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if link {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(strings.ReplaceAll(text, ",", "\r\n")), 0o644))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return top
}

// sent lists a Dockerfile's context in lay's notation, or gives the error.
func sent(from runtime.Tree, context string) string {
	t := must(openTree(from))
	defer t.close()
	plan, err := (&recipe{Image: runtime.Image{Dockerfile: "D", Context: context}}).fromDockerfile(t)
	var packed bytes.Buffer
	if archive := tar.NewWriter(&packed); err == nil {
		err = errors.Join(plan.Context(archive), archive.Close())
	}
	if err != nil {
		return err.Error()
	}
	var all []string
	files := tar.NewReader(&packed)
	for header, err := files.Next(); err == nil; header, err = files.Next() {
		switch header.Typeflag {
		case tar.TypeSymlink:
			all = append(all, header.Name+">"+header.Linkname)
		case tar.TypeReg:
			all = append(all, strings.TrimSuffix(header.Name+"="+string(must(io.ReadAll(files))), "="))
		}
	}
	return strings.Join(all[2:], " ")
}

func TestAContextHasWhatTheTreeShows(t *testing.T) {
	outside := lay(t, "key=canary")
	for _, c := range []struct{ name, files, over, hide, context, want string }{
		{name: "ignored, with exceptions", files: "D .dockerignore=D,,#c,deps,!deps/kept,**/*.log a/b.log a/c deps/kept deps/x", want: "a/c deps/kept"},
		{name: "an exception in any folder", files: "D .dockerignore=*,!**/*.go a/b/c.go a/d", want: "a/b/c.go"},
		{name: "the Dockerfile's own list first", files: "D D.dockerignore=D*,a .dockerignore=b a b", want: "b"},
		{name: "a bad pattern", files: "D .dockerignore=[", want: ".dockerignore: syntax error in pattern"},
		{name: "hidden, whatever the list says", files: "D .dockerignore=!.env .env .git/config a/key link>real real", hide: ".env .git a/key link", want: "D"},
		{name: "over", files: "D a/x=new a/y b/z c", over: "a/x=old b c/d .env", hide: ".env", want: "D a/x=old a/y b c/d"},
		{name: "links stay links", files: "D out>" + outside, want: "D out>" + outside},
		{name: "a folder over a link", files: "D out>" + outside, over: "out/a", want: "D out/a"},
		{name: "a context through a link", files: "D a/b/c l>a/../a", context: "l/b", want: "c"},
		{name: "a context out of the checkout", files: "D l>" + outside, context: "l", want: "the path l leads out of the checkout"},
		{name: "a context above it", files: "D", context: "../", want: "the path ../ leads out of the checkout"},
		{name: "a loop", files: "D>D", want: "the path D leads out of the checkout"},
		{name: "a Dockerfile that leads to a secret", files: "D>.env .env", hide: ".env", want: "the path D is not in the checkout, or is hidden from builds"},
	} {
		from := runtime.Tree{Dir: lay(t, c.files)}
		if c.over != "" {
			from.Over = lay(t, c.over)
		}
		for name := range strings.FieldsSeq(c.hide) {
			from.Hide = append(from.Hide, filepath.Join(from.Dir, name))
		}
		if got := sent(from, c.context); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAHiddenFileIsKnownByAnyNameAndAPipeIsLeftOut(t *testing.T) {
	dir := lay(t, "D .env=canary")
	if err := errors.Join(os.Link(dir+"/.env", dir+"/copy"), syscall.Mkfifo(dir+"/pipe", 0o600)); err != nil {
		t.Fatal(err)
	}
	if got := sent(runtime.Tree{Dir: dir, Hide: []string{dir + "/.env"}}, "."); got != "D" {
		t.Errorf("the context has %s", got)
	}
}
