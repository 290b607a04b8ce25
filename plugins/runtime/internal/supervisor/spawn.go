package supervisor

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/layer"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Flag with a runtime's name and a folder makes the plugin's binary call Supervise.
const Flag = "--supervise"

// Seal makes the environment, or changes the edges of one that is alive.
func (f Folder) Seal(ctx context.Context, req *runtime.SealRequest) (*runtime.Environment, error) {
	var held *os.File
	for err := fs.ErrNotExist; held == nil; held, err = disk.Lock(ctx, f.dir, disk.Exclusive) {
		if errors.Is(err, fs.ErrNotExist) {
			err = os.MkdirAll(f.dir, 0o700)
		}
		if err != nil {
			return nil, sdk.Unavailablef("the environment's folder cannot be made: %v", err).WithNext("Check that the state folder is yours to write, and that its disk has room.")
		}
	}
	defer held.Close()
	if e, err := Call[runtime.Environment](ctx, f, req); !errors.Is(err, ErrEnded) {
		return e, err
	}
	if left := f.clear(ctx); len(left) > 0 {
		return nil, sdk.Unavailablef("the environment's last run left %s", strings.Join(left, "; ")).WithNext("Tear it down, and start it again.")
	}
	e, err := f.spawn(ctx, req)
	if err != nil {
		f.clear(context.WithoutCancel(ctx))
		_ = os.Remove(f.dir)
	}
	return e, err
}

// spawn starts a supervisor in a session of its own. The request goes over a pipe, which then is a throwaway's lifeline.
func (f Folder) spawn(ctx context.Context, req *runtime.SealRequest) (*runtime.Environment, error) {
	if err := os.WriteFile(f.path(aliveFile), nil, 0o600); err != nil {
		return nil, err
	}
	alive, err := disk.Lock(ctx, f.path(aliveFile), disk.Exclusive)
	if err != nil {
		return nil, err
	}
	defer alive.Close()
	report, reporter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer report.Close()
	keepOwnFiles()
	cmd := exec.Command(self(), Flag, f.runtime.Name, f.dir) //nolint:noctx // it outlives the call that starts it
	cmd.Args[0], cmd.Dir, cmd.ExtraFiles = os.Args[0], "/", []*os.File{alive, reporter}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if _ = reporter.Close(); err != nil {
		return nil, sdk.Unavailablef("the environment's supervisor did not start: %v", err).WithNext("Run `greenroom doctor`.")
	}
	go cmd.Wait() //nolint:errcheck // it reaps the process, and keeps the lifeline open until then
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	_ = gob.NewEncoder(lifeline).Encode(req)
	return readAnswer[runtime.Environment](report)
}

// keepOwnFiles stops files that the host inherited from passing on: a supervisor would hold a caller's pipe open for days.
func keepOwnFiles() {
	dir, err := os.Open(openFiles)
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}

// Remove ends the environment and deletes its folder.
func (f Folder) Remove(ctx context.Context) (*runtime.Removal, error) {
	held, err := disk.Lock(ctx, f.dir, disk.Exclusive)
	if errors.Is(err, fs.ErrNotExist) {
		found, left := f.sweep(ctx)
		return &runtime.Removal{Existed: found, Left: left}, nil
	} else if err != nil {
		return nil, err
	}
	defer held.Close()
	left := f.clear(ctx)
	if err := os.Remove(f.dir); err != nil && len(left) == 0 && disk.Exists(f.dir) {
		left = append(left, "the folder "+f.dir)
	}
	return &runtime.Removal{Existed: true, Left: left}, nil
}

// clear ends what runs and empties the folder, which the caller has locked. It returns what is left.
func (f Folder) clear(ctx context.Context) (left []string) {
	if !f.halt(ctx) {
		return []string{"processes that would not end"}
	}
	if _, left := f.sweep(ctx); len(left) > 0 {
		return left // and the folder stays, which says where they are
	}
	for _, cache := range f.load().Caches {
		if err := layer.Prune(cache); err != nil {
			left = append(left, fmt.Sprintf("a build's files (%v)", err))
		}
	}
	entries, _ := os.ReadDir(f.dir)
	for _, entry := range entries {
		err := disk.Remove(f.path(entry.Name()))
		// If init was killed as well as the supervisor, the kernel may still be ending what writes here.
		for try := 0; err != nil && try < 20; try++ {
			time.Sleep(25 * time.Millisecond)
			err = disk.Remove(f.path(entry.Name()))
		}
		if err != nil {
			left = append(left, fmt.Sprintf("files (%v)", err))
		}
	}
	return left
}

func (f Folder) sweep(ctx context.Context) (found bool, left []string) {
	if f.runtime.Sweep == nil {
		return false, nil
	}
	return f.runtime.Sweep(ctx, f.dir)
}

// Bury sweeps up after a supervisor that died, unless another call is at work on the folder. Its logs stay.
func (f Folder) Bury(ctx context.Context) {
	if f.runtime.Sweep == nil {
		return
	}
	held, err := disk.TryLock(f.dir, disk.Exclusive)
	if err != nil {
		return
	}
	defer held.Close()
	if !locked(f.path(aliveFile)) {
		ctx, cancel := context.WithTimeout(ctx, 2*patience)
		defer cancel()
		f.sweep(ctx)
	}
}

// halt asks the supervisor to end, then kills it, and says whether all of the environment has gone.
func (f Folder) halt(ctx context.Context) bool {
	for deadline, killAt := time.Now().Add(4*patience), time.Now().Add(patience); time.Now().Before(deadline) && ctx.Err() == nil; {
		// It asks again and again, since a supervisor that is starting has no socket yet.
		brief, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		_, _ = Call[runtime.Environment](brief, f, &runtime.RemoveRequest{})
		alive, err := disk.Lock(brief, f.path(aliveFile), disk.Exclusive)
		cancel()
		if err == nil {
			_ = alive.Close()
		}
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			return true
		}
		if time.Now().After(killAt) {
			f.kill()
		}
	}
	return false
}

// kill checks that the id is still the supervisor's. On Linux it takes a pidfd first, so that this cannot change.
func (f Folder) kill() {
	pid := f.load().PID
	process, err := os.FindProcess(pid)
	if err != nil || pid <= 0 {
		return
	}
	defer process.Release() //nolint:errcheck // it only closes the pidfd
	if strings.Contains(argumentsOf(pid), strings.Join([]string{"", Flag, f.runtime.Name, f.dir, ""}, "\x00")) {
		_ = process.Kill()
	}
}
