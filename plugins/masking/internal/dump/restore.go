package dump

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/masking/internal/programs"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

var majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

func programsVersion(ctx context.Context, with programs.Set) (int, error) {
	var out strings.Builder
	if err := with.Restore(ctx, programs.Archive{}, programs.Call{Args: []string{"--version"}, Stdout: &out}); err != nil && !errors.Is(err, programs.ErrFailed) {
		return 0, err
	}
	if found := majorVersion.FindStringSubmatch(out.String()); found != nil {
		return strconv.Atoi(found[1])
	}
	return 0, sdk.Unavailablef("pg_restore does not give its version").WithNext("Run greenroom doctor.")
}

// restore has pg_restore write an archive as SQL to a pipe, which ends with its failure if it fails.
func (s *script) restore(with programs.Set, content io.Reader, args ...string) error {
	out, in, err := os.Pipe()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(s.ctx)
	result := &output{out: out, ended: make(chan struct{})}
	go func() {
		defer close(result.ended)
		defer in.Close()
		var complaint lastWords
		result.err = with.Restore(ctx, programs.Archive{Path: s.path, Content: content}, programs.Call{
			Args: append([]string{"--file=-", "--create", "--no-owner", "--no-privileges", "--no-tablespaces"}, args...), Stdout: in, Stderr: &complaint,
		})
		if errors.Is(result.err, programs.ErrFailed) {
			result.err = explain(s.path, string(complaint))
		}
	}()
	s.reader, s.closers = result, append(s.closers, cancel, func() { _ = out.Close(); <-result.ended })
	return nil
}

type output struct {
	out   io.Reader
	ended chan struct{}
	err   error
}

func (o *output) Read(p []byte) (int, error) {
	n, err := o.out.Read(p)
	if errors.Is(err, io.EOF) {
		<-o.ended
		err = cmp.Or(o.err, err)
	}
	return n, err
}

// lastWords keeps the end of what is written.
type lastWords []byte

func (w *lastWords) Write(p []byte) (int, error) {
	*w = append(*w, p...)
	*w = (*w)[max(0, len(*w)-4096):]
	return len(p), nil
}

// explain tells which failure pg_restore reports, without repeating its words.
func explain(path, complaint string) error {
	switch has := func(text string) bool { return strings.Contains(complaint, text) }; {
	case has("unsupported version"):
		return refuse(path, 0, install+" Or make the dump with --format=plain.", "it was made by a version of pg_dump that is newer than the programs in use")
	case has("compression") && has("support"):
		return refuse(path, 0, "Make it again with pg_dump --compress=gzip.", "it is compressed in a way that the programs in use cannot read")
	case has("could not open"):
		return refuse(path, 0, copyAgain, "a file of the dump is missing or may not be read")
	}
	return errCutOff(path)
}
