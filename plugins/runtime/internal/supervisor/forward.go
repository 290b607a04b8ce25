package supervisor

import (
	"errors"
	"net"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/greenroom-dev/greenroom/containers/tunnel"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// maxConnections is for each link and service, so that none can use up the supervisor's files.
const maxConnections = 2048

type link struct {
	to        atomic.Pointer[runtime.Link]
	listeners []net.Listener
}

func loopbacks(port int) []string {
	return []string{"127.0.0.1:" + strconv.Itoa(port), "[::1]:" + strconv.Itoa(port)}
}

// setLinks keeps the connections that are open, and the listeners of ports that stay.
func (s *supervisor) setLinks(wanted []runtime.Link) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for port, l := range s.links {
		if !slices.ContainsFunc(wanted, func(w runtime.Link) bool { return w.Port == port }) {
			for _, listener := range l.listeners {
				_ = listener.Close()
			}
			delete(s.links, port)
		}
	}
	for _, to := range wanted {
		if l := s.links[to.Port]; l != nil {
			l.to.Store(&to)
			continue
		}
		l := &link{}
		l.to.Store(&to)
		for i, address := range loopbacks(to.Port) {
			listener, err := s.backend.Listen(address)
			if err == nil {
				l.listeners = append(l.listeners, listener)
				go forward(listener, func() (net.Conn, error) {
					to := l.to.Load()
					return (&net.Dialer{Timeout: 10 * time.Second}).DialContext(s.life, to.Network, to.Address)
				})
			} else if i == 0 { // a machine may have no IPv6
				return sdk.Invalidf("links", "port %d cannot be linked: %v", to.Port, err).WithNext("Give the service that listens there another port.")
			}
		}
		s.links[to.Port] = l
	}
	return nil
}

// dial connects to a port inside, on whichever loopback address listens.
func (s *supervisor) dial(port int) (conn net.Conn, err error) {
	for _, address := range loopbacks(port) {
		if conn, err = s.backend.Dial(address); err == nil {
			break
		}
	}
	return conn, err
}

func accept(listener net.Listener, serve func(net.Conn)) {
	slots := make(chan struct{}, maxConnections)
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(10 * time.Millisecond)
			continue
		}
		slots <- struct{}{}
		go func() {
			serve(conn)
			<-slots
		}()
	}
}

func forward(listener net.Listener, dial func() (net.Conn, error)) {
	accept(listener, func(from net.Conn) {
		to, err := dial()
		if err != nil {
			_ = from.Close()
			return
		}
		tunnel.Join(from, to)
	})
}
