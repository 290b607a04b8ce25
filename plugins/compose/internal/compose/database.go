package compose

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
	"github.com/greenroom-dev/greenroom/proto/sdk/stack"
)

const oldestPostgres, newestPostgres = 14, 18

var (
	migrates = regexp.MustCompile(`(?i)migrat|flyway|liquibase|alembic|db:prepare|db push|\bgoose\b|dbmate`)
	seeds    = regexp.MustCompile(`(?i)(^|[\W_])seed(s|er)?($|[\W_])`)
	// ofServer finds what a seed, which runs in one database as its owner, cannot do.
	ofServer = regexp.MustCompile(`(?im)^\s*((create|alter|drop)\s+(database|role|user|system)\b|\\c(onnect)?\s|grant\b.*\bon\s+database\b)|\\gexec`)
)

// chooseDatabase takes the Postgres that most services wait for.
func (r *reading) chooseDatabase() {
	best := -1
	for _, s := range r.kept() {
		if s.role != postgres && s.role != extended || r.isClient(s) {
			continue
		}
		score := 0
		for _, other := range r.services {
			if _, waits := other.DependsOn[s.Name]; waits {
				score += 2
			}
		}
		if !regexp.MustCompile(`(?i)test|replica|shadow`).MatchString(s.Name) {
			score++
		}
		if score > best {
			best, r.database = score, s
		}
	}
	s := r.database
	if s == nil {
		return
	}
	s.gone, r.Database = true, &stack.Database{Image: cmp.Or(s.stage.from, s.out.Image), Extended: s.role == extended}
	r.version(s)
	r.initScripts(s)
	if s.Build != nil {
		r.leaveOut(s, "build", "the database runs in a plain image; if it needs more, build yours and name it as database.image")
	}
	if len(s.Command) > 0 {
		r.leaveOut(s, "command", "the database runs with Greenroom's settings")
	}
}

// isClient reports whether a service has Postgres's image only for its psql or pg_dump, and then forgets its role.
func (r *reading) isClient(s *service) bool {
	if regexp.MustCompile(`\b(psql|pg_dump|pg_restore|createdb)\b`).MatchString(strings.Join(slices.Concat(s.Entrypoint, s.Command), " ")) && len(s.DependsOn) > 0 {
		r.drop(s, "it only runs a client of Postgres")
	}
	return s.gone
}

func (r *reading) version(s *service) {
	d := r.Database
	repository, tag := splitImage(d.Image)
	m := regexp.MustCompile(`(?i)(?:pg|postgresql-)(\d\d)`).FindStringSubmatch(d.Image)
	if m == nil {
		m = regexp.MustCompile(`^(9|[1-3]\d)(?:$|[.-])`).FindStringSubmatch(tag)
	}
	if m != nil {
		d.Version, _ = strconv.Atoi(m[1])
	}
	official := regexp.MustCompile(`(^|library/)postgres$`).MatchString(repository) && !strings.Contains(tag, "$")
	if nearest := min(max(d.Version, oldestPostgres), newestPostgres); d.Version > 0 && nearest != d.Version {
		r.leaveOut(s, "image", "%s is Postgres %d, so a plain %d runs instead", d.Image, d.Version, nearest)
		d.Version, d.Extended, official = nearest, false, false
	}
	if !official && !d.Extended {
		d.Image = fmt.Sprint("postgres:", cmp.Or(d.Version, newestPostgres))
	}
}

