package jail

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

// UID is the user and group that commands run as.
const UID = 1000

// A Spec is a command, and the files that it runs among. Its paths outside have no links.
type Spec struct {
	Command string
	Dir     string
	Env     []string

	// Scratch is an empty folder that is the cell's alone.
	Scratch string
	// Show has what may be read, each at its own path. Homes are never shown whole, and Hide never at all.
	Show  []string
	Homes []string
	Hide  []string
	// Volumes are what may be written.
	Volumes []Volume
	// Files are put at their paths. Covers has, for some of those, patterns for other files that they stand in for.
	Files  map[string][]byte
	Covers map[string][]string
	// Links are symbolic ones, made where there is nothing else.
	Links map[string]string
	// AsRoot says that the jail's opener is root, whose right to read must not pass to the command.
	AsRoot bool
}

// A Volume is a writable folder.
type Volume struct {
	At string
	// Base is seen less what is hidden, with Layer over it. Neither is written, and either may be "".
	Base  string
	Layer string
	// Upper takes what is written. Without one, that ends with the cell.
	Upper string
}

// An order asks a cell to run a probe or, with none, to have its processes end.
type order struct {
	Probe string
}

// A report comes when the command has started or could not, and when a probe or the command ends.
type report struct {
	Failure *Failure
	Probe   bool
	Code    int
}

// A Process is a command and all its descendants.
type Process struct {
	conn   *net.UnixConn
	mu     sync.Mutex
	orders *gob.Encoder
	probes chan int
	done   chan struct{}
	code   int
}

// Run starts a command. Its spec goes over a socket, so its variables touch neither disk nor argv.
func (j *Jail) Run(spec Spec, stdout, stderr *os.File) (*Process, error) {
	conn, theirs, err := pair(syscall.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	_, err = j.ask(request{Op: opSpawn}, theirs, stdout, stderr)
	_ = theirs.Close()
	p := &Process{conn: conn, orders: gob.NewEncoder(conn), probes: make(chan int, 1), done: make(chan struct{}), code: 128 + int(syscall.SIGKILL)}
	reports := gob.NewDecoder(conn)
	var first report
	spec.AsRoot = os.Geteuid() == 0
	if err == nil && cmp.Or(p.orders.Encode(spec), reports.Decode(&first)) != nil {
		err = errors.New("the seal ended as a process was starting")
	}
	go p.listen(reports)
	if first.Failure != nil {
		err = first.Failure
	}
	if err != nil {
		p.Stop(0)
		return nil, err
	}
	return p, nil
}

func (p *Process) listen(reports *gob.Decoder) {
	defer close(p.done)
	defer p.conn.Close()
	for {
		var r report
		if reports.Decode(&r) != nil {
			return
		}
		if !r.Probe {
			p.code = r.Code
			continue
		}
		select {
		case p.probes <- r.Code:
		default:
		}
	}
}

func (p *Process) order(o order) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.orders.Encode(o) // a cell that cannot be told has ended
}

// Wait returns the command's exit code, once none of its descendants is left.
func (p *Process) Wait() int {
	<-p.done
	return p.code
}

// Probe runs a command beside the process, among its files, and says whether it exited with 0. One runs at a time.
func (p *Process) Probe(ctx context.Context, command string) bool {
	p.order(order{Probe: command})
	select {
	case code := <-p.probes:
		return code == 0
	case <-p.done:
	case <-ctx.Done():
	}
	return false
}

// Stop sends SIGTERM to the command and its descendants, kills what is left after the grace, and waits for that.
func (p *Process) Stop(grace time.Duration) {
	if grace > 0 {
		p.order(order{})
		select {
		case <-p.done:
		case <-time.After(grace):
		}
	}
	_ = p.conn.CloseWrite()
	<-p.done
}
