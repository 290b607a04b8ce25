// Package app puts the parts together. Every front starts from here.
package app

import (
	"io"
	"os"
	"path/filepath"

	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/diagnose"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/stage"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// Options say what to serve.
type Options struct {
	// Dir is where to look for the manifest. "" is the working folder.
	Dir     string
	Version string
	// Toolsets is nil for those that the manifest calls for.
	Toolsets []tool.Toolset
	Stderr   io.Writer
}

// An App is a registry, and all that stands behind it.
type App struct {
	*tool.Registry

	API       *api.Service
	Rehearsal *rehearsal.Service
	// Binary is the path of this program.
	Binary string
}

// New starts no process and writes nothing.
func New(opts Options) (*App, error) {
	dir, err := filepath.Abs(opts.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if info, errStat := os.Stat(dir); err != nil || errStat != nil || !info.IsDir() {
		return nil, fault.Usage.New("%s is not a folder", opts.Dir).Then("Give -C the checkout's folder.")
	}
	home, err := project.Home()
	if err != nil {
		return nil, err
	}
	binary, err := os.Executable()
	if err == nil {
		binary, err = filepath.EvalSymlinks(binary)
	}
	if err != nil {
		return nil, fault.PluginMissing.New("Greenroom cannot find its own binary: %v", err)
	}
	host := workspace.NewHost(workspace.Options{Dir: dir, Home: home, PluginDir: filepath.Dir(binary), Version: opts.Version, Stderr: opts.Stderr, FindStage: stage.Find})
	service := api.New()
	rehearsals := &rehearsal.Service{API: service}
	registry := tool.NewRegistry(host, opts.Toolsets, service.Family(), rehearsals.Family(), diagnose.Family(service))
	return &App{Registry: registry, API: service, Rehearsal: rehearsals, Binary: binary}, nil
}

// Close ends every child process, and writes what is waiting to be written.
func (a *App) Close() {
	a.Rehearsal.Close()
	a.API.Close()
	a.Host.Close()
}
