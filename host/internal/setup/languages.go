package setup

import (
	"path"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Each build installs into the checkout, since the rest of the machine is read-only to it.

func (d *draft) node() (s language) {
	const file = "package.json"
	source := d.read(file)
	if source == "" {
		return s
	}
	manifest := gjson.Parse(source)
	if !gjson.Valid(source) || !manifest.IsObject() {
		d.note("left out %s: it is not a JSON object", file)
		return s
	}
	manager, install := d.packageManager(manifest.Get("packageManager").Str)
	script := func(name string) bool { return manifest.Get("scripts").Map()[name].Str != "" }
	if s.build, s.dependencies = install, manifest.Get("dependencies").Raw; script("build") {
		s.build += " && " + manager + " run build"
	}
	if script("start") {
		s.services = []Service{{Name: "web", Kind: runtime.Web, Command: manager + " run start", From: file}}
	} else if d.first("server.js") != "" {
		s.services = []Service{{Name: "web", Kind: runtime.Web, Command: "node server.js", From: file}}
	}
	for _, name := range []string{"worker", "start:worker"} {
		if script(name) && usable("worker", s.services) {
			s.services = append(s.services, Service{Name: "worker", Kind: runtime.Worker, Command: manager + " run " + name, From: file})
		}
	}
	packages := func(name string) bool {
		return manifest.Get("dependencies").Map()[name].Exists() || manifest.Get("devDependencies").Map()[name].Exists()
	}
	// A Procfile's host has the packages' programs on its PATH.
	s.adapt = func(command string) string {
		if program, _, _ := strings.Cut(command, " "); program != manager && program != "node" && packages(program) {
			return "node_modules/.bin/" + command
		}
		return command
	}
	if knexfile := d.first("knexfile.js", "knexfile.ts", "knexfile.cjs", "knexfile.mjs"); knexfile != "" && packages("knex") {
		s.migrations = &Migrations{Command: "node_modules/.bin/knex migrate:latest", Dir: d.first("migrations", "db/migrations", "src/migrations", "src/db/migrations")}
	}
	return s
}

// packageManager goes by the lock file, and where there are several or none by what package.json declares.
func (d *draft) packageManager(declared string) (name, install string) {
	declared, _, _ = strings.Cut(declared, "@")
	for _, m := range []struct{ name, lock, install string }{
		{"pnpm", "pnpm-lock.yaml", "pnpm install --frozen-lockfile"},
		{"yarn", "yarn.lock", "yarn install --frozen-lockfile"},
		{"bun", "bun.lock", "bun install --frozen-lockfile"},
		{"bun", "bun.lockb", "bun install --frozen-lockfile"},
		{"npm", "package-lock.json", "npm ci"},
		{"npm", "npm-shrinkwrap.json", "npm ci"},
	} {
		if d.first(m.lock) != "" && (name == "" || m.name == declared) {
			name, install = m.name, m.install
		}
	}
	switch {
	case name == "yarn" && d.first(".yarnrc.yml") != "":
		return name, "yarn install --immutable"
	case name != "":
		return name, install
	case declared == "pnpm" || declared == "yarn" || declared == "bun":
		return declared, declared + " install"
	}
	return "npm", "npm install"
}

func (d *draft) ruby() (s language) {
	if s.dependencies = d.read("Gemfile"); s.dependencies == "" {
		return s
	}
	s.build = "bundle config set --local path vendor/bundle && bundle install"
	if d.first("bin/rails", "config/application.rb") != "" {
		s.services = []Service{{Name: "web", Kind: runtime.Web, Command: "bundle exec rails server -b 127.0.0.1 -p $PORT", From: "Gemfile"}}
		s.migrations = &Migrations{Command: "bundle exec rails db:migrate", Dir: d.first("db/migrate")}
	}
	return s
}

func (d *draft) python() (s language) {
	switch d.first("uv.lock", "poetry.lock", "requirements.txt", "Pipfile") {
	case "uv.lock":
		s.build = "uv sync --frozen"
	case "poetry.lock":
		s.build = "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-root"
	case "requirements.txt":
		s.build = "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt"
	case "Pipfile":
		s.build = "PIPENV_VENV_IN_PROJECT=1 pipenv install"
	}
	if s.build != "" {
		s.dependencies = d.read("requirements.txt") + d.read("pyproject.toml") + d.read("Pipfile")
		s.adapt = func(command string) string { return ". .venv/bin/activate && " + command }
	}
	if strings.Contains(strings.ToLower(d.read("manage.py")), "django") {
		s.services = []Service{{Name: "web", Kind: runtime.Web, Command: "python3 manage.py runserver --noreload $PORT", From: "manage.py"}}
		s.migrations = &Migrations{Command: "python3 manage.py migrate --noinput"}
	} else if settings := d.read("alembic.ini"); settings != "" {
		location := regexp.MustCompile(`(?m)^script_location\s*=\s*(?:%\(here\)s/)?(\w[\w/-]*)`).FindStringSubmatch(settings + "\nscript_location = alembic")
		s.migrations = &Migrations{Command: "alembic upgrade head", Dir: d.first(path.Join(location[1], "versions"))}
	}
	return s
}
