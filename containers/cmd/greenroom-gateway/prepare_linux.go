package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/greenroom-dev/greenroom/containers/seccomp"
	"github.com/greenroom-dev/greenroom/containers/tunnel"
)

// prepare sets the container up as root, and then makes the helper the process's user, in its folder.
func prepare(p tunnel.Process) (*task, error) {
	if os.Getpid() != 1 { // or else its signals to every process would reach others'
		return nil, errors.New("the helper is not its container's first process")
	}
	passwd, _ := os.ReadFile("/etc/passwd")
	groups, _ := os.ReadFile("/etc/group")
	user, err := userOf(p.User, string(passwd), string(groups))
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(p.Workdir, p.Dir)
	if err := errors.Join(os.MkdirAll("/etc", 0o755), os.MkdirAll(p.Workdir, 0o755)); err != nil {
		return nil, err
	}
	if os.Chdir(dir) != nil {
		return nil, fmt.Errorf("%s is not a folder of the checkout", p.Dir)
	}
	if err := name(p.Names, p.Resolver); err != nil {
		return nil, err
	}
	trust(p.Authority, p.Bundles)

	t := &task{env: p.Env, awaits: map[int]chan<- int{}}
	hostname, _ := os.Hostname()
	for _, pair := range []string{"HOME=" + user.home, "HOSTNAME=" + hostname, "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"} {
		name, _, _ := strings.Cut(pair, "=")
		if i := slices.IndexFunc(t.env, func(set string) bool { return strings.HasPrefix(set, name+"=") }); i >= 0 {
			pair = t.env[i]
		} else {
			t.env = append(t.env, pair)
		}
		_ = os.Setenv(name, pair[len(name)+1:]) // programs are looked up in the helper's own PATH
	}
	if err := t.redirect(); err != nil {
		return nil, err
	}
	if err := errors.Join(syscall.Setgroups(user.groups), syscall.Setgid(user.gid), syscall.Setuid(user.uid)); err != nil {
		return nil, fmt.Errorf("becoming user %s: %w", p.User, err)
	}
	if err := seccomp.Confine(true); err != nil { // an engine may have no profile of its own
		return nil, fmt.Errorf("filtering system calls: %w", err)
	}
	return t, unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0) // which opens /proc/1/fd/1 to that user
}

// redirect makes the helper's stdout and stderr pipes that any user may open again, as /dev/stdout.
func (t *task) redirect() (err error) {
	if t.null, err = os.OpenFile(os.DevNull, os.O_RDWR, 0); err != nil {
		return err
	}
	t.output = map[string]*os.File{}
	for i, stream := range []string{tunnel.Stdout, tunnel.Stderr} {
		reader, writer, err := os.Pipe()
		if err != nil {
			return err
		}
		t.output[stream] = reader
		if err := errors.Join(writer.Chmod(0o666), unix.Dup3(int(writer.Fd()), i+1, 0), writer.Close()); err != nil {
			return err
		}
	}
	return unix.Dup3(int(t.null.Fd()), 0, 0)
}

// name never leaves either file empty, since the engine may show the same ones to all that share the network.
func name(names []string, resolver string) error {
	hosts, _ := os.ReadFile("/etc/hosts")
	hostname, _ := os.Hostname()
	var missing []byte
	for _, name := range append([]string{"localhost", hostname}, names...) {
		if line := "\n127.0.0.1 " + name + "\n"; !bytes.Contains(hosts, []byte(line)) {
			missing = append(missing, line[1:]...)
		}
	}
	if err := add("/etc/hosts", missing); err != nil {
		return err
	}
	conf, err := os.OpenFile("/etc/resolv.conf", os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	n, err := conf.WriteString("nameserver " + resolver + "\n")
	return errors.Join(err, conf.Truncate(int64(n)), conf.Close())
}

// trust does what it can: variables name the authority as well.
func trust(authority []byte, bundles []string) {
	for i, pattern := range bundles {
		paths, _ := filepath.Glob(pattern)
		if i == 0 && os.MkdirAll(filepath.Dir(pattern), 0o755) == nil {
			paths = []string{pattern}
		}
		for _, path := range paths {
			_ = add(path, authority)
		}
	}
}

func add(path string, lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = f.Write(append([]byte("\n"), lines...))
	return errors.Join(err, f.Close())
}
