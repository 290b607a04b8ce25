package docker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	spec "github.com/moby/docker-image-spec/specs-go/v1"
	"github.com/moby/moby/api/types/image"
	"github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/supervisor"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// kept is how many images of each of a checkout's services stay, beside those in use.
const kept = 3

// A built image is one that the engine has.
type built struct {
	runtime.Image

	id     string
	found  *image.InspectResponse
	config spec.DockerOCIImageConfig
}

func (r *recipe) as(found *image.InspectResponse) *built {
	b := &built{Image: r.Image, id: found.ID, found: found}
	if found.Config != nil {
		b.config = *found.Config
	}
	return b
}

func (b *built) workdir() string {
	if b.Checkout {
		return cmp.Or(b.Workdir, checkoutDir)
	}
	return cmp.Or(b.Workdir, b.config.WorkingDir, "/")
}

// A builder does one Build.
type builder struct {
	supervisor.Job

	engine *containers.Engine
	tree   *tree
	home   string
	exit   runtime.Exit
}

func (s *seal) Build(ctx context.Context, job supervisor.Job) (*runtime.Exit, error) {
	recipes, err := recipesOf(&job.BuildRequest.BuildRequest)
	if err != nil {
		return nil, err
	}
	b := &builder{Job: job, engine: s.engine, home: filepath.Dir(s.dir), exit: runtime.Exit{Cached: true}}
	if b.tree, err = openTree(job.Tree, b.home, job.Cache); err != nil {
		return nil, err
	}
	defer b.tree.close()
	images := map[string]*built{}
	for _, r := range recipes {
		b.exit.Service = r.Service
		image, err := b.make(ctx, r)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return &runtime.Exit{Code: 137, TimedOut: true, Service: b.exit.Service}, nil
		} else if image == nil {
			return &b.exit, err
		}
		for _, service := range r.services {
			images[service] = image
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.images = images
	return &runtime.Exit{Cached: b.exit.Cached}, nil
}

// make gives neither an image nor an error for a build that failed.
func (b *builder) make(ctx context.Context, r *recipe) (*built, error) {
	base := &built{Image: r.Image}
	if r.Name != "" {
		found, err := b.engine.Image(ctx, r.Name, b.Log)
		if err != nil {
			return nil, err
		}
		base = r.as(found)
	}
	stages := r.stages(b.tree)
	if len(stages) == 0 {
		return base, nil
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %#v %q %x", cmp.Or(b.Stamp, nonce()), b.home, b.Cache, b.tree.hidden, base.id, r.Image, r.steps, r.inputs(b.tree)))
	tag := fmt.Sprintf("%sbuild:%.10x", containers.Repository, key)
	if found, err := b.engine.Present(ctx, tag); err != nil {
		return nil, err
	} else if found != nil {
		return r.as(found), nil
	}

	b.exit.Cached = false
	labels := containers.Owned(b.home).With("image", fmt.Sprintf("%.6x/%s", sha256.Sum256([]byte(b.Cache)), r.Service))
	defer b.engine.Prune(ctx, labels, kept, tag)
	from, run := r.Name, nonce()
	for i, stage := range stages {
		b.exit.Service = stage.service
		plan, err := stage.plan(from, base)
		if err != nil {
			return nil, err
		}
		if plan.Tag, plan.Labels = tag, labels; i < len(stages)-1 {
			plan.Tag = fmt.Sprint(tag, "-", run, i)
			defer b.engine.ImageRemove(context.WithoutCancel(ctx), plan.Tag, client.ImageRemoveOptions{}) //nolint:errcheck // the next stage needs it, and Prune finds one that stays
		}
		if base, err = b.stage(ctx, r, plan); base == nil {
			return nil, err
		}
		from = plan.Tag
	}
	return base, nil
}

func (b *builder) stage(ctx context.Context, r *recipe, plan containers.Build) (*built, error) {
	var last tail
	err := b.engine.Build(ctx, plan, io.MultiWriter(b.Log, &last))
	if failure, ok := errors.AsType[*containers.Failure](err); ok {
		fmt.Fprintln(b.Log, failure.Message)
		said := string(last) + failure.Message
		b.exit.Code = cmp.Or(failure.Code, codeIn(said))
		if advice := b.advise(ctx, r, said); advice != "" {
			fmt.Fprintln(b.Log, advice)
		}
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	found, err := b.engine.ImageInspect(ctx, plan.Tag)
	if err != nil {
		return nil, b.engine.Explain("looking for the image that it built", err)
	}
	return r.as(&found.InspectResponse), nil
}

// tail keeps the end of a builder's output.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-4096):]
	return len(p), nil
}

// codeIn finds the exit code in Podman's words or BuildKit's.
func codeIn(said string) int {
	code := 1
	for _, match := range regexp.MustCompile(`exit (?:status|code:) ([1-9]\d{0,2})\b`).FindAllStringSubmatch(said, -1) {
		code, _ = strconv.Atoi(match[1])
	}
	return code
}

// advise gives the fix for a failure that is not the code's own.
func (b *builder) advise(ctx context.Context, r *recipe, said string) string {
	if regexp.MustCompile(`(?i)pull access denied|failed to resolve source metadata|manifest unknown|initializing source|creating build container`).MatchString(said) {
		return "An image that it starts from is not on the engine, and cannot be pulled. Check its name and tag, the engine's network, and `docker login`."
	}
	text, _ := b.tree.read("dockerfile", r.Dockerfile)
	modern := regexp.MustCompile(`(?im)^\s*(?:RUN|COPY|ADD)\s.*?(<<-?["']?[a-z_]|--(?:mount|link|chmod|parents|exclude|network)\b)`).FindSubmatch(text)
	switch {
	case modern == nil || b.engine.BuildKit(ctx):
		return ""
	case !b.engine.Podman:
		return "The Dockerfile needs BuildKit, which Greenroom reaches through the docker CLI. Install that and its buildx plugin, so that `docker buildx version` works."
	case strings.Contains(strings.ToLower(said), "unknown instruction") || strings.Contains(said, "only supports") || strings.Contains(string(text), "<<"):
		return "The Dockerfile has BuildKit's syntax, which " + b.engine.Name + " may not know. If that is the cause, upgrade Podman or use Docker."
	}
	return ""
}
