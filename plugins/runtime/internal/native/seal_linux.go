package native

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/greenroom-dev/greenroom/containers/divert"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/gateway"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/jail"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/supervisor"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/trust"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// Role returns the main function of a process inside a seal, if the arguments are those of one.
func Role(args []string) func() int {
	if len(args) != 2 {
		return nil
	}
	return map[string]func() int{jail.InitFlag: jail.Init, jail.CellFlag: jail.Cell}[args[1]]
}

type seal struct {
	dir    string
	held   *os.File
	jail   *jail.Jail
	broken chan struct{}
	trust  func() map[string][]byte

	mu    sync.Mutex
	names []string
	built *tree
	// builders are the jails of builds under way, and nil once the seal is closed.
	builders map[*jail.Jail]bool
}

// Open is a supervisor.Opener.
func Open(dir string, held *os.File, g *gateway.Gateway) (supervisor.Backend, error) {
	s := &seal{dir: dir, held: held, broken: make(chan struct{}), builders: map[*jail.Jail]bool{}}
	s.trust = sync.OnceValue(func() map[string][]byte { return trust.Files(g.Authority()) })
	if err := errors.Join(os.Mkdir(s.path("home"), 0o700), os.Mkdir(s.path("tmp"), 0o700)); err != nil {
		return nil, err
	}
	var err error
	if s.jail, err = jail.Open(true, held); err != nil {
		return nil, explain(err)
	}
	sockets, err := s.jail.Divert()
	if err != nil {
		s.jail.Close()
		return nil, explain(err)
	}
	broke := sync.OnceFunc(func() { close(s.broken) })
	go func() {
		_ = divert.Serve(sockets, g)
		broke()
	}()
	go func() {
		<-s.jail.Done()
		broke()
	}()
	return s, nil
}

func (s *seal) path(name string) string { return filepath.Join(s.dir, name) }

func (s *seal) Listen(address string) (net.Listener, error) { return s.jail.Listen(address) }
func (s *seal) Dial(address string) (net.Conn, error)       { return s.jail.Dial(address) }
func (s *seal) Broken() <-chan struct{}                     { return s.broken }

func (s *seal) SetNames(names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names = names
}

func (s *seal) Site(string) (supervisor.Site, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.built == nil {
		return nil, sdk.Invalidf("environment", "the environment has not been built").WithNext("Start it again.")
	}
	t := *s.built
	var err error
	if t.layer != nil {
		t.layer, err = t.layer.Hold()
	}
	return &site{seal: s, tree: &t}, err
}

func (s *seal) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for builder := range s.builders {
		builder.Close()
	}
	s.builders = nil
	s.jail.Close()
}

// builder opens a jail that has the machine's network. release closes it.
func (s *seal) builder() (j *jail.Jail, release func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.builders == nil {
		return nil, nil, os.ErrClosed
	}
	if j, err = jail.Open(false, s.held); err != nil {
		return nil, nil, explain(err)
	}
	s.builders[j] = true
	return j, func() {
		j.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.builders, j)
	}, nil
}
