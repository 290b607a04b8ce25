package setup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/atomicfile"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// A PluginRequest says what `greenroom plugin add` is to pin.
type PluginRequest struct {
	// What is a path, a URL, MODULE@VERSION or a name in the manifest. "" is all that the manifest has.
	What string
	// Name, Version and Env go into the manifest's entry. The name is otherwise the plugin's own.
	Name, Version string
	Env           []string
}

// Pins are a project's manifest and lock file, as far as plugins go. They can be
// read where the workspace cannot be opened for want of a plugin.
type Pins struct {
	*project.Project

	Set plugin.Set

	lock  *plugin.Lock
	shelf plugin.Shelf
}

// ReadPins starts nothing.
func ReadPins(host *workspace.Host) (*Pins, error) {
	p, err := project.Load(host.Dir)
	if err != nil {
		return nil, err
	}
	lockText, err := plugin.ReadLock(p.Dir)
	if err != nil {
		return nil, err
	}
	lock, err := plugin.ParseLock(lockText)
	return &Pins{Project: p, Set: host.Bundled.With(p, lockText, host.Home), lock: lock, shelf: plugin.Shelf{Home: host.Home, ProjectDir: p.Dir}}, err
}

// AddPlugins pins plugins, and returns them by name. It changes no file unless all of them could be had.
func AddPlugins(ctx context.Context, host *workspace.Host, request PluginRequest, progress func(format string, args ...any)) (map[string]*plugin.Pin, error) {
	pins, err := ReadPins(host)
	if err != nil {
		return nil, err
	}
	before, added := pins.Project, map[string]*plugin.Pin{}
	wanted, err := pins.wanted(host.Dir, request)
	if err != nil {
		return nil, err
	}
	for name, declared := range wanted {
		progress("getting %s", declared.Source)
		pin, err := pins.shelf.Add(ctx, name, declared.Source, pins.lock.Plugins[name])
		if err != nil {
			return nil, err
		}
		name = cmp.Or(name, pin.Descriptor.Name)
		if err := pins.declare(name, declared); err != nil {
			return nil, err
		}
		pins.lock.Plugins[name], added[name] = pin, pin
	}
	return added, pins.save(before)
}

func (p *Pins) wanted(cwd string, request PluginRequest) (map[string]project.Plugin, error) {
	what, name := request.What, request.Name
	declared, known := p.Plugins.Get(what)
	_, statErr := os.Stat(text.Path(cwd, what))
	module, version, versioned := strings.Cut(what, "@")
	switch {
	case what == "":
		return maps.Collect(p.Plugins.All()), nil
	case known:
		name = what
	case strings.Contains(what, "://"):
		declared.URL = what
	case statErr == nil || strings.Contains(what, "{os}") || strings.Contains(what, "{arch}") || strings.Contains(what, "{exe}"):
		declared.Path = text.Path(cwd, what)
		if relative, err := filepath.Rel(p.Dir, declared.Path); err == nil && (!filepath.IsAbs(what) || filepath.IsLocal(relative)) {
			declared.Path = filepath.ToSlash(relative)
		}
	case versioned || request.Version != "":
		declared.Module, declared.Version = module, version
	default:
		return nil, fault.Usage.New("%s is not a file, a folder or a plugin in the manifest", text.Line(what, 200)).Then("Give a path, a URL, or a Go package as MODULE@VERSION.")
	}
	declared.Version = cmp.Or(request.Version, declared.Version)
	if request.Env != nil {
		declared.Env = request.Env
	}
	if declared.Version == "" && strings.Contains(declared.URL, "{version}") {
		return nil, fault.Usage.New("the URL has {version}").Then("Give it with --version.")
	}
	for other, entry := range p.Plugins.All() {
		if entry.Source == declared.Source {
			name = cmp.Or(name, other)
		}
	}
	return map[string]project.Plugin{name: declared}, nil
}

// declare writes a plugin's entry, unless the manifest has it so already.
func (p *Pins) declare(name string, declared project.Plugin) (err error) {
	existing, _ := p.Plugins.Get(name)
	if declared.Env == nil {
		declared.Env = existing.Env
	}
	if existing.Source != declared.Source || !slices.Equal(existing.Env, declared.Env) {
		p.Project, err = p.WithPlugin(name, declared)
	}
	return err
}

func (p *Pins) save(before *project.Project) error {
	maps.DeleteFunc(p.lock.Plugins, func(name string, _ *plugin.Pin) bool { return !slices.Contains(p.Plugins.Names(), name) })
	path := filepath.Join(p.Dir, plugin.LockFile)
	if _, err := os.Stat(path); err != nil && len(p.Plugins) == 0 {
		return nil
	}
	lockText, err := p.lock.Text()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err == nil {
		err = atomicfile.Write(path, lockText, 0o644)
	}
	if err == nil && p.Project != before {
		err = p.saveManifest(before)
	}
	if err != nil {
		return fault.SetupFailed.New("the plugins cannot be recorded: %v", err).Then("Mend that, and run the command again.")
	}
	return nil
}

func (p *Pins) saveManifest(before *project.Project) error {
	if now, _ := project.Read(p.File); !bytes.Equal(now, before.Text) {
		return errors.New(project.FileName + " changed meanwhile")
	}
	target, err := filepath.EvalSymlinks(p.File)
	if err != nil {
		return err
	}
	return atomicfile.Write(target, p.Text, 0o644)
}
