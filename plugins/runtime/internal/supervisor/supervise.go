package supervisor

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	goruntime "runtime"
	"sync"
	"syscall"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/gateway"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/layer"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/logs"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Why an environment ends.
var (
	errRemoved   = errors.New("it was removed")
	errExpired   = errors.New("it expired")
	errAbandoned = errors.New("the process that it was for has ended")
	errBroken    = errors.New("its seal or its gateway ended")
	errSignalled = errors.New("its supervisor was told to end")
)

// tick is how often the wall clock and the folder are looked at.
const tick = 250 * time.Millisecond

type supervisor struct {
	folder  Folder
	life    context.Context
	end     context.CancelCauseFunc
	gateway *gateway.Gateway
	backend Backend
	logs    *logs.Book

	// mu guards what follows, and each service's status.
	mu       sync.Mutex
	record   record
	services []*service
	links    map[int]*link
}

// Supervise keeps the environment in dir until it ends, and returns an exit code.
// It has its request on stdin, the folder's lock as file 3, and a pipe for its answer as file 4.
func Supervise(r Runtime, dir string) int {
	syscall.CloseOnExec(3)
	syscall.CloseOnExec(4)
	held, report := os.NewFile(3, aliveFile), os.NewFile(4, "report")
	defer goruntime.KeepAlive(held) // it is let go only as the process ends
	var req runtime.SealRequest
	if gob.NewDecoder(os.Stdin).Decode(&req) != nil {
		return 1
	}
	s := &supervisor{folder: Folder{dir, r}, links: map[int]*link{}}
	s.life, s.end = context.WithCancelCause(context.Background())
	if req.Throwaway {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			s.end(errAbandoned)
		}()
	}
	err := s.seal(&req, held)
	writeAnswer(report, s.inspect(), err)
	if _ = report.Close(); err != nil {
		return 1
	}
	s.watch(held)
	s.close(req.Throwaway)
	return 0
}

func (s *supervisor) seal(req *runtime.SealRequest, held *os.File) (err error) {
	s.record = record{PID: os.Getpid(), Environment: runtime.Environment{
		ID: filepath.Base(s.folder.dir), State: runtime.Alive, Created: time.Now(), Expires: req.Expires,
	}}
	if err := errors.Join(s.folder.save(s.record), os.Mkdir(s.folder.Gateway(), 0o700)); err != nil {
		return err
	}
	if s.logs, err = logs.Open(s.folder.Logs()); err != nil {
		return err
	}
	if s.gateway, err = gateway.New(s.folder.Gateway(), req.Egress); err != nil {
		return err
	}
	if s.backend, err = s.folder.runtime.Open(s.folder.dir, held, s.gateway); err != nil {
		return err
	}
	s.backend.SetNames(req.Names)
	if err := s.setLinks(req.Links); err != nil {
		return err
	}
	control, err := socket(s.folder, socketFile, func(path string) (net.Listener, error) { return new(net.ListenConfig).Listen(s.life, "unix", path) })
	if err == nil {
		go accept(control, s.answer)
	}
	return err
}

func (s *supervisor) reseal(req *runtime.SealRequest) (*runtime.Environment, error) {
	if past(s.inspect().Expires) {
		s.end(errExpired)
		return nil, ErrEnded
	}
	if err := s.gateway.SetEgress(req.Egress); err != nil {
		return nil, err
	}
	s.backend.SetNames(req.Names)
	return s.inspect(), s.setLinks(req.Links)
}

// watch returns when the environment is to end.
func (s *supervisor) watch(held *os.File) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	for ticks := time.Tick(tick); s.life.Err() == nil; {
		select {
		case <-s.life.Done():
		case <-signals:
			s.end(errSignalled)
		case <-s.backend.Broken():
			s.end(errBroken)
		case <-ticks:
			if !disk.Names(s.folder.path(aliveFile), held) {
				s.end(errRemoved)
			} else if past(s.inspect().Expires) {
				s.end(errExpired)
			}
		}
	}
}

func (s *supervisor) close(throwaway bool) {
	why := context.Cause(s.life)
	s.mu.Lock() // for good, so that nothing is saved after this
	if errors.Is(why, errExpired) {
		s.record.State = runtime.Expired
		_ = s.folder.save(s.snapshot())
	}
	s.backend.Close()
	if errors.Is(why, errRemoved) {
		return
	}
	for _, service := range s.services {
		if service.status.Phase != runtime.Exited {
			s.logs.Note(service.status.Name, "ended with its environment: %v", why)
		}
	}
	_ = s.gateway.Close()
	if !throwaway || !errors.Is(why, errAbandoned) {
		return
	}
	// Whoever holds the folder for long is about to empty it.
	ctx, cancel := context.WithTimeout(context.Background(), tick)
	defer cancel()
	if held, err := disk.Lock(ctx, s.folder.dir, disk.Exclusive); err == nil {
		defer held.Close()
		for _, cache := range s.record.Caches {
			_ = layer.Prune(cache)
		}
		_ = disk.Remove(s.folder.dir)
	}
}

func (s *supervisor) snapshot() record {
	r := s.record
	for _, service := range s.services {
		r.Services = append(r.Services, service.status)
	}
	return r
}

func (s *supervisor) inspect() *runtime.Environment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return new(s.snapshot().Environment)
}

// change alters the environment's state, and saves it. Once the environment is ending, the record stays as it was.
func (s *supervisor) change(alter func()) *runtime.Environment {
	s.mu.Lock()
	defer s.mu.Unlock()
	alter()
	r := s.snapshot()
	if s.life.Err() == nil {
		_ = s.folder.save(r) // a full disk costs only what is told of the environment after its end
	}
	return &r.Environment
}
