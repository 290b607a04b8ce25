package supervisor

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// grace is how long a process has between SIGTERM and SIGKILL.
const grace = 2 * time.Second

// A run is a process whose output is being logged.
type run struct {
	Process

	// done is closed once it has ended, code is set and its output is in the log.
	done chan struct{}
	code int
}

func checkProcess(p runtime.Process) error {
	if p.Name == "" || len(p.Name) > 100 || strings.Trim(strings.ToLower(p.Name), "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" || strings.Trim(p.Name, ".") == "" {
		return sdk.Invalidf("name", "a process's name has 1 to 100 letters, digits, dots, dashes and underscores")
	}
	if p.Dir != "" && !filepath.IsLocal(p.Dir) {
		return sdk.Invalidf("dir", "%s is not a folder of the checkout", p.Dir).WithNext("Give a path from the checkout's top.")
	}
	for _, v := range p.Env {
		if v.Name == "" || strings.ContainsAny(v.Name, "=\x00") || strings.Contains(v.Value, "\x00") {
			return sdk.Invalidf("env", "variable %q cannot be set: a name has no =, and neither it nor its value a NUL", v.Name)
		}
	}
	return nil
}

// masking keeps a process's secrets off the disk if it prints them as they are. Logs go by lines, and so does it.
func masking(env []runtime.Variable) *strings.Replacer {
	var secrets, pairs []string
	for _, v := range env {
		for line := range strings.Lines(v.Value) {
			if line = strings.TrimSpace(line); v.Secret && len(line) >= 6 {
				secrets = append(secrets, line)
			}
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		pairs = append(pairs, secret, "****")
	}
	return strings.NewReplacer(pairs...)
}

func (s *supervisor) launch(site Site, p runtime.Process) (*run, error) {
	var copying sync.WaitGroup
	var readers, writers []*os.File
	for _, stream := range []string{"stdout", "stderr"} {
		reader, writer, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer writer.Close()
		readers, writers = append(readers, reader), append(writers, writer)
		copying.Go(func() {
			defer reader.Close()
			s.logs.Copy(p.Name, stream, reader, masking(p.Env))
		})
	}
	process, err := site.Run(p, writers[0], writers[1])
	if err != nil {
		return nil, err
	}
	r := &run{Process: process, done: make(chan struct{})}
	go func() {
		r.code = process.Wait()
		for _, reader := range readers { // it may have handed its pipes to another service
			_ = reader.SetReadDeadline(time.Now().Add(grace))
		}
		copying.Wait()
		close(r.done)
	}()
	return r, nil
}

// finish runs a process until it or ctx ends. Only a deadline is no error.
func (s *supervisor) finish(ctx context.Context, site Site, p runtime.Process) (*runtime.Exit, error) {
	began := time.Now()
	r, err := s.launch(site, p)
	if err != nil {
		return nil, err
	}
	exit := &runtime.Exit{}
	select {
	case <-r.done:
	case <-ctx.Done():
		r.Stop(0)
		<-r.done
		if exit.TimedOut = errors.Is(ctx.Err(), context.DeadlineExceeded); !exit.TimedOut {
			return nil, ctx.Err()
		}
	}
	exit.Code, exit.Took = r.code, time.Since(began)
	if exit.TimedOut {
		s.logs.Note(p.Name, "killed, being out of time")
	} else if exit.Code != 0 {
		s.logs.Note(p.Name, "exited with %d", exit.Code)
	}
	return exit, nil
}

// within takes 0 for no limit.
func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, limit)
}

func (s *supervisor) exec(ctx context.Context, req *runtime.ExecRequest) (*runtime.Exit, error) {
	if err := checkProcess(req.Process); err != nil {
		return nil, err
	}
	site, err := s.backend.Site(req.Service)
	if err != nil {
		return nil, err
	}
	defer site.Close()
	ctx, cancel := within(ctx, req.Timeout)
	defer cancel()
	return s.finish(ctx, site, req.Process)
}

func (s *supervisor) build(ctx context.Context, req *BuildRequest) (*runtime.Exit, error) {
	if !filepath.IsAbs(req.Tree.Dir) || !filepath.IsAbs(req.Cache) {
		return nil, sdk.Invalidf("tree", "the checkout and its cache must be absolute paths")
	}
	for _, step := range req.Steps {
		if err := checkProcess(runtime.Process{Name: runtime.BuildLog, Dir: step.Dir}); err != nil {
			return nil, err
		}
	}
	s.change(func() {
		if !slices.Contains(s.record.Caches, req.Cache) {
			s.record.Caches = append(s.record.Caches, req.Cache)
		}
	})
	began := time.Now()
	ctx, cancel := within(ctx, req.Timeout)
	defer cancel()
	output, log := io.Pipe()
	var copying sync.WaitGroup
	copying.Go(func() { s.logs.Copy(runtime.BuildLog, "stdout", output, masking(nil)) })
	defer copying.Wait()
	defer log.Close()
	exit, err := s.backend.Build(ctx, Job{BuildRequest: req, Log: log, Run: func(ctx context.Context, site Site, step runtime.Step) (*runtime.Exit, error) {
		s.logs.Note(runtime.BuildLog, "%s: %s", step.Service, step.Command)
		return s.finish(ctx, site, runtime.Process{Name: runtime.BuildLog, Command: step.Command, Dir: step.Dir})
	}})
	if errors.Is(err, context.DeadlineExceeded) {
		exit, err = &runtime.Exit{Code: 137, TimedOut: true}, nil
	}
	if err == nil {
		exit.Took = time.Since(began)
	}
	return exit, err
}
