package project

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

var (
	serviceName  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.-]*$`)
)

func (p *Project) checkServices() error {
	if p.Runtime.TTL > p.Runtime.MaxTTL {
		return p.Errorf([]string{"runtime", "ttl"}, "cannot be longer than max_ttl")
	}
	if len(p.Services) > mostServices {
		return p.Errorf([]string{"services"}, "may have at most %d", mostServices)
	}
	ports := map[int]string{}
	if p.Database != nil {
		ports[DatabasePort] = "the database"
	}
	for name, service := range p.Services.All() {
		if other := ports[service.Port]; other != "" && service.Port > 0 {
			return p.Errorf([]string{"services", name, "port"}, "is also that of %s, and they share one network", other)
		}
		ports[service.Port] = name
		if err := cmp.Or(p.checkService(&service), p.checkContainer(&service), p.checkDependencies(&service)); err != nil {
			return err
		}
	}
	for name, provider := range p.Providers.All() {
		if err := p.checkServiceName([]string{"providers", name, "service"}, provider.Service, true); err != nil {
			return err
		}
	}
	return p.checkWebhooks()
}

func (p *Project) checkService(s *Service) error {
	at := func(keys ...string) []string { return append([]string{"services", s.Name}, keys...) }
	port, setsPort := s.Env.Get("PORT")
	switch {
	case setsPort && port.Text() != strconv.Itoa(s.Port):
		return p.Errorf(at("env", "PORT"), "is not the service's port; leave it out, since the service is given its port as PORT")
	case !serviceName.MatchString(s.Name) || len(s.Name) > 63:
		return p.Errorf(at(), "has a name that must be at most 63 ASCII letters, digits, dashes and underscores, since it is also its host name")
	case slices.Contains([]string{runtime.BuildLog, MigrationsLog, SeedLog, "localhost"}, strings.ToLower(s.Name)):
		return p.Errorf(at(), "has a name that Greenroom uses itself; choose another")
	case !p.isInCheckout(s.Dir):
		return p.Errorf(at("dir"), "must be inside the checkout")
	case s.Kind == runtime.TCP && s.Port == 0:
		return p.Errorf(at(), "is a tcp service, so it needs a port")
	case (s.Kind == runtime.Cron) != (s.Schedule != ""):
		return p.Errorf(at("schedule"), "must be given for a cron, and for no other kind")
	case s.Kind == runtime.Cron && s.Health.Path+s.Health.Command != "":
		return p.Errorf(at("health"), "is not for a cron, which runs only now and then")
	case s.Health.Path != "" && (s.Health.Command != "" || s.Port == 0 || !strings.HasPrefix(s.Health.Path, "/")):
		return p.Errorf(at("health"), "must be a path that starts with a slash, for a service with a port, or else {command: LINE}")
	}
	for name := range s.Env.All() {
		if !variableName.MatchString(name) {
			return p.Errorf(at("env", name), "is not a name that a variable can have")
		}
	}
	return nil
}

// isInCheckout goes by how a path is written. No runtime follows a link out of the checkout.
func (p *Project) isInCheckout(written string) bool {
	within, _ := filepath.Rel(cmp.Or(Top(p.Dir), p.Dir), p.Path(cmp.Or(written, ".")))
	return filepath.IsLocal(within) && !strings.HasPrefix(written, "~")
}

func (p *Project) checkContainer(s *Service) error {
	at := func(keys ...string) []string { return append([]string{"services", s.Name}, keys...) }
	switch {
	case s.Command+s.Image+s.Dockerfile == "":
		return p.Errorf(at(), "needs a command, an image or a dockerfile")
	case s.Dockerfile != "" && s.Image != "":
		return p.Errorf(at("image"), "cannot be given with a dockerfile")
	case s.Dockerfile == "" && (s.Target != "" || len(s.BuildArgs) > 0):
		return p.Errorf(at(), "has a target or build_args, which need a dockerfile")
	case !p.isInCheckout(s.Dockerfile):
		return p.Errorf(at("dockerfile"), "must be inside the checkout")
	case s.Command != "" && len(s.Entrypoint)+len(s.Args) > 0:
		return p.Errorf(at("command"), "cannot be given with an entrypoint or args")
	}
	for target, source := range s.Files.All() {
		switch {
		case strings.HasSuffix(source, ".sock"):
			return p.Errorf(at("files", target), "is a socket, such as the engine's, and none is let into the seal")
		case source == "" || !p.isInCheckout(source):
			return p.Errorf(at("files", target), "is %q, which is outside the checkout", text.Line(source, 200))
		case !strings.HasPrefix(target, "/"):
			return p.Errorf(at("files", target), "must be named by its absolute path in the container")
		}
	}
	return nil
}

// checkDependencies follows them as far as they go.
func (p *Project) checkDependencies(s *Service) error {
	for i, name := range s.DependsOn {
		if err := p.checkServiceName([]string{"services", s.Name, "depends_on", strconv.Itoa(i)}, name, false); err != nil {
			return err
		}
	}
	reached := slices.Clone(s.DependsOn)
	for i := 0; i < len(reached); i++ {
		if reached[i] == s.Name {
			return p.Errorf([]string{"services", s.Name, "depends_on"}, "leads back to %s, so it could never start", s.Name)
		}
		other, _ := p.Services.Get(reached[i])
		for _, name := range other.DependsOn {
			if !slices.Contains(reached, name) {
				reached = append(reached, name)
			}
		}
	}
	return nil
}

// checkServiceName takes "" for none.
func (p *Project) checkServiceName(at []string, name string, needsPort bool) error {
	switch service, found := p.Services.Get(name); {
	case name == "":
	case !found:
		return p.Errorf(at, "is %q, which is not under services; that has: %s", text.Line(name, 80), text.List(p.Services.Names()))
	case needsPort && service.Port == 0:
		return p.Errorf(at, "is %s, which has no port", name)
	}
	return nil
}

func (p *Project) checkWebhooks() error {
	for name, hook := range p.Webhooks.All() {
		at := []string{"webhooks", name}
		switch {
		case !isPlainName(name):
			return p.Errorf(at, "has a name that %s", nameRule)
		case !slices.Contains([]string{"stripe", "github", "slack", "standard"}, hook.Provider):
			return p.Errorf(at, "needs a provider, which says how its events are signed: stripe, github, slack or standard")
		case !strings.HasPrefix(hook.Path, "/"):
			return p.Errorf(append(at, "path"), "must start with a slash")
		case !variableName.MatchString(hook.SecretEnv):
			return p.Errorf(append(at, "secret_env"), "must be the name of a variable")
		case hook.Service == "":
			return p.Errorf(at, "needs a web service to be sent to")
		}
		if err := p.checkServiceName(append(at, "service"), hook.Service, true); err != nil {
			return err
		}
	}
	return nil
}
