package native

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/jail"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/layer"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/supervisor"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/toolchain"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// A tree is the files that a build settled.
type tree struct {
	// at is the checkout's path as it was given, and dir the same with no links.
	at, dir string
	cache   string
	hide    []string
	tools   toolchain.Set
	// layer is nil where there was nothing to build.
	layer *layer.Layer
	// copied says that the layer has the whole checkout, which overlayfs could not take as it is.
	copied bool
}

func (t *tree) buildHome() string { return filepath.Join(t.cache, "home") }

func (s *seal) survey(req *runtime.BuildRequest, environ []string) (*tree, error) {
	t := &tree{at: filepath.Clean(req.Tree.Dir), dir: disk.Resolve(req.Tree.Dir), cache: disk.Resolve(req.Cache)}
	info, err := os.Stat(t.dir)
	if err != nil || !info.IsDir() {
		return nil, sdk.Invalidf("tree", "the checkout %s is not a folder", t.at)
	}
	t.tools = toolchain.Find(environ, t.dir)
	if slices.ContainsFunc(t.tools.Homes, func(home string) bool { return disk.Within(home, t.dir) }) {
		return nil, sdk.Invalidf("tree", "the checkout %s holds your home folder, which sealed code must not see", t.at).WithNext("Move the project to a folder of its own.")
	}
	for _, path := range slices.Concat(req.Tree.Hide, t.tools.Hide, []string{filepath.Dir(s.dir), t.cache}) {
		if !filepath.IsAbs(path) {
			return nil, sdk.Invalidf("tree", "the path to hide %q is not absolute", path)
		}
		// A link is hidden, and so is what it leads to.
		path = filepath.Clean(path)
		t.hide = append(t.hide, filepath.Join(disk.Resolve(filepath.Dir(path)), filepath.Base(path)), disk.Resolve(path))
	}
	t.hide = slices.Compact(slices.Sorted(slices.Values(t.hide)))
	if err := os.MkdirAll(t.buildHome(), 0o700); err != nil {
		return nil, err
	}
	owner := info.Sys().(*syscall.Stat_t)
	t.copied = int(owner.Uid) != os.Geteuid() || int(owner.Gid) != os.Getegid() ||
		disk.Within(s.dir, t.dir) || disk.Within(t.cache, t.dir) ||
		len(req.Steps) > 0 && (!jail.TakesUpper(t.cache) || !sameDisk(t.cache, s.dir)) ||
		slices.ContainsFunc(jail.MountPoints(), func(point string) bool { return point != t.dir && disk.Within(point, t.dir) })
	return t, nil
}

// sameDisk matters because an overlay's upper and work folders must share a mount.
func sameDisk(a, b string) bool {
	points := jail.MountPoints()
	return !slices.ContainsFunc(points, func(point string) bool { return disk.Within(a, point) != disk.Within(b, point) })
}

// key names a build's layer. Layers are written without sync, so none is trusted after the machine has restarted.
func (t *tree) key(req *runtime.BuildRequest) string {
	if req.Stamp == "" {
		return rand.Text()
	}
	hidden := slices.DeleteFunc(slices.Clone(t.hide), func(path string) bool { return !disk.Within(path, t.dir) })
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %t %q", req.Stamp, t.at, hidden, t.tools.Path, t.copied, setting("kernel/random/boot_id")))
	return fmt.Sprintf("%x", sum[:12])
}

func (s *seal) Build(ctx context.Context, job supervisor.Job) (*runtime.Exit, error) {
	req := &job.BuildRequest.BuildRequest
	t, err := s.survey(req, job.Environ)
	if err != nil {
		return nil, err
	}
	exit := &runtime.Exit{Cached: true}
	if len(req.Steps) > 0 || req.Tree.Over != "" || t.copied {
		if t.layer, err = layer.Open(ctx, t.cache, t.key(req)); err != nil {
			return nil, err
		}
	}
	if t.layer != nil && !t.layer.Done {
		defer layer.Prune(t.cache) //nolint:errcheck // Remove prunes again, and says what is left
		if exit, err = s.fill(ctx, t, req, job.Run); err != nil || exit.Code != 0 || exit.TimedOut {
			t.layer.Close()
			return exit, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.built != nil {
		s.built.layer.Close()
	}
	s.built = t
	return exit, nil
}

func (s *seal) fill(ctx context.Context, t *tree, req *runtime.BuildRequest, run supervisor.RunStep) (*runtime.Exit, error) {
	var sources []string
	if t.copied {
		sources = append(sources, t.dir)
	}
	if req.Tree.Over != "" {
		sources = append(sources, disk.Resolve(req.Tree.Over))
	}
	for _, source := range sources {
		if !disk.Exists(source) {
			return nil, sdk.Invalidf("tree", "the folder %s is not there", source)
		}
		if err := t.layer.Lay(ctx, source, func(name string) bool { return slices.Contains(t.hide, filepath.Join(t.dir, name)) }); err != nil {
			return nil, err
		}
	}
	if len(req.Steps) > 0 {
		builder, release, err := s.builder()
		if err != nil {
			return nil, err
		}
		defer release()
		for _, step := range req.Steps {
			exit, err := run(ctx, &site{seal: s, tree: t, builder: builder}, step)
			if err != nil {
				return nil, err
			}
			if exit.Code != 0 || exit.TimedOut {
				exit.Service = step.Service
				return exit, nil
			}
		}
	}
	return &runtime.Exit{}, t.layer.Finish()
}