// initScripts makes one SQL file the seed. Several in one folder may do as migrations.
func (r *reading) initScripts(s *service) {
	var scripts []string
	for _, m := range r.mounts(s) {
		if !strings.HasPrefix(m.target, "/docker-entrypoint-initdb.d") || !r.holds(m.source) {
			continue
		}
		entries, err := os.ReadDir(m.source)
		if err != nil {
			scripts = append(scripts, m.source)
		}
		for _, entry := range entries {
			if regexp.MustCompile(`\.(sh|sql(\.\w+)?)$`).MatchString(entry.Name()) {
				scripts = append(scripts, filepath.Join(m.source, entry.Name()))
			}
		}
	}
	var fit []string
	for _, script := range scripts {
		text, _ := readText(script) // a large one is data
		switch _, err := os.Stat(script); {
		case err != nil || !r.holds(script):
			r.leaveOut(s, "volumes", "the checkout has no file or folder %s", r.relative(script))
		case !strings.EqualFold(filepath.Ext(script), ".sql"):
			r.leaveOut(s, "volumes", "%s is not plain SQL, so it is no seed", r.relative(script))
		case ofServer.Match(text):
			r.leaveOut(s, "volumes", "%s sets up databases or roles, so it is no seed", r.relative(script))
		default:
			fit = append(fit, script)
		}
	}
	switch {
	case len(fit) == 0:
	case len(fit) == 1 && !migrates.MatchString(r.relative(filepath.Dir(fit[0]))):
		r.Database.Seed.Path = r.relative(fit[0])
	case len(fit) == len(scripts) && isWholeFolder(fit):
		r.Database.Scripts = r.relative(filepath.Dir(fit[0]))
	default:
		r.leaveOut(s, "volumes", "it starts with %d SQL files, and a seed is one; join them", len(fit))
	}
}

func isWholeFolder(files []string) bool {
	entries, _ := os.ReadDir(filepath.Dir(files[0]))
	var all []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".sql" {
			all = append(all, filepath.Join(filepath.Dir(files[0]), entry.Name()))
		}
	}
	return slices.Equal(all, slices.Sorted(slices.Values(files)))
}

func (r *reading) runsOnce(s *service) bool {
	for _, other := range r.services {
		if other.DependsOn[s.Name].Condition == types.ServiceConditionCompletedSuccessfully {
			return true
		}
	}
	named := migrates.MatchString(s.Name) || seeds.MatchString(s.Name) || regexp.MustCompile(`(?i)(^|[_-])(init|setup|create-?buckets?|tests?)$`).MatchString(s.Name) && s.role == ""
	return s.role == runner || named && len(s.Ports)+len(s.Expose) == 0
}

// carryJob makes a service that runs once the migrations or the seed.
func (r *reading) carryJob(job *service) {
	entrypoint, args := r.program(job)
	if job.Entrypoint == nil {
		if entrypoint = job.stage.entrypoint; job.Command == nil {
			args = job.stage.cmd
		}
	}
	line := shellLine(slices.Concat(entrypoint, args))
	line = regexp.MustCompile(`'(postgres(?:ql)?://[^\s"']+)'`).ReplaceAllString(line, "$1")
	line = r.scrub(postgresURL.ReplaceAllLiteralString(line, `"$DATABASE_URL"`))
	var step *stack.Step
	switch {
	case r.Database == nil:
	case job.role == runner || migrates.MatchString(job.Name+" "+line):
		step = &r.Database.Migrations
	case seeds.MatchString(job.Name + " " + line):
		step = &r.Database.Seed
	}
	if step == nil || *step != (stack.Step{}) {
		r.drop(job, "it runs once, which only one command for Postgres's migrations and one for its seed can")
		return
	}
	if job.role == runner {
		for _, m := range r.mounts(job) {
			if found, _ := filepath.Glob(filepath.Join(m.source, "*.sql")); len(found) > 0 && r.holds(m.source) {
				step.Path, r.Database.Runner = r.relative(m.source), job.runner
				return
			}
		}
	}
	kept := r.kept()
	i := slices.IndexFunc(kept, func(s *service) bool {
		return s.out.Kind != runtime.TCP && s.out.Image == job.out.Image && s.out.Dockerfile == job.out.Dockerfile && s.out.Dir == job.out.Dir && s.out.Target == job.out.Target
	})
	if i < 0 || line == "" {
		r.drop(job, "its command is unknown, or no service that keeps running has its image; give database one that runs in a service's")
		return
	}
	home := kept[i]
	if job.WorkingDir != "" && job.WorkingDir != home.WorkingDir {
		line = shellLine([]string{"cd", job.WorkingDir}) + " && " + line
	}
	step.Command, step.Service = line, home.out.Name
	for _, v := range r.variables(job) {
		if !slices.ContainsFunc(home.out.Env, func(own stack.Variable) bool { return own.Name == v.Name }) {
			home.out.Env = append(home.out.Env, v)
		}
	}
}
