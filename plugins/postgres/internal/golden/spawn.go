package golden

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/containers/box"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/lock"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/server"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

const (
	// startTimeout allows for recovery after a crash.
	startTimeout = 3 * time.Minute
	stopTimeout  = 15 * time.Second
)

// A supervisor is the process that runs a cluster's server, as its starter sees it.
type supervisor struct {
	process *os.Process
	// lifeline ends a draft when it closes.
	lifeline io.Closer
	started  chan error
	ended    chan error
}

func (c *cluster) isDraft() bool { return strings.HasPrefix(filepath.Base(c.dir), draftPrefix) }

// spawn starts a supervisor in a session of its own, or returns lock.ErrHeld if there is one.
func (c *cluster) spawn() (*supervisor, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	held, err := lock.Try(c.path(serverLock), lock.Exclusive)
	if err != nil {
		return nil, err
	}
	defer held.Close()
	report, reporter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reporter.Close()
	cmd := exec.Command(self, SupervisorFlag, c.dir) //nolint:noctx // it outlives the call that starts it
	cmd.Dir, cmd.Env, cmd.ExtraFiles = "/", box.Environ(), []*os.File{held, reporter}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	s := &supervisor{started: make(chan error, 1), ended: make(chan error, 1)}
	if s.lifeline, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = report.Close()
		return nil, err
	}
	s.process = cmd.Process
	go func() {
		s.started <- readReport(report)
		s.ended <- cmd.Wait()
	}()
	return s, nil
}

// readReport reads null from a supervisor whose server has started, or else an error.
func readReport(report *os.File) error {
	defer report.Close()
	var failure *sdk.Error
	if err := json.NewDecoder(report).Decode(&failure); err != nil || failure == nil {
		return err
	}
	return failure
}

func (s *supervisor) ready(ctx context.Context) error {
	select {
	case err := <-s.started:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// stop shuts the server down with all its pages written.
func (s *supervisor) stop(ctx context.Context) error {
	_ = s.process.Signal(syscall.SIGTERM)
	select {
	case err := <-s.ended:
		if err != nil {
			return sdk.Unavailablef("the draft's server could not write out its data").WithNext("Check that the disk has room, and try again.")
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// A visit is one call's use of a golden, during which it is neither removed nor stopped.
type visit struct {
	*cluster

	held *os.File
	// conn is a control session, once serve has returned.
	conn *pgx.Conn
}

var errNoGolden = sdk.Invalidf("golden", "that golden is not on this machine").WithNext("List the goldens, or make one.")

func enter(ctx context.Context, ref database.Ref) (*visit, error) {
	dir, _, err := folders(ref)
	if err != nil {
		return nil, err
	}
	v := &visit{}
	if v.held, err = lock.Wait(ctx, dir, lock.Shared); err == nil {
		if v.cluster, err = load(dir); err == nil {
			return v, nil
		}
		v.leave()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoGolden
	}
	return nil, err
}

func (v *visit) leave() {
	if v.conn != nil {
		pg.Close(v.conn)
		v.touch()
	}
	_ = v.held.Close()
}

// serve connects to the golden's server, which it starts if need be.
func (v *visit) serve(ctx context.Context) error {
	if err := server.CheckSocketFolder(v.socket()); err != nil {
		return err
	}
	for deadline := time.Now().Add(startTimeout); ; time.Sleep(5 * time.Millisecond) {
		var err error
		v.conn, err = v.control(ctx)
		if starting := pg.Condition(err) == "cannot_connect_now" || pg.Broken(err); !starting || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
		if err := v.start(ctx); err != nil && !errors.Is(err, lock.ErrHeld) {
			return err
		}
	}
}

func (v *visit) start(ctx context.Context) error {
	if lock.Held(v.path(serverLock)) {
		return lock.ErrHeld
	}
	if err := v.locate(ctx); err != nil {
		return err
	}
	s, err := v.spawn()
	if err != nil {
		return err
	}
	return s.ready(ctx)
}
