package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const (
	// aliveFile is locked while anything of the environment runs. The folder itself is locked to make or remove it.
	aliveFile  = "alive.lock"
	recordFile = "environment.json"
	socketFile = "control.sock"
)

// A Folder has all that an environment keeps on disk.
type Folder struct {
	dir     string
	runtime Runtime
}

// FolderOf returns an environment's, which may not exist.
func FolderOf(r Runtime, ref runtime.Ref) (Folder, error) {
	if !filepath.IsAbs(ref.Home) {
		return Folder{}, sdk.Invalidf("home", "the folder for environments must be an absolute path")
	}
	if ref.ID == "" || len(ref.ID) > 32 || strings.Trim(ref.ID, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return Folder{}, sdk.Invalidf("id", "an environment's id has 1 to 32 small letters, digits and hyphens")
	}
	return Folder{filepath.Join(disk.Resolve(ref.Home), ref.ID), r}, nil
}

func (f Folder) path(name string) string { return filepath.Join(f.dir, name) }

// Logs is the folder of its logs.
func (f Folder) Logs() string { return f.path("logs") }

// Gateway is the folder of its gateway's decisions and messages.
func (f Folder) Gateway() string { return f.path("gateway") }

// A record is what is known of an environment without its supervisor. It has no variables.
type record struct {
	runtime.Environment

	PID int
	// Caches are those that it has built in.
	Caches []string
}

func (f Folder) load() record {
	var r record
	text, _ := os.ReadFile(f.path(recordFile))
	if json.Unmarshal(text, &r) != nil {
		return record{Environment: runtime.Environment{ID: filepath.Base(f.dir), State: runtime.Dead}}
	}
	return r
}

func (f Folder) save(r record) error {
	r.Environment = WithoutVariables(r.Environment)
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.WriteFile(f.path(recordFile+".new"), text, 0o600); err != nil {
		return err
	}
	return os.Rename(f.path(recordFile+".new"), f.path(recordFile))
}

// WithoutVariables leaves out those of an environment's services.
func WithoutVariables(e runtime.Environment) runtime.Environment {
	e.Services = slices.Clone(e.Services)
	for i := range e.Services {
		e.Services[i].Env = nil
	}
	return e
}

// Inspect asks the supervisor or, if there is none, reads what it left.
func (f Folder) Inspect(ctx context.Context) (*runtime.Environment, error) {
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for ; ; time.Sleep(2 * time.Millisecond) {
		busy := locked(f.dir) || locked(f.path(aliveFile)) // it is alive, or on its way up or down
		e, err := Call[runtime.Environment](asking, f, &runtime.InspectRequest{})
		switch {
		case err == nil || ctx.Err() != nil:
			return e, err
		case !busy:
			return f.remains(), nil
		case asking.Err() != nil:
			return new(f.load().Environment), nil
		}
	}
}

func locked(path string) bool {
	held, err := disk.TryLock(path, disk.Shared)
	if err == nil {
		_ = held.Close()
	}
	return errors.Is(err, disk.ErrHeld)
}

// remains describes an environment of which nothing runs.
func (f Folder) remains() *runtime.Environment {
	r := f.load()
	if _, err := os.Stat(f.dir); errors.Is(err, fs.ErrNotExist) {
		return &runtime.Environment{ID: r.ID, State: runtime.Absent}
	}
	if r.State != runtime.Expired {
		r.State = runtime.Dead
	}
	for i := range r.Services {
		if r.Services[i].Address, r.Services[i].Direct = "", ""; r.Services[i].Phase != runtime.Exited {
			r.Services[i].Phase = runtime.Stopped
		}
	}
	return &r.Environment
}

// past goes by the wall clock, which runs on while the machine is suspended.
func past(t time.Time) bool { return !time.Now().Round(0).Before(t) }
