package seal

import (
	"context"
	goruntime "runtime"
	"slices"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// The bundled runtimes, between which a manifest that names none is served.
const (
	native = "native"
	docker = "docker"
)

// Likely returns the runtime that a manifest gets unless the machine cannot seal, and why. It asks nobody.
func Likely(p *project.Project) (kind, why string) {
	if p.Runtime.Kind != "" {
		return p.Runtime.Kind, "runtime.kind says so"
	}
	for name, service := range p.Services.All() {
		if service.Command == "" {
			return docker, "the service " + name + " has no command"
		}
	}
	return native, "every service has a command, and the machine can seal"
}

// Choose returns the runtime that a project's code runs in, and why.
func Choose(ctx context.Context, access *workspace.Access) (r *Runtime, why string, err error) {
	kind, why := Likely(access.Project)
	if r, err = Open(ctx, access, kind); err != nil || access.Runtime.Kind != "" || kind != native {
		return r, why, err
	}
	// Where docker could not serve anyway, the native runtime's own refusal says more, and trying costs time.
	if goruntime.GOOS == "linux" && lacksImage(access.Project) != "" {
		return r, "every service has a command, and not every one has an image", nil
	}
	needs, err := r.Needs(ctx)
	if err != nil {
		return nil, "", err
	}
	if i := slices.IndexFunc(needs, func(need runtime.Need) bool { return need.Fix != "" }); i >= 0 {
		r, err = Open(ctx, access, docker)
		why = "this machine cannot seal without it: " + needs[i].Detail
	}
	return r, why, err
}

// Needs says what the machine has and lacks for it.
func (r *Runtime) Needs(ctx context.Context) ([]runtime.Need, error) {
	readiness, err := Call(ctx, r, runtime.Plugin.Check, runtime.CheckRequest{Home: r.Home, Runtime: r.Kind})
	if err != nil {
		return nil, err
	}
	return readiness.Needs, nil
}

// lacksImage returns what has no image to run in, or "".
func lacksImage(p *project.Project) string {
	if p.Runtime.Image != "" {
		return ""
	}
	for name, service := range p.Services.All() {
		if service.Image+service.Dockerfile == "" {
			return "the service " + name
		}
	}
	if d := p.Database; d != nil && p.FirstWeb() == "" && (d.Seed.Command != "" && d.Seed.Service == "" || d.Migrations != nil && d.Migrations.Command != "" && d.Migrations.Service == "") {
		return "the database's command"
	}
	return ""
}

// Fits says why a runtime cannot run a project's code, or is nil.
func (r *Runtime) Fits(p *project.Project) error {
	if what := lacksImage(p); r.Images && what != "" {
		return fault.BadService.New("%s has no image to run in under the %s runtime", what, r.Kind).
			Then("Give it a dockerfile or an image, or set runtime.image to one that has its toolchain, such as node:22.")
	}
	for name, service := range p.Services.All() {
		if !r.Images && service.Command == "" {
			return fault.BadService.New("the service %s has no command, and the %s runtime runs no image", name, r.Kind).Then("Give it one, or leave runtime.kind out.")
		}
	}
	return nil
}
