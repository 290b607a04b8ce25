package seal

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// A variable is one of a service's, with its secrets read. The database's parts are not known yet.
type variable struct {
	name, template string
	values         map[string]jsontext.Value
	secret         bool
}

var databaseParts = []string{"host", "port", "user", "password", "name", "url"}

// CheckVariables returns why a service's variables cannot be had, or nil.
func CheckVariables(ctx context.Context, access *workspace.Access, s *project.Service) error {
	_, err := variablesOf(ctx, access, s)
	return err
}

func variablesOf(ctx context.Context, access *workspace.Access, s *project.Service) (all []variable, err error) {
	env, _ := access.Environments.Get(project.RehearsalEnvironment)
	env.Name = project.RehearsalEnvironment
	for name, value := range s.Env.All() {
		scope, v := access.Scope(&env), variable{name: name, template: value.Text(), values: map[string]jsontext.Value{}}
		if value.IsSecret() {
			v.template = template.Placeholder("secret")
			v.values["secret"], err = scope.Value(ctx, name, value)
		}
		for _, used := range template.Names(value.Text()) {
			switch part, ofDatabase := strings.CutPrefix(used, "database."); {
			case err != nil:
			case !ofDatabase:
				v.values[used], err = scope.Own(ctx)(used)
			case access.Database == nil:
				err = access.Errorf([]string{"services", s.Name, "env", name}, "uses {{%s}}, and the manifest has no database", used)
			case !slices.Contains(databaseParts, part):
				err = access.Errorf([]string{"services", s.Name, "env", name}, "uses {{%s}}; the database has: %s", used, text.List(databaseParts))
			default:
				v.secret = v.secret || part == "password" || part == "url"
			}
		}
		if err != nil {
			return nil, err
		}
		v.secret = v.secret || len(scope.Values) > 0
		all = append(all, v)
	}
	for _, hook := range access.Webhooks.All() {
		if hook.Service == s.Name && !slices.ContainsFunc(all, func(v variable) bool { return v.name == hook.SecretEnv }) {
			// It is the same at each start, so that it restarts nothing. Hex of this length is also base64, which Standard Webhooks wants.
			all = append(all, variable{name: hook.SecretEnv, template: "whsec_" + project.Digest(access.State.Checkout, hook.SecretEnv), secret: true})
		}
	}
	return all, nil
}

// A link is the database, as it is reached from both sides of the seal.
type link struct {
	runtime.Link

	parts map[string]string
}

func linkTo(address string) (*link, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, fault.PluginFailed.New("the database plugin gave a URL that cannot be read")
	}
	port := cmp.Or(u.Port(), u.Query().Get("port"), "5432")
	l := &link{Link: runtime.Link{Port: project.DatabasePort, Network: "tcp", Address: u.Hostname() + ":" + port}}
	if folder := u.Query().Get("host"); strings.HasPrefix(folder, "/") {
		l.Network, l.Address = "unix", folder+"/.s.PGSQL."+port
	}
	password, _ := u.User.Password()
	l.parts = map[string]string{"host": "127.0.0.1", "port": strconv.Itoa(l.Port), "user": u.User.Username(), "password": password, "name": strings.TrimPrefix(u.Path, "/")}
	l.parts["url"] = (&url.URL{Scheme: "postgresql", User: u.User, Host: l.parts["host"] + ":" + l.parts["port"], Path: u.Path, RawQuery: "sslmode=disable"}).String()
	return l, nil
}

// Process returns a command with the folder and the variables of a service, which may be "" for the first web service or none.
func (s *Seal) Process(name, command, service string) (runtime.Process, error) {
	declared, _ := s.ws.Services.Get(cmp.Or(service, s.ws.FirstWeb()))
	p := runtime.Process{Name: name, Command: command, Dir: s.Checkout.dir(declared.Dir)}
	if err := s.unread[declared.Name]; err != nil {
		return p, err
	}
	set := func(v runtime.Variable) {
		p.Env = append(slices.DeleteFunc(p.Env, func(other runtime.Variable) bool { return other.Name == v.Name }), v)
	}
	if s.database != nil {
		set(runtime.Variable{Name: "DATABASE_URL", Value: s.database.parts["url"], Secret: true})
	}
	if declared.Port > 0 {
		set(runtime.Variable{Name: "PORT", Value: strconv.Itoa(declared.Port)})
	}
	for _, v := range s.variables[declared.Name] {
		value, err := template.Text(v.template, func(used string) (jsontext.Value, error) {
			if part, ofDatabase := strings.CutPrefix(used, "database."); ofDatabase && s.database != nil {
				return text.Quote(s.database.parts[part]), nil
			}
			return v.values[used], nil
		})
		if err != nil {
			return p, err
		}
		if i := slices.IndexFunc(s.egress.Rules, func(rule runtime.Rule) bool { return rule.Credential != "" && strings.Contains(value, rule.Credential) }); i >= 0 {
			return p, fault.BadService.New("%s of %s holds the sandbox credential for %s, which the application must never have", v.name, declared.Name, s.egress.Rules[i].Host).
				Then("Give the variable a placeholder, such as sk_test_placeholder. The gateway puts the credential in its place.")
		}
		set(runtime.Variable{Name: v.name, Value: value, Secret: v.secret})
	}
	return p, nil
}

// Learn tells the redactor of the secrets among a process's variables.
func Learn(ws *workspace.Workspace, env []runtime.Variable) {
	for _, v := range env {
		if v.Secret {
			ws.Host.Redactor.Add(v.Name, v.Value)
			ws.LearnPassword(v.Value)
		}
	}
}
