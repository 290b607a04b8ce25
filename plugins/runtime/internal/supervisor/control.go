package supervisor

import (
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// patience is for what a supervisor does at once.
const patience = 3 * time.Second

// ErrEnded is for a call to an environment that is not alive.
var ErrEnded = sdk.Unavailablef("the environment is not running").WithNext("Start it again.")

// A BuildRequest comes with the variables of the user who asks, which may have changed since the seal was made.
type BuildRequest struct {
	runtime.BuildRequest

	Environ []string
}

// A call has one of its fields set.
type call struct {
	Seal    *runtime.SealRequest
	Build   *BuildRequest
	Exec    *runtime.ExecRequest
	Start   *runtime.StartRequest
	Stop    *runtime.StopRequest
	Inspect *runtime.InspectRequest
	Extend  *runtime.ExtendRequest
	Mint    *runtime.MintRequest
	Remove  *runtime.RemoveRequest
}

// An outcome comes before a call's result, which follows only if it is empty.
type outcome struct {
	Error  *sdk.Error
	Defect string
}

func callOf(req any) (c call) {
	switch req := req.(type) {
	case *runtime.SealRequest:
		c.Seal = req
	case *BuildRequest:
		c.Build = req
	case *runtime.ExecRequest:
		c.Exec = req
	case *runtime.StartRequest:
		c.Start = req
	case *runtime.StopRequest:
		c.Stop = req
	case *runtime.InspectRequest:
		c.Inspect = req
	case *runtime.ExtendRequest:
		c.Extend = req
	case *runtime.MintRequest:
		c.Mint = req
	case *runtime.RemoveRequest:
		c.Remove = req
	}
	return c
}

// maxSocketPath is what macOS allows, which is a little less than Linux does.
const maxSocketPath = 103

// socket uses one of the folder's sockets by a path that is short however long the folder's is: if need be, through a link that lasts a moment.
func socket[T any](f Folder, name string, use func(path string) (T, error)) (none T, err error) {
	if path := f.path(name); len(path) <= maxSocketPath {
		return use(path)
	}
	for _, tmp := range []string{"/tmp", os.TempDir()} {
		link := filepath.Join(tmp, "greenroom-"+rand.Text()[:16])
		if err = os.Symlink(f.dir, link); err == nil {
			defer os.Remove(link)
			return use(filepath.Join(link, name))
		}
	}
	return none, err
}

// Call has an environment's supervisor serve a request. Ending ctx ends the supervisor's work on it.
func Call[Result any](ctx context.Context, f Folder, req any) (*Result, error) {
	conn, err := socket(f, socketFile, func(path string) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "unix", path) })
	if err == nil {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		err = gob.NewEncoder(conn).Encode(callOf(req))
	}
	var result *Result
	if err == nil {
		result, err = readAnswer[Result](conn)
	} else {
		err = ErrEnded
	}
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return result, err
}

func readAnswer[Result any](from io.Reader) (*Result, error) {
	answers := gob.NewDecoder(from)
	var o outcome
	var result Result
	switch {
	case answers.Decode(&o) != nil:
		return nil, ErrEnded
	case o.Error != nil:
		return nil, o.Error
	case o.Defect != "":
		return nil, errors.New(o.Defect)
	case answers.Decode(&result) != nil:
		return nil, ErrEnded
	}
	return &result, nil
}

func writeAnswer(to io.Writer, result any, err error) {
	answers := gob.NewEncoder(to)
	if known, ok := errors.AsType[*sdk.Error](err); ok {
		_ = answers.Encode(outcome{Error: known})
	} else if err != nil {
		_ = answers.Encode(outcome{Defect: err.Error()})
	} else if answers.Encode(outcome{}) == nil {
		_ = answers.Encode(result)
	}
}

func (s *supervisor) answer(conn net.Conn) {
	defer conn.Close()
	var c call
	if gob.NewDecoder(conn).Decode(&c) != nil {
		return
	}
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	}()
	result, err := s.serve(ctx, c)
	if s.life.Err() == nil { // or else the result tells only that the seal went from under it
		writeAnswer(conn, result, err)
	}
}

func (s *supervisor) serve(ctx context.Context, c call) (any, error) {
	switch {
	case c.Seal != nil:
		return s.reseal(c.Seal)
	case c.Build != nil:
		return s.build(ctx, c.Build)
	case c.Exec != nil:
		return s.exec(ctx, c.Exec)
	case c.Start != nil:
		return s.start(ctx, c.Start)
	case c.Stop != nil:
		return s.stop(c.Stop.Name), nil
	case c.Extend != nil:
		return s.change(func() { s.record.Expires = c.Extend.Expires }), nil
	case c.Mint != nil:
		return s.gateway.Mint(c.Mint)
	case c.Remove != nil:
		s.end(errRemoved)
	}
	return s.inspect(), nil
}
