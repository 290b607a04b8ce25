package compose

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/greenroom-dev/greenroom/proto/sdk/stack"
)

// source settles the image that a service runs, or the Dockerfile that makes it.
func (r *reading) source(s *service) {
	build := s.Build
	for _, other := range r.services { // one service often builds the image that several run
		if build == nil && s.Image != "" && other.Image == s.Image {
			build = other.Build
		}
	}
	if build == nil {
		if s.out.Image, s.known = strings.TrimSuffix(s.Image, ":"), lookUp(s.Image); s.out.Image != s.Image {
			r.leaveOut(s, "image", "its tag needs a variable that .env lacks, so it is the latest")
		}
		if s.role == "" && slices.ContainsFunc(s.Volumes, func(v types.ServiceVolumeConfig) bool { return strings.HasPrefix(v.Target, "/var/lib/postgresql") }) {
			s.role = extended // someone's own build of it
		}
		if !regexp.MustCompile(`^\w([\w./:@-]*\w)?$`).MatchString(s.out.Image) {
			r.drop(s, "it has no image, or one whose name needs a variable that .env lacks")
		}
		return
	}
	s.Build = build
	dockerfile := absolute(build.Context, build.Dockerfile)
	switch {
	case !filepath.IsAbs(build.Context):
		r.drop(s, "its build's context is remote")
	case build.DockerfileInline != "":
		r.drop(s, "its Dockerfile is inline; put that in a file")
	case !r.holds(build.Context) || !r.holds(dockerfile):
		r.Refused = append(r.Refused, stack.Omission{Service: s.Name, Key: "build", Reason: "it is outside the checkout"})
		r.drop(s, "it cannot be built")
	default:
		s.out.Dockerfile, s.out.Dir, s.out.Target = r.relative(dockerfile), r.relative(build.Context), build.Target
		text, err := readText(dockerfile)
		if err != nil {
			r.note("%s is built from %s, which cannot be read: %v", s.Name, s.out.Dockerfile, err)
		}
		s.stage = stageOf(string(text), build.Target)
		if s.known = lookUp(s.stage.from); s.role == tool {
			s.known = known{}
		}
	}
}

// carry fills in all of a service but its port and its order.
func (r *reading) carry(s *service) {
	s.out.Env = r.variables(s)
	s.out.Entrypoint, s.out.Args = r.program(s)
	for _, words := range [][]string{s.out.Entrypoint, s.out.Args} {
		for i, word := range words {
			if words[i] = s.moved(word); r.database == nil || !postgresURL.MatchString(word) {
				continue
			}
			if scriptOf(slices.Concat(s.out.Entrypoint, s.out.Args)) != "" {
				words[i] = postgresURL.ReplaceAllLiteralString(words[i], "$DATABASE_URL")
			} else {
				r.leaveOut(s, "command", "an argument cannot hold the database's URL; have the program read DATABASE_URL")
			}
		}
	}
	if s.Entrypoint != nil && len(s.out.Entrypoint) == 0 { // it clears the image's
		s.out.Entrypoint, s.out.Args = s.out.Args, nil
	}
	if s.out.Workdir, s.out.User = s.WorkingDir, s.User; strings.HasPrefix(s.User, ":") || strings.HasSuffix(s.User, ":") {
		s.out.User = ""
		r.leaveOut(s, "user", "it comes from your shell")
	}
	if s.Build != nil {
		s.out.BuildArgs = r.buildArgs(s)
	}
	if s.out.Name != s.Name {
		r.note("%s is called %s, since a service cannot have that name", s.Name, s.out.Name)
	}
	if s.role == store {
		r.note("%s starts empty: only Postgres is copied, masked and rehearsed", s.Name)
	}
	r.health(s)
	r.files(s)
	r.listRest(s)
}

