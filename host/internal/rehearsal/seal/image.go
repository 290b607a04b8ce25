package seal

import (
	"cmp"
	"maps"
	"path/filepath"
	goruntime "runtime"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// images returns one for each service, and one for a command that has no service.
func (c *Checkout) images(p *project.Project) (images []runtime.Image) {
	for name, s := range p.Services.All() {
		image := runtime.Image{Service: name, User: s.User, Workdir: s.Workdir, Files: map[string]string{}}
		if s.Dockerfile != "" {
			image.Dockerfile, image.Context, image.Target, image.Args = c.dir(s.Dockerfile), c.dir(s.Dir), s.Target, maps.Collect(s.BuildArgs.All())
		} else {
			image.Name, image.Checkout = cmp.Or(s.Image, p.Runtime.Image), s.ReadsCheckout()
		}
		for target, source := range s.Files.All() {
			image.Files[target] = c.dir(source)
		}
		images = append(images, image)
	}
	if p.FirstWeb() == "" && p.Runtime.Image != "" {
		images = append(images, runtime.Image{Name: p.Runtime.Image, Checkout: true})
	}
	return images
}

// foreignPackages returns where another system than a container's has installed the project's dependencies.
func (c *Checkout) foreignPackages() (folders []string) {
	if goruntime.GOOS == "linux" {
		return nil
	}
	for _, s := range c.ws.Services.All() {
		for _, name := range []string{"node_modules", ".venv", "venv", "vendor/bundle"} {
			folders = append(folders, filepath.Join(c.Top, name), filepath.Join(c.Top, c.dir(s.Dir), name))
		}
	}
	return folders
}
