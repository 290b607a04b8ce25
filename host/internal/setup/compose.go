package setup

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
	"github.com/greenroom-dev/greenroom/proto/sdk/stack"
)

// isCompose tells a Compose file from a spec: by its content or, so that a broken one is reported as such, by its name.
func (d *draft) isCompose(source string) bool {
	if source == "" || workspace.Origin(source) != "" {
		return false
	}
	data, _ := text.ReadFile(text.Path(d.host.Dir, source), maxSmallFile)
	return !regexp.MustCompile(`(?m)^["']?(openapi|swagger)\b`).Match(data) &&
		(regexp.MustCompile(`(?m)^(services|include):`).Match(data) || regexp.MustCompile(`(?i)compose.*\.ya?ml$`).MatchString(filepath.Base(source)))
}

func (d *draft) top() string { return cmp.Or(project.Top(d.host.Dir), d.host.Dir) }

// readCompose reads the file that the user named or, with "", the one that `docker compose` would.
func (d *draft) readCompose(ctx context.Context, file string) error {
	offer, found := d.host.Bundled.Find(stack.Kind, "compose")
	request := &stack.ReadRequest{Dir: d.host.Dir, Top: d.top()}
	switch {
	case !found && file == "":
		return nil
	case !found:
		return fault.PluginMissing.New("the compose plugin is not in %s", d.host.PluginDir)
	case file != "":
		request.File = text.Path(d.host.Dir, file)
	}
	read, err := plugin.Call(ctx, d.host.Pool, offer.Binary, time.Minute, func(ctx context.Context, conn grpc.ClientConnInterface) (*stack.Stack, error) {
		return stack.NewClient(conn).Read(ctx, request)
	})
	if own, ok := errors.AsType[*sdk.Error](err); ok {
		return fault.SetupFailed.New("%s", text.Line(own.Error(), 1000)).Then("Nothing was written. Correct that file, or name another Compose file: `greenroom init FILE`.")
	}
	if err == nil {
		d.composed = *read
	}
	return err
}

// proposeComposed comes before every other proposal. Those give the application where Compose has only its servers.
func (d *draft) proposeComposed(ctx context.Context) {
	c := &d.composed
	d.Compose, d.Refused, d.LeftOut = c.Files, oneLine(c.Refused), oneLine(c.LeftOut)
	for _, note := range c.Notes {
		d.note("%s", note)
	}
	d.withholdFiles(ctx)
	var services []Service
	for i, s := range c.Services {
		services = append(services, Service{Name: s.Name, Kind: s.Kind, Image: s.Image, Dockerfile: s.Dockerfile, Port: s.Port, From: c.Files[0], composed: &c.Services[i]})
		if unset := slices.DeleteFunc(slices.Clone(s.Env), func(v stack.Variable) bool { return !v.Unset }); len(unset) > 0 {
			var names []string
			for _, v := range unset {
				names = append(names, v.Name)
			}
			d.leaveOut(s.Name, "environment", text.List(names)+" would come from your shell or an env file; uncomment or fill in the lines that it needs")
		}
	}
	if slices.ContainsFunc(services, func(s Service) bool { return s.Kind != runtime.TCP }) {
		d.Services = services
		d.connectComposed()
	} else {
		d.proposeServices()
		if len(d.Services) > 0 && len(services) > 0 {
			d.note("%s runs only servers, so set runtime.image to one with the application's toolchain", c.Files[0])
		}
		for _, s := range services {
			taken := s.Port == project.DatabasePort && d.Migrations != nil || slices.ContainsFunc(d.Services, func(other Service) bool { return other.Port == s.Port })
			if usable(s.Name, d.Services) && len(d.Services) < maxServices && !taken {
				d.Services = append(d.Services, s)
			} else {
				d.leaveOut(s.Name, "", "its name or its port is taken, or there are too many services")
			}
		}
	}
	d.proposeDatabase(ctx)
}

func oneLine(all []stack.Omission) []stack.Omission {
	for i, o := range all {
		all[i] = stack.Omission{Service: text.Line(o.Service, 100), Key: o.Key, Reason: text.Line(o.Reason, 500)}
	}
	return all
}

func (d *draft) leaveOut(service, key, reason string) {
	d.LeftOut = append(d.LeftOut, stack.Omission{Service: service, Key: key, Reason: text.Line(reason, 500)})
}

// withholdFiles leaves private only the files that git does not track: any other is the application's to read already.
func (d *draft) withholdFiles(ctx context.Context) {
	var untracked []string
	var err error
	for _, s := range d.composed.Services {
		for i := range s.Files {
			f := &s.Files[i]
			if !f.Private {
				continue
			}
			if untracked == nil {
				untracked, err = git.Untracked(ctx, d.top())
			}
			name := relative(d.top(), text.Path(d.host.Dir, f.Source))
			f.Private = err != nil || project.Top(d.host.Dir) == "" || slices.ContainsFunc(untracked, func(other string) bool {
				return other == name || strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, strings.TrimSuffix(other, "/")+"/")
			})
			if f.Private {
				d.leaveOut(s.Name, "files", f.Source+" may hold a key, and git does not track it; it has a line to uncomment")
			}
		}
	}
}

// connectComposed gives each provider the web service that likeliest answers it.
func (d *draft) connectComposed() {
	for i := range d.Providers {
		p, best := &d.Providers[i], 0
		for _, s := range d.Services {
			if fit := d.fit(p, s.composed); s.Kind == runtime.Web && fit > best {
				p.Service, best = s.Name, fit
			}
		}
	}
}

func (d *draft) fit(p *Provider, s *stack.Service) (score int) {
	if s.Dir != "" && s.Dir != "." && strings.HasPrefix(path.Clean(p.Source), s.Dir+"/") {
		score += 8
	}
	if u, err := url.Parse(p.URL); err == nil && !p.guessed && workspace.IsLoopback(p.URL) && u.Port() == strconv.Itoa(cmp.Or(s.Published, s.Port)) {
		score += 16
	}
	if score == 0 && workspace.Origin(p.URL) != workspace.Origin(d.Providers[0].URL) {
		return 0 // it may be a third party's
	}
	if s.Dockerfile != "" {
		score += 4
	}
	if regexp.MustCompile(`api|back|server`).MatchString(s.Name) {
		score += 2
	}
	return score + 1
}