func (r *reading) program(s *service) (entrypoint, args []string) {
	entrypoint = slices.DeleteFunc(r.words(s, "entrypoint", s.Entrypoint), func(word string) bool { return word == "" })
	return entrypoint, r.words(s, "command", s.Command)
}

var localGet = regexp.MustCompile(`^(?:\S*/)?(?:curl|wget)(?: +(?:-[fsSLqO-]+|-q?O ?(?:-|/dev/null)|-o /dev/null|--(?:fail|silent|quiet|spider|no-verbose|show-error|tries=\d+)))* +["']?(?:http://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::(\d+))?(/[\w./?=&-]*)?["']?(?: *>\s*/dev/null)?(?: *\|\| *exit 1)?$`)

func (r *reading) health(s *service) {
	check := s.HealthCheck
	if check == nil || check.Disable || len(check.Test) < 2 {
		return
	}
	words := r.words(s, "healthcheck", check.Test[1:])
	line := strings.TrimSpace(strings.Join(words, " "))
	if check.Test[0] == "CMD" {
		line = shellLine(words)
	}
	// A GET from outside needs no program in the image.
	if m := localGet.FindStringSubmatch(line); m != nil && cmp.Or(m[1], "80") == strconv.Itoa(cmp.Or(s.movedFrom, s.out.Port)) {
		s.out.HealthPath = cmp.Or(m[2], "/")
	} else {
		s.out.HealthCommand = s.moved(line)
	}
	var patience time.Duration
	if check.StartPeriod != nil {
		patience = time.Duration(*check.StartPeriod)
	}
	if check.Interval != nil && check.Retries != nil {
		patience += time.Duration(*check.Interval) * time.Duration(min(*check.Retries, 1000)) //nolint:gosec // it is bounded
	}
	if patience > time.Minute {
		s.out.HealthTimeout = min(patience, 10*time.Minute).Round(time.Second)
	}
}

// listRest names the keys that would change how a service behaves, and have no place in a manifest.
func (r *reading) listRest(s *service) {
	if aliases := s.aliases(); len(aliases) > 0 {
		r.leaveOut(s, "aliases", "%s became %s in the variables, and is no name of it any more", strings.Join(aliases, " or "), s.out.Name)
	}
	networks := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Networks)), func(name string) bool { return name == "default" })
	if len(networks) > 0 {
		r.leaveOut(s, "networks", "all services share one network")
	}
	if s.GetScale() > 1 {
		r.leaveOut(s, "replicas", "one runs, and not %d", s.GetScale())
	}
	b := s.Build
	given := map[string]bool{
		"extra_hosts": len(s.ExtraHosts) > 0, "dns": len(s.DNS) > 0, "external_links": len(s.ExternalLinks) > 0, "volumes_from": len(s.VolumesFrom) > 0,
		"network_mode": s.NetworkMode != "" && s.NetworkMode != "host", "platform": s.Platform != "", "tmpfs": len(s.Tmpfs) > 0, "shm_size": s.ShmSize > 0,
		"ulimits": len(s.Ulimits) > 0, "sysctls": len(s.Sysctls) > 0, "group_add": len(s.GroupAdd) > 0, "read_only": s.ReadOnly, "cap_drop": len(s.CapDrop) > 0,
		"mem_limit": s.MemLimit > 0, "cpus": s.CPUS > 0, "deploy.resources": s.Deploy != nil && s.Deploy.Resources.Limits != nil, "models": len(s.Models) > 0,
		"pre_start": len(s.PreStart) > 0, "post_start": len(s.PostStart) > 0, "pre_stop": len(s.PreStop) > 0, "develop": s.Develop != nil, "tty": s.Tty,
		"build.secrets": b != nil && len(b.Secrets) > 0, "build.ssh": b != nil && len(b.SSH) > 0, "build.additional_contexts": b != nil && len(b.AdditionalContexts) > 0,
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if given[key] {
			r.leaveOut(s, key, "a manifest has no such key")
		}
	}
}
