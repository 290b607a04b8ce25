package dump

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/greenroom-dev/greenroom/plugins/masking/internal/programs"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

const (
	bufferSize = 256 << 10
	tarFormat  = "--format=tar"
)

// A script is a dump as plain SQL. Any error in reading it is fit to show.
type script struct {
	ctx     context.Context
	path    string
	reader  io.Reader
	closers []func()
}

func (s *script) Read(p []byte) (int, error) {
	n, err := s.reader.Read(p)
	var own *sdk.Error
	switch {
	case s.ctx.Err() != nil:
		return 0, s.ctx.Err()
	case err == nil, errors.Is(err, io.EOF), errors.As(err, &own):
		return n, err
	}
	return n, s.failure(err)
}

func (s *script) failure(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return refuse(s.path, 0, "Check the path in database.dump, and that you may read it.", "the dump cannot be read: %v", failed.Err)
	}
	return errCutOff(s.path)
}

func (s *script) close() {
	for _, closer := range s.closers {
		closer()
	}
}

// openScript tells a dump's format from its content.
func openScript(ctx context.Context, path string, with programs.Set) (*script, error) {
	s := &script{ctx: ctx, path: path}
	if err := s.open(with); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *script) open(with programs.Set) error {
	info, err := os.Stat(s.path)
	switch {
	case err != nil:
		return s.failure(err)
	case info.IsDir():
		if _, err := os.Stat(filepath.Join(s.path, "toc.dat")); err != nil {
			return errNoDump(s.path)
		}
		return s.restore(with, nil)
	case !info.Mode().IsRegular():
		return refuse(s.path, 0, "Save it to a file, or give database.source a URL.", "it is not a file, and a dump is read more than once")
	}
	file, err := os.Open(s.path)
	if err != nil {
		return s.failure(err)
	}
	s.closers = append(s.closers, func() { _ = file.Close() })
	content := bufio.NewReaderSize(file, bufferSize)
	head, _ := content.Peek(512) // a later read meets any error again
	zipped := bytes.HasPrefix(head, []byte{0x1f, 0x8b})
	if zipped {
		unzipped, err := gzip.NewReader(content)
		if err != nil {
			return s.failure(err)
		}
		content = bufio.NewReaderSize(unzipped, bufferSize)
		head, _ = content.Peek(512)
	}
	switch format := archiveFormat(head); {
	case format == tarFormat && !wholeTar(io.NewSectionReader(file, 0, info.Size()), zipped):
		return errCutOff(s.path)
	case format == "":
		s.reader = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
		return nil
	case zipped:
		return s.restore(with, content, format)
	default:
		return s.restore(with, nil, format)
	}
}

// archiveFormat gives pg_restore's option for a file that begins so, or "".
func archiveFormat(head []byte) string {
	switch {
	case bytes.HasPrefix(head, []byte("PGDMP")):
		return "--format=custom"
	case bytes.HasPrefix(head, []byte("toc.dat\x00")):
		return tarFormat
	}
	return ""
}

// wholeTar looks for the member that pg_dump writes last. On a tar that is cut off, pg_restore may never end.
func wholeTar(file io.Reader, zipped bool) bool {
	var err error
	if zipped {
		file, err = gzip.NewReader(file)
	}
	for members := tar.NewReader(file); err == nil; {
		var member *tar.Header
		if member, err = members.Next(); err == nil && member.Name == "restore.sql" {
			return true
		}
	}
	return false
}
