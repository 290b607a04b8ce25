// Package jail runs processes in Linux namespaces.
//
// A jail's init holds the user, network, PID, IPC and UTS namespaces, and serves its opener over a socket.
// For each process it starts a cell, which is init to a mount and a PID namespace of its own. The cell runs
// the command in a nested user namespace, which has no power over any of these.
package jail

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// The arguments that make the plugin's binary call Init and Cell.
const (
	InitFlag = "--init"
	CellFlag = "--cell"
)

// self works even when an upgrade has replaced the binary.
const self = "/proc/self/exe"

// A Step is a part of making a jail that a machine may refuse.
type Step string

// The steps.
const (
	Namespaces Step = "user namespaces"
	Network    Step = "nftables"
	Mounts     Step = "overlayfs"
	Proc       Step = "a private /proc"
	// Command fails for the command's own reasons.
	Command Step = "command"
)

// A Failure says which step was refused.
type Failure struct {
	Step   Step
	Detail string
}

func (f *Failure) Error() string { return f.Detail }

func failure(step Step, err error) *Failure {
	if known, ok := errors.AsType[*Failure](err); ok || err == nil {
		return known
	}
	return &Failure{step, err.Error()}
}

// A Jail ends, with all that runs in it, when it is closed or its opener dies.
type Jail struct {
	control *net.UnixConn
	init    *os.Process
	done    chan struct{}
}

// Open makes a jail. A sealed one has a network of its own. Its init keeps held open until all else in it has ended.
func Open(sealed bool, held *os.File) (*Jail, error) {
	control, theirs, err := pair(syscall.SOCK_SEQPACKET)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, InitFlag) //nolint:noctx // it outlives the call that starts it
	cmd.Args[0], cmd.Dir, cmd.Env, cmd.ExtraFiles = os.Args[0], "/", []string{"GOMAXPROCS=2"}, []*os.File{theirs, held}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID | syscall.CLONE_NEWIPC | syscall.CLONE_NEWUTS,
		UidMappings: mapping(os.Geteuid(), "/proc/self/uid_map"),
		GidMappings: mapping(os.Getegid(), "/proc/self/gid_map"),
	}
	if sealed {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWNET
	}
	if groups, _ := os.ReadFile("/proc/self/setgroups"); len(cmd.SysProcAttr.GidMappings) > 1 && strings.HasPrefix(string(groups), "allow") {
		cmd.SysProcAttr.GidMappingsEnableSetgroups, cmd.SysProcAttr.Credential = true, &syscall.Credential{}
	}
	err = cmd.Start()
	_ = theirs.Close()
	if err != nil {
		_ = control.Close()
		return nil, failure(Namespaces, fmt.Errorf("making namespaces: %w", errors.Unwrap(err)))
	}
	j := &Jail{control: control, init: cmd.Process, done: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(j.done)
	}()
	if _, err := j.ask(request{Op: opPrepare}); err != nil {
		j.Close()
		return nil, failure(Namespaces, err)
	}
	return j, nil
}

// mapping makes the caller root inside. Root also brings nobody along, as whom it reads the system's folders.
func mapping(id int, own string) []syscall.SysProcIDMap {
	ids := []syscall.SysProcIDMap{{ContainerID: 0, HostID: id, Size: 1}}
	if os.Geteuid() == 0 && id != nobody && mapped(own, nobody) {
		ids = append(ids, syscall.SysProcIDMap{ContainerID: nobody, HostID: nobody, Size: 1})
	}
	return ids
}

func mapped(file string, id int64) bool {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		var first, outside, size int64
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil && first <= id && id < first+size {
			return true
		}
	}
	return false
}

// Done is closed once nothing runs in the jail.
func (j *Jail) Done() <-chan struct{} { return j.done }

// Close ends the jail, and waits for that.
func (j *Jail) Close() {
	_ = j.init.Kill() // an os.Process is never signalled once it is reaped
	<-j.done
	_ = j.control.Close()
}

// Divert leads all of a sealed jail's traffic to sockets, for divert.Serve.
func (j *Jail) Divert() ([]*os.File, error) { return j.ask(request{Op: opDivert}) }

// Listen listens on a TCP address inside.
func (j *Jail) Listen(address string) (net.Listener, error) {
	files, err := j.ask(request{Op: opListen, Address: address})
	if err != nil {
		return nil, err
	}
	defer closeAll(files)
	return net.FileListener(files[0])
}

// Dial connects to a TCP address inside.
func (j *Jail) Dial(address string) (net.Conn, error) {
	files, err := j.ask(request{Op: opDial, Address: address})
	if err != nil {
		return nil, err
	}
	defer closeAll(files)
	return net.FileConn(files[0])
}

// ask sends a socket along for the answer, so that requests need not wait for each other.
func (j *Jail) ask(req request, files ...*os.File) ([]*os.File, error) {
	answers, theirs, err := pair(syscall.SOCK_SEQPACKET)
	if err != nil {
		return nil, err
	}
	defer answers.Close()
	message, _ := json.Marshal(req) //nolint:errchkjson // it has only strings
	err = send(j.control, message, append([]*os.File{theirs}, files...))
	_ = theirs.Close()
	if err == nil {
		message, files, err = receive(answers)
	}
	if err != nil {
		return nil, fmt.Errorf("the seal's init has ended: %w", err)
	}
	var refused *Failure
	if err := json.Unmarshal(message, &refused); err != nil || refused == nil {
		return files, err
	}
	return nil, refused
}
