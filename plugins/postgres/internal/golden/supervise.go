package golden

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/lock"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/server"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// SupervisorFlag with a folder makes the plugin's binary call Supervise.
const SupervisorFlag = "--supervise"

// Supervise runs a cluster's server, and returns an exit code. spawn gives it the
// cluster's server.lock as file 3, and a pipe for its report as file 4.
func Supervise(dir string) int {
	syscall.CloseOnExec(3)
	syscall.CloseOnExec(4)
	held, report := os.NewFile(3, serverLock), os.NewFile(4, "report")
	defer held.Close()
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)

	c, err := load(dir)
	wanted, abandon := context.WithCancel(context.Background())
	defer abandon()
	go func() {
		for lock.Names(c.path(serverLock), held) && exists(c.path(clusterFile)) {
			time.Sleep(50 * time.Millisecond)
		}
		abandon()
	}()
	if c.isDraft() {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			abandon()
		}()
	}

	defer os.RemoveAll(c.socket())
	var postgres *server.Process
	if err == nil {
		postgres, err = c.start(wanted, held)
	}
	_ = writeReport(report, err)
	if err == nil && c.run(wanted, postgres, stop) == nil {
		return 0
	}
	if c.isDraft() && wanted.Err() != nil && lock.Names(c.path(serverLock), held) { // its plugin has died
		_ = held.Close()
		_ = discard(wanted, dir)
	}
	return 1
}

// start does without the statistics module where the server cannot load it, which only trying shows for certain.
func (c *cluster) start(ctx context.Context, held *os.File) (*server.Process, error) {
	if !c.isDraft() {
		if postgres, err := c.server().Start(ctx, held, append(c.settings(), counting...)); err == nil || ctx.Err() != nil {
			return postgres, err
		}
	}
	return c.server().Start(ctx, held, c.settings())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}

func writeReport(report *os.File, err error) error {
	defer report.Close()
	failure, ok := errors.AsType[*sdk.Error](err)
	if err != nil && !ok {
		failure = sdk.Unavailablef("the private Postgres server did not start: %v", err).WithNext("Run `greenroom doctor`.")
	}
	return json.NewEncoder(report).Encode(failure)
}

// run returns once the server has ended: nil if it was shut down cleanly.
func (c *cluster) run(wanted context.Context, postgres *server.Process, stop <-chan os.Signal) error {
	idle := make(chan *os.File, 1)
	if !c.isDraft() {
		go func() { idle <- c.tend(wanted, postgres) }()
	}
	select {
	case <-stop:
	case visits := <-idle:
		defer visits.Close()
	case <-wanted.Done():
	case <-postgres.Ended:
		return errors.New("the server ended")
	}
	if wanted.Err() != nil {
		postgres.Abort()
		return wanted.Err()
	}
	return postgres.Stop(wanted)
}
