package identity

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/system"
)

// peerPatience bounds the wait for a process that is stopped or busy.
const peerPatience = time.Second

// peers lets the processes of one checkout hand each other credentials, which
// never touch the disk. Each listens on a socket in a private folder, and links
// to it from the state folder. Where that fails, each process gets its own.
type peers struct {
	mu       sync.Mutex
	listener net.Listener
	// links are this process's, by the folder that each is in.
	links map[string]string
}

// A question can be put only by a process that has read the same secrets, since they go into Key.
type question struct {
	Key string
	// Rejected is the serial of a credential that a server would not take.
	Rejected string
}

func peerDir(state string) string { return filepath.Join(state, "peers") }

// ask returns a credential that another process holds, or nil.
func (p *peers) ask(ctx context.Context, state string, q question) *Credential {
	entries, _ := os.ReadDir(peerDir(state))
	for _, entry := range entries {
		link := filepath.Join(peerDir(state), entry.Name())
		socket := readLink(link)
		if !isOurs(filepath.Dir(socket)) {
			_ = os.Remove(link)
			continue
		}
		credential, err := askOne(ctx, socket, q)
		if system.Refused(err) || errors.Is(err, fs.ErrNotExist) { // it was killed
			_ = errors.Join(os.Remove(link), os.Remove(socket), os.Remove(filepath.Dir(socket)))
		}
		if err == nil && credential.fresh() {
			return credential
		}
	}
	return nil
}

func askOne(ctx context.Context, socket string, q question) (*Credential, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	credential := &Credential{}
	if err := errors.Join(conn.SetDeadline(time.Now().Add(peerPatience)), json.NewEncoder(conn).Encode(q)); err != nil {
		return nil, err
	}
	return credential, json.NewDecoder(conn).Decode(credential)
}

// join starts answering the processes of a checkout.
func (p *peers) join(state string, answer func(question) *Credential) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listener == nil && p.listen(answer) != nil || p.links[state] != "" {
		return
	}
	link := filepath.Join(peerDir(state), rand.Text())
	if os.MkdirAll(peerDir(state), 0o700) == nil && writeLink(p.listener.Addr().String(), link) == nil {
		p.links[state] = link
	}
}

func (p *peers) listen(answer func(question) *Credential) error {
	dir, err := os.MkdirTemp(socketParent(), "greenroom-") // the state folder's path may be too long for a socket
	if err != nil {
		return err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: filepath.Join(dir, "peer")})
	if err != nil {
		return errors.Join(err, os.Remove(dir))
	}
	p.listener, p.links = listener, map[string]string{}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			reply(conn, answer)
		}
	}()
	return nil
}

func reply(conn net.Conn, answer func(question) *Credential) {
	defer conn.Close()
	var q question
	if conn.SetDeadline(time.Now().Add(peerPatience)) != nil || json.NewDecoder(conn).Decode(&q) != nil {
		return
	}
	if credential := answer(q); credential != nil {
		_ = json.NewEncoder(conn).Encode(credential) //nolint:errchkjson // the peer then gets its own
	}
}

func (p *peers) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listener == nil {
		return
	}
	for _, link := range p.links {
		_ = os.Remove(link)
	}
	_ = errors.Join(p.listener.Close(), os.Remove(filepath.Dir(p.listener.Addr().String())))
}
