package supervisor

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// A service lasts through its restarts, and so does its door on the host's loopback.
type service struct {
	status runtime.Status
	port   int

	// turn is held to start or stop it, and guards what follows.
	turn   sync.Mutex
	door   net.Listener
	direct *direct
	// halt ends what it runs now, and waits for that.
	halt func()
}

func checkService(req *runtime.StartRequest) (cron.Schedule, error) {
	switch {
	case !slices.Contains([]runtime.ServiceKind{runtime.Web, runtime.TCP, runtime.Worker, runtime.Cron}, req.Kind):
		return nil, sdk.Invalidf("kind", "a service's kind is web, tcp, worker or cron")
	case req.Port < 0 || req.Port > 65535 || req.Port == 0 && req.Health.Command == "" && (req.Kind == runtime.Web || req.Kind == runtime.TCP):
		return nil, sdk.Invalidf("port", "%s needs a port from 1 to 65535", req.Process.Name)
	case req.Kind == runtime.Cron:
		schedule, err := parseSchedule(req.Schedule)
		if err != nil {
			return nil, err
		}
		return schedule, checkProcess(req.Process)
	}
	return nil, checkProcess(req.Process)
}

// claim takes the turn of the service of that name, which it adds if need be.
func (s *supervisor) claim(name string) *service {
	for {
		s.mu.Lock()
		i := slices.IndexFunc(s.services, func(v *service) bool { return v.status.Name == name })
		if i < 0 {
			i, s.services = len(s.services), append(s.services, &service{status: runtime.Status{Name: name, Phase: runtime.Starting}, halt: func() {}})
		}
		v := s.services[i]
		s.mu.Unlock()
		v.turn.Lock()
		s.mu.Lock()
		kept := slices.Contains(s.services, v)
		s.mu.Unlock()
		if kept {
			return v
		}
		v.turn.Unlock()
	}
}

func (s *supervisor) stop(name string) *runtime.Environment {
	v := s.claim(name)
	defer v.turn.Unlock()
	v.halt()
	return s.forget(v)
}

func (s *supervisor) forget(v *service) *runtime.Environment {
	if v.door != nil {
		_ = v.door.Close()
	}
	if v.direct != nil {
		v.direct.close()
	}
	return s.change(func() { s.services = slices.DeleteFunc(s.services, func(other *service) bool { return other == v }) })
}

func (s *supervisor) start(ctx context.Context, req *runtime.StartRequest) (*runtime.Status, error) {
	schedule, err := checkService(req)
	if err != nil {
		return nil, err
	}
	if err := s.checkPort(req); err != nil {
		return nil, err
	}
	site, err := s.backend.Site(req.Process.Name)
	if err != nil {
		return nil, err
	}
	if req.Health.Path == "" && req.Health.Command == "" {
		req.Health.Command = site.Health(req.Process)
	}
	v := s.claim(req.Process.Name)
	v.halt()
	settled, err := s.begin(v, req, site, schedule)
	if err != nil {
		site.Close()
		s.forget(v)
	}
	if v.turn.Unlock(); err != nil {
		return nil, err
	}
	select {
	case status := <-settled:
		return &status, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// checkPort refuses a port that something else answers on, which would pass for the service's readiness.
func (s *supervisor) checkPort(req *runtime.StartRequest) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	holder := ""
	if s.links[req.Port] != nil {
		holder = "a link, such as the database's"
	}
	for _, v := range s.services {
		if req.Port != 0 && v.port == req.Port && v.status.Name != req.Process.Name && v.status.Phase != runtime.Exited {
			holder = "service " + v.status.Name
		}
	}
	if holder == "" {
		return nil
	}
	return sdk.Invalidf("port", "port %d is that of %s", req.Port, holder).WithNext("Give " + req.Process.Name + " another port.")
}

// begin starts a service, which then has the site. The channel gives its status once that is no longer Starting.
func (s *supervisor) begin(v *service, req *runtime.StartRequest, site Site, schedule cron.Schedule) (<-chan runtime.Status, error) {
	status := runtime.Status{Name: req.Process.Name, Kind: req.Kind, Phase: runtime.Starting, Stamp: req.Stamp, Started: time.Now(), Env: req.Process.Env}
	var err error
	if req.Port != 0 {
		if status.Address, err = s.openDoor(v); err != nil {
			return nil, err
		}
		if status.Direct, err = s.openDirect(v); err != nil {
			return nil, err
		}
	}
	var r *run
	if schedule == nil {
		if r, err = s.launch(site, req.Process); err != nil {
			return nil, err
		}
	}
	s.change(func() { v.status, v.port = status, req.Port })
	ctx, cancel := context.WithCancel(s.life)
	settled, ended := make(chan runtime.Status, 1), make(chan struct{})
	v.halt = func() {
		cancel()
		<-ended
	}
	update := func(alter func(*runtime.Status)) {
		s.change(func() {
			starting := v.status.Phase == runtime.Starting
			if alter(&v.status); starting && v.status.Phase != runtime.Starting {
				v.status.Took = time.Since(v.status.Started)
				settled <- v.status
			}
		})
	}
	go func() {
		defer close(ended)
		defer site.Close()
		if schedule != nil {
			s.repeat(ctx, site, req.Process, schedule, update)
		} else {
			s.tend(ctx, r, req, update)
		}
	}()
	return settled, nil
}

func (s *supervisor) openDoor(v *service) (string, error) {
	if v.door == nil {
		door, err := new(net.ListenConfig).Listen(s.life, "tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		v.door = door
		go forward(door, func() (net.Conn, error) { return s.dialService(v) })
	}
	return v.door.Addr().String(), nil
}

func (s *supervisor) dialService(v *service) (net.Conn, error) {
	s.mu.Lock()
	port := v.port
	s.mu.Unlock()
	return s.dial(port)
}
