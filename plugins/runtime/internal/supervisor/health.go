package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const (
	defaultHealthTimeout = time.Minute
	// settling is how long a worker must last to count as ready.
	settling = 200 * time.Millisecond
)

// tend follows a service from its start to its end. One that was late is still noticed when it gets ready.
func (s *supervisor) tend(ctx context.Context, r *run, req *runtime.StartRequest, update func(func(*runtime.Status))) {
	name, limit := req.Process.Name, cmp.Or(req.Health.Timeout, defaultHealthTimeout)
	probing, stopProbing := context.WithCancel(ctx)
	defer stopProbing()
	results := make(chan health)
	go s.poll(probing, r, req, results)
	late := time.After(limit)
	for {
		select {
		case h := <-results:
			update(func(status *runtime.Status) {
				if status.Answer = h.answer; h.ready {
					status.Phase, status.Took, late = runtime.Ready, time.Since(status.Started), nil
				}
			})
		case <-late:
			s.logs.Note(name, "not ready after %s", limit)
			update(func(status *runtime.Status) { status.Phase = runtime.Unanswered })
		case <-r.done:
			s.logs.Note(name, "exited with %d", r.code)
			update(func(status *runtime.Status) { status.Phase, status.Code = runtime.Exited, r.code })
			return
		case <-ctx.Done():
			r.Stop(grace)
			<-r.done
			update(func(status *runtime.Status) { status.Phase = runtime.Stopped })
			s.logs.Note(name, "stopped")
			return
		}
	}
}

type health struct {
	ready  bool
	answer int
}

// poll sends each change in a service's health, until it is ready.
func (s *supervisor) poll(ctx context.Context, r *run, req *runtime.StartRequest, results chan<- health) {
	began := time.Now()
	for last := (health{}); !last.ready && ctx.Err() == nil; {
		h := s.probe(ctx, r, req)
		if h != last {
			select {
			case results <- h:
			case <-ctx.Done():
			}
		}
		last = h
		// A refused connection costs the service nothing. A request or a command does, and is made less and less often.
		pause := 5 * time.Millisecond
		if waited := time.Since(began); h.answer != 0 || req.Health.Command != "" || waited > defaultHealthTimeout {
			pause = min(max(waited/20, 10*time.Millisecond), time.Second)
		}
		time.Sleep(pause)
	}
}

func (s *supervisor) probe(ctx context.Context, r *run, req *runtime.StartRequest) health {
	switch {
	case req.Health.Command != "":
		return health{ready: r.Probe(ctx, req.Health.Command)}
	case req.Kind == runtime.Web:
		answer := s.get(ctx, req.Port, req.Health.Path)
		return health{answer: answer, ready: answer != 0 && (answer < 400 || req.Health.Path == "")}
	case req.Kind == runtime.TCP:
		conn, err := s.dial(req.Port)
		return health{ready: err == nil && conn.Close() == nil}
	}
	time.Sleep(settling)
	return health{ready: true}
}

// get returns the status of a GET, or 0. It follows no redirect.
func (s *supervisor) get(ctx context.Context, port int, path string) int {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("http://localhost:%d/%s", port, strings.TrimPrefix(path, "/")), nil)
	if err != nil {
		return 0
	}
	req.Header.Set("User-Agent", "greenroom-health")
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) { return s.dial(port) }}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}
