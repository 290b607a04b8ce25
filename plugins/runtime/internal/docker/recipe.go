package docker

import (
	"archive/tar"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/moby/patternmatcher"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const (
	// dockerfileName is that of every Dockerfile in its context, where the user's may be outside or ignored.
	dockerfileName = ".greenroom.Dockerfile"
	// checkoutDir has the copy of the checkout, unless the image is given a Workdir.
	checkoutDir = "/checkout"
)

// A recipe makes the image of some services. Its Service is the first of them.
type recipe struct {
	runtime.Image

	services []string
	steps    []runtime.Step
}

func recipesOf(req *runtime.BuildRequest) ([]*recipe, error) {
	var all []*recipe
	for _, image := range req.Images {
		if err := checkImage(image); err != nil {
			return nil, err
		}
		i := slices.IndexFunc(all, func(r *recipe) bool { return alike(r.Image, image) })
		if i < 0 {
			i, all = len(all), append(all, &recipe{Image: image})
		}
		all[i].services = append(all[i].services, image.Service)
	}
	for _, step := range req.Steps {
		i := slices.IndexFunc(all, func(r *recipe) bool { return slices.Contains(r.services, step.Service) })
		if i < 0 {
			return nil, sdk.Invalidf("image", "%s has a build, and no image to run it in", step.Service).WithNext("Give it an image, or set runtime.image.")
		}
		all[i].steps = append(all[i].steps, step)
	}
	return all, nil
}

func alike(a, b runtime.Image) bool {
	if !maps.Equal(a.Args, b.Args) || !maps.Equal(a.Files, b.Files) {
		return false
	}
	a.Service, a.Args, a.Files = b.Service, b.Args, b.Files
	return reflect.DeepEqual(a, b)
}

// checkImage refuses what a Dockerfile would not take as mere text.
func checkImage(image runtime.Image) error {
	if image.Name == "" && image.Dockerfile == "" {
		return sdk.Invalidf("image", "%s has no image to run in", image.Service).WithNext("Give it an image or a dockerfile, or set runtime.image.")
	}
	if strings.Trim(strings.ToLower(image.User), "abcdefghijklmnopqrstuvwxyz0123456789._-:") != "" {
		return sdk.Invalidf("user", "%q is not a user", image.User).WithNext("Write a name or a number, and perhaps a colon and a group.")
	}
	for _, inside := range append(slices.Collect(maps.Keys(image.Files)), cmp.Or(image.Workdir, "/")) {
		if !path.IsAbs(inside) || strings.ContainsAny(inside, "$\\\"'\r\n\x00") {
			return sdk.Invalidf("image", "%q cannot be a path in the image of %s", inside, image.Service).WithNext("Write an absolute path with no quote, backslash or $.")
		}
	}
	return nil
}

func (r *recipe) copies() bool { return r.Checkout || len(r.Files) > 0 }

// inputs stands for the files that its builds are sent, among which are some that no Stamp covers, such as a jar
// that git ignores. What cannot be found is the build's to report.
func (r *recipe) inputs(t *tree) []byte {
	sum := sha256.New()
	list := func(name string, ignore *patternmatcher.PatternMatcher, as string) {
		if e, err := t.find("files", name); err == nil {
			_ = packer{tree: t, listing: sum, ignore: ignore}.pack(e, as)
		}
	}
	if r.Name == "" {
		ignore, _ := t.ignoreOf(r.Dockerfile, r.Context)
		list(r.Context, ignore, ".")
	}
	if r.Checkout {
		list(".", nil, ".")
	}
	for _, source := range slices.Sorted(maps.Values(r.Files)) {
		list(source, nil, source)
	}
	return sum.Sum(nil)
}

// A stage is one build by the engine, on top of the one before. Each step has its own, so a failure has a service.
type stage struct {
	service string
	// plan is given the name of the image so far, and that.
	plan func(from string, base *built) (containers.Build, error)
}

func (r *recipe) stages(t *tree) (all []stage) {
	if r.Name == "" {
		all = append(all, stage{r.Service, func(string, *built) (containers.Build, error) { return r.fromDockerfile(t) }})
	}
	if r.copies() {
		all = append(all, stage{r.Service, func(from string, base *built) (containers.Build, error) { return r.withFiles(t, from, base) }})
	}
	for _, step := range r.steps {
		all = append(all, stage{step.Service, func(from string, base *built) (containers.Build, error) { return r.withStep(step, from, base), nil }})
	}
	return all
}

func (r *recipe) fromDockerfile(t *tree) (containers.Build, error) {
	text, err := t.read("dockerfile", r.Dockerfile)
	if err != nil {
		return containers.Build{}, err
	}
	top, err := t.find("dir", r.Context)
	if err != nil {
		return containers.Build{}, err
	}
	if !top.info.IsDir() {
		return containers.Build{}, sdk.Invalidf("dir", "%s is not a folder, so it cannot be a build's context", r.Context)
	}
	ignore, err := t.ignoreOf(r.Dockerfile, r.Context)
	b := buildOf(bytes.TrimPrefix(text, []byte("\uFEFF")), func(archive *tar.Writer) error {
		return packer{tree: t, archive: archive, ignore: ignore}.pack(top, ".")
	})
	b.Target, b.Args = r.Target, r.Args
	return b, err
}

func (r *recipe) withFiles(t *tree, from string, base *built) (containers.Build, error) {
	text := "FROM " + from + "\n"
	var sources []entry
	// An image's user gets the copies, as on the user's machine it is their owner who runs the code.
	instruction := "COPY "
	if user := cmp.Or(r.User, base.config.User); user != "" {
		instruction += "--chown=" + user + " "
	}
	targets, files := slices.Sorted(maps.Keys(r.Files)), maps.Clone(r.Files)
	if r.Checkout {
		targets, files = append([]string{base.workdir()}, targets...), map[string]string{base.workdir(): "."}
		maps.Copy(files, r.Files)
	}
	for i, target := range targets {
		source, err := t.find("files", files[target])
		if err != nil {
			return containers.Build{}, err
		}
		sources, text = append(sources, source), text+instruction+list(fmt.Sprint(i), target)
	}
	return buildOf([]byte(text), func(archive *tar.Writer) error {
		for i, source := range sources {
			if err := (packer{tree: t, archive: archive}).pack(source, fmt.Sprint(i)); err != nil {
				return err
			}
		}
		return nil
	}), nil
}

func (r *recipe) withStep(step runtime.Step, from string, base *built) containers.Build {
	text, dir := "FROM "+from+"\n", base.workdir()
	if r.User != "" {
		text += "USER " + r.User + "\n"
	}
	if r.Checkout {
		dir = path.Join(dir, step.Dir)
	}
	text += "RUN " + list("/bin/sh", "-c", "cd "+quote(dir)+" || exit\n"+step.Command)
	return buildOf([]byte(text), func(*tar.Writer) error { return nil })
}

// buildOf keeps the Dockerfile out of what COPY finds.
func buildOf(dockerfile []byte, files func(*tar.Writer) error) containers.Build {
	return containers.Build{Dockerfile: dockerfileName, Modern: true, Context: func(archive *tar.Writer) error {
		err := errors.Join(
			containers.AddFile(archive, dockerfileName, 0o644, dockerfile),
			containers.AddFile(archive, ".dockerignore", 0o644, []byte(".dockerignore\n"+dockerfileName+"\n")))
		if err != nil {
			return err
		}
		return files(archive)
	}}
}

// list is the form of an instruction's arguments that no shell reads. It ends the line.
func list(words ...string) string {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(words) //nolint:errchkjson // strings always encode
	return line.String()
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
