// Package compose turns a Compose project into what a manifest can say, and lists the rest.
package compose

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/greenroom-dev/greenroom/proto/sdk/stack"
)

// maxServices is the manifest's limit.
const maxServices = 50

// A Reader implements stack.Reader.
type Reader struct{}

// A reading is one call's work.
type reading struct {
	stack.ReadRequest
	stack.Stack

	project *types.Project
	// text is that of the Compose files.
	text       string
	dotenv     map[string]string
	dotenvFile string
	// unset counts, by variable, the places where the stack's shape needed a value and had none.
	unset map[string]int
	// secrets are those that the Compose file spells out.
	secrets []string

	services []*service
	database *service
	// hosts has each service by every name that leads to it.
	hosts map[string]*service
}

// A service is one of Compose's, on its way to the manifest.
type service struct {
	types.ServiceConfig
	known

	out   stack.Service
	stage stage
	env   []variable
	// gone says that it will be no service of the manifest's.
	gone bool
	// movedFrom is its port in Compose, where another service has that.
	movedFrom int
}

// Read implements stack.Reader.
func (Reader) Read(ctx context.Context, req *stack.ReadRequest) (*stack.Stack, error) {
	r := &reading{ReadRequest: *req, unset: map[string]int{}, hosts: map[string]*service{}}
	files, err := r.find()
	if err != nil || len(files) == 0 {
		return &r.Stack, err
	}
	if err := r.load(ctx, files); err != nil {
		return nil, err
	}
	r.gather()
	for _, s := range r.services {
		r.refuse(s)
		if err := r.readVariables(s); err != nil {
			return nil, err
		}
	}
	r.chooseDatabase()
	jobs := r.sortOut()
	r.assignPorts()
	for _, s := range r.kept() {
		r.carry(s)
	}
	for _, job := range jobs {
		r.carryJob(job)
	}
	for _, s := range r.kept() {
		s.out.DependsOn = r.dependencies(s)
		r.Services = append(r.Services, s.out)
	}
	if strings.Contains(fmt.Sprint(r.Services), placeholder) {
		r.note("passwords and keys became placeholders, since the application is not to hold yours")
	}
	return &r.Stack, nil
}

// gather puts the project's own services first, and otherwise keeps the file's order.
func (r *reading) gather() {
	place := func(name string) int {
		line := cmp.Or(lineOf(r.text, "services", name), math.MaxInt16)
		if r.project.Services[name].Build == nil {
			line += math.MaxInt16
		}
		return line
	}
	names := slices.Sorted(maps.Keys(r.project.Services))
	places := map[string]int{}
	for _, name := range names {
		places[name] = place(name)
	}
	slices.SortStableFunc(names, func(a, b string) int { return places[a] - places[b] })
	for _, name := range names {
		s := &service{ServiceConfig: r.project.Services[name]}
		r.services, r.hosts[name] = append(r.services, s), s
	}
	for _, s := range r.services {
		r.name(s)
		r.source(s)
	}
	for _, name := range slices.Sorted(maps.Keys(r.project.DisabledServices)) {
		profiles := strings.Join(r.project.DisabledServices[name].Profiles, ",")
		r.LeftOut = append(r.LeftOut, stack.Omission{Service: name, Reason: "its profile is off; run init with COMPOSE_PROFILES=" + profiles + " to have it"})
	}
	for _, name := range slices.Sorted(maps.Keys(r.project.Jobs)) {
		r.LeftOut = append(r.LeftOut, stack.Omission{Service: name, Reason: "it is a job, and only services are read"})
	}
}

// sortOut sets aside the services that a rehearsal does without, and returns those that run once.
func (r *reading) sortOut() (jobs []*service) {
	count := 0
	for _, s := range r.kept() {
		switch {
		case s.role == postgres || s.role == extended:
			r.drop(s, "it is a second Postgres, and a rehearsal has one database")
		case s.role == pooler && r.database != nil:
			r.drop(s, "its clients reach the database directly")
			for host, other := range r.hosts {
				if other == s {
					r.hosts[host] = r.database
				}
			}
		case s.role == mail:
			if s.gone = true; !slices.Contains(r.Captured, strings.ToLower(s.out.Name)) {
				r.Captured = append(r.Captured, strings.ToLower(s.out.Name))
			}
			r.note("%s became a capture rule: `greenroom messages` shows the mail that it would have had", s.Name)
		case s.role == tool:
			r.drop(s, "it is a tool beside the application")
		case s.GetScale() == 0:
			r.drop(s, "it has no replicas")
		case r.runsOnce(s):
			s.gone, jobs = true, append(jobs, s)
		case count == maxServices:
			r.drop(s, "a manifest may have %d services", maxServices)
		default:
			count++
		}
	}
	return jobs
}

func (r *reading) kept() []*service {
	return slices.DeleteFunc(slices.Clone(r.services), func(s *service) bool { return s.gone })
}

// dependencies looks through a service that is gone, to those that it waited for.
func (r *reading) dependencies(s *service) (names []string) {
	waited := slices.Sorted(maps.Keys(s.DependsOn))
	for i := 0; i < len(waited); i++ {
		j := slices.IndexFunc(r.services, func(other *service) bool { return other.Name == waited[i] })
		switch {
		case j < 0 || r.services[j] == s:
		case !r.services[j].gone:
			names = append(names, r.services[j].out.Name)
		default:
			for _, name := range slices.Sorted(maps.Keys(r.services[j].DependsOn)) {
				if !slices.Contains(waited, name) {
					waited = append(waited, name)
				}
			}
		}
	}
	return names
}

// name gives a service one that the manifest takes, and learns its others.
func (r *reading) name(s *service) {
	name := strings.TrimLeft(regexp.MustCompile(`[^\w-]`).ReplaceAllString(s.Name, "-"), "_-")
	name = cmp.Or(name[:min(len(name), 56)], "service")
	reserved := slices.Contains([]string{"build", "migrations", "seed", "localhost"}, strings.ToLower(name))
	s.out.Name = name
	for n := 2; reserved && n == 2 || r.hosts[s.out.Name] != nil && r.hosts[s.out.Name] != s; n++ {
		s.out.Name = fmt.Sprintf("%s-%d", name, n)
	}
	for _, alias := range append(s.aliases(), s.out.Name) {
		r.hosts[alias] = cmp.Or(r.hosts[alias], s)
	}
	for _, link := range s.Links {
		if target, alias, found := strings.Cut(link, ":"); found && r.hosts[alias] == nil && r.hosts[target] != nil {
			r.hosts[alias] = r.hosts[target]
		}
	}
}

func (s *service) aliases() []string {
	all := []string{s.ContainerName, s.Hostname}
	for _, network := range s.Networks {
		if network != nil {
			all = append(all, network.Aliases...)
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(alias string) bool { return alias == "" || alias == s.Name || alias == "localhost" })
}

func (r *reading) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *reading) leaveOut(s *service, key, format string, args ...any) {
	if o := (stack.Omission{Service: s.Name, Key: key, Reason: fmt.Sprintf(format, args...)}); !slices.Contains(r.LeftOut, o) {
		r.LeftOut = append(r.LeftOut, o)
	}
}

func (r *reading) drop(s *service, format string, args ...any) {
	s.gone = true
	r.leaveOut(s, "", format, args...)
}
