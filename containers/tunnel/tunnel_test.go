package tunnel

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"sync"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// loop returns the outside of a tunnel, and both ends of a connection that crosses it twice.
func loop(t *testing.T) (outside *Tunnel, connect func() (near, far *Conn)) {
	t.Helper()
	a, b := net.Pipe()
	outside, inside := Outside(a), Inside(b)
	go inside.Serve(inside.ServeNetwork)
	t.Cleanup(func() { _ = outside.Close() })
	dir := must(os.MkdirTemp("", "t")) //nolint:usetesting // a socket's path must be short
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener := must(outside.Listen(t.Context(), "unix", dir+"/s"))
	return outside, func() (*Conn, *Conn) {
		return must(outside.Dial(t.Context(), "unix", dir+"/s")).(*Conn), must(listener.Accept()).(*Conn)
	}
}

func TestStreamsKeepTheirBytesAndAnswerAfterAHalfClose(t *testing.T) {
	_, connect := loop(t)
	var all sync.WaitGroup
	for seed := range byte(20) {
		near, far := connect()
		source := rand.NewChaCha8([32]byte{seed})
		random := rand.New(source)
		sent := make([]byte, random.IntN(1<<seed))
		must(source.Read(sent))
		all.Go(func() {
			defer far.Close()
			must(far.Write(must(io.ReadAll(far))))
		})
		all.Go(func() {
			for rest := sent; len(rest) > 0; {
				rest = rest[must(near.Write(rest[:random.IntN(len(rest)+1)])):]
			}
			_ = near.CloseWrite()
			if got := must(io.ReadAll(near)); !bytes.Equal(got, sent) {
				t.Errorf("seed %d: %d bytes came back for %d", seed, len(got), len(sent))
			}
		})
	}
	all.Wait()
}

func TestACloseStopsTheOtherEndsWrites(t *testing.T) {
	_, connect := loop(t)
	for _, halfFirst := range []bool{false, true} {
		near, far := connect()
		if halfFirst {
			_ = near.CloseWrite()
		}
		_ = near.Close()
		must(io.ReadAll(far))
		_ = far.SetWriteDeadline(time.Now().Add(30 * time.Second))
		var err error
		for err == nil {
			_, err = far.Write(make([]byte, 64<<10))
		}
		if os.IsTimeout(err) {
			t.Errorf("a write waited for a reader that had gone (half-closed first: %t)", halfFirst)
		}
		if _, err := near.Read(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
			t.Errorf("a read after Close gave %v", err)
		}
	}
}

func TestAReadGoesOnAfterADeadline(t *testing.T) {
	_, connect := loop(t)
	near, far := connect()
	_ = near.SetReadDeadline(time.Now())
	if _, err := near.Read(make([]byte, 1)); !os.IsTimeout(err) {
		t.Errorf("the read gave %v", err)
	}
	_ = near.SetReadDeadline(time.Time{})
	must(far.Write([]byte("late")))
	_ = far.Close()
	if got := string(must(io.ReadAll(near))); got != "late" {
		t.Errorf("read %q", got)
	}
}

func TestAnAddressIsRefusedWhileTakenAndFreeOnceClosed(t *testing.T) {
	outside, _ := loop(t)
	t.Chdir(t.TempDir())
	listener := must(outside.Listen(t.Context(), "unix", "s"))
	if _, err := outside.Listen(t.Context(), "unix", "s"); !errors.As(err, new(Refusal)) {
		t.Errorf("a second Listen gave %v", err)
	}
	_ = listener.Close()
	if _, err := outside.Dial(t.Context(), "unix", "s"); !errors.As(err, new(Refusal)) {
		t.Errorf("a Dial after Close gave %v", err)
	}
	listener = must(outside.Listen(t.Context(), "unix", "s"))
	_ = outside.Close()
	if _, err := listener.Accept(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("Accept gave %v once the tunnel had ended", err)
	}
}
