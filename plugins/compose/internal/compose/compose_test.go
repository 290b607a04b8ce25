package compose

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/stack"
)

type files = map[string]string

// read puts a checkout in a folder, and returns its stack a fact to a line.
func read(tb testing.TB, checkout files) ([]string, error) {
	tb.Helper()
	dir := filepath.Join(tb.TempDir(), "app")
	for name, content := range checkout {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			tb.Fatal(err)
		}
	}
	s, err := Reader{}.Read(tb.Context(), &stack.ReadRequest{Dir: dir, Top: dir})
	if err != nil {
		return nil, err
	}
	facts := []string{fmt.Sprint("files ", s.Files), fmt.Sprint("captured ", s.Captured)}
	say := func(format string, args ...any) {
		facts = append(facts, strings.TrimSpace(fmt.Sprintf(format, args...)))
	}
	for _, v := range s.Services {
		say("%s is %s %d of %s", v.Name, v.Kind, v.Port, strings.Join(strings.Fields(v.Image+" "+v.Dockerfile+" "+v.Dir+" "+v.Target), " "))
		say("%s runs %q %q", v.Name, v.Entrypoint, v.Args)
		say("%s as %s in %s", v.Name, v.User, v.Workdir)
		say("%s health %s%s %s", v.Name, v.HealthPath, v.HealthCommand, v.HealthTimeout)
		say("%s after %s", v.Name, v.DependsOn)
		say("%s files %v", v.Name, v.Files)
		for _, e := range slices.Concat(v.Env, v.BuildArgs) {
			if e.Unset {
				e.Value = "(unset)"
			}
			say("%s %s=%s %s", v.Name, e.Name, strings.NewReplacer("database.", "", placeholder, "***").Replace(e.Value), e.Source)
		}
	}
	if d := s.Database; d != nil {
		say("database %d %s %t", d.Version, d.Image, d.Extended)
		say("seed %v migrations %v %s%s", d.Seed, d.Migrations, d.Runner, d.Scripts)
	}
	for _, o := range s.Refused {
		say("refused %s.%s: %s", o.Service, o.Key, o.Reason)
	}
	for _, o := range s.LeftOut {
		say("left %s.%s: %s", o.Service, o.Key, o.Reason)
	}
	return append(facts, s.Notes...), nil
}

// expect wants each line as a fact or, with a last ..., as the start of one. One that starts with ! is in none.
func expect(t *testing.T, checkout files, want string) {
	t.Helper()
	facts, err := read(t, checkout)
	if err != nil {
		t.Fatal(err)
	}
	all := strings.Join(facts, "\n")
	for line := range strings.Lines(strings.TrimSpace(want)) {
		line = strings.TrimSpace(line)
		start, isStart := strings.CutSuffix(line, "...")
		if absent, not := strings.CutPrefix(line, "! "); not && strings.Contains(all, absent) ||
			!not && !slices.ContainsFunc(facts, func(fact string) bool { return fact == line || isStart && strings.HasPrefix(fact, start) }) {
			t.Errorf("want: %s", line)
		}
	}
	if t.Failed() {
		t.Log(all)
	}
}

func TestWhatIsCarriedOver(t *testing.T) {
	t.Setenv("HOME", "") // as in a plugin
	for name, c := range map[string]struct {
		services string
		others   files
		want     string
	}{
		"a build and its program": {
			`
  api:
    build: {context: api, dockerfile: docker/Dockerfile, target: prod, args: {MODE: fast, REV: "${REV}"}}
    entrypoint: /init --
    command: serve --name "a b" --level ${LEVEL:-very high} $$HOME
    user: app
    working_dir: /srv
    ports: ["9229:9229", "80:3000"]
    healthcheck: {test: [CMD, curl, -fsS, "http://localhost:3000/up"], interval: 10s, retries: 9, start_period: 30s}
    depends_on: [cache]
  jobs: {build: api, command: [work]}
  site: {build: site}
  cache: {image: "valkey/valkey:8", healthcheck: {test: [CMD, valkey-cli, "a b"]}}`,
			files{"api/Dockerfile": "FROM x\nEXPOSE 3000", "site/Dockerfile": "FROM x AS one\nEXPOSE 81\nFROM one"},
			`
			api is web 3000 of api/docker/Dockerfile api prod
			api runs ["/init" "--"] ["serve" "--name" "a b" "--level" "very" "high" "$HOME"]
			api as app in /srv
			api health /up 2m0s
			api after [cache]
			api MODE=fast
			left api.build.args: REV...
			jobs is worker 0 of api/Dockerfile api
			site is web 81 of site/Dockerfile site
			cache is tcp 6379 of valkey/valkey:8
			cache health valkey-cli 'a b' 0s`,
		},
		"overrides, includes, extends, profiles and .env": {`
  web: {extends: {file: base.yaml, service: base}, ports: ["${WEB_PORT}:${WEB_PORT}"]}
  debug: {image: debug, profiles: [debug]}
  extra: {image: extra, profiles: [extra]}
include: [more/compose.yaml]`, files{
			".env": "TAG=2\nWEB_PORT=81\nCOMPOSE_PROFILES=extra", "base.yaml": `services: {base: {image: "app:${TAG}", environment: [A=1, B=1]}}`,
			"compose.override.yaml": "services: {web: {environment: {B: 2, DAY: 2023-10-16, RATE: 0.5}}}", "more/compose.yaml": "services: {more: {build: .}}",
		}, `
			files [compose.yaml compose.override.yaml]
			web is web 81 of app:2
			web A=1
			web B=2
			web DAY=2023-10-16
			web RATE=0.5
			more is worker 0 of more/Dockerfile more
			extra is worker 0 of extra
			left debug.: its profile is off...`},
		"a clone with no .env": {`
  web: {image: "app:${TAG:?say which}", ports: ["${P}:${P}", "${Q}:80"], volumes: ["${UPLOADS}:/data", "${ROOT}/x:/x:ro"], env_file: [.env]}`, nil, `
			web is web 80 of app
			left web.volumes: the checkout has no file or folder $UPLOADS
			left web.env_file: .env is missing...
			! refused`},
		"mounts": {`
  web: {build: ., volumes: [".:/app", "./src:/app/src", "./conf:/app/config", "./a.toml:/a.toml", "deps:/deps"], secrets: [key], configs: [{source: c, target: /c}]}
  node: {image: node, volumes: ["./src:/app", "./conf:/var/lib/x"]}
volumes: {deps: }
secrets: {key: {file: key.txt}}
configs: {c: {file: a.toml}}`, files{"src/a.js": "", "conf/a": "", "a.toml": "", "key.txt": ""}, `
			web files [{/app/config conf false} {/a.toml a.toml false} {/c a.toml false} {/run/secrets/key key.txt true}]
			left web.volumes: . is mounted for development...
			left web.volumes: src is mounted for development...
			left web.volumes: deps is a volume...
			node files [{/app src false}]`},
		"what would break the seal": {`
  web:
    build: .
    privileged: true
    network_mode: host
    pid: host
    ipc: host
    cap_add: [NET_ADMIN]
    devices: [/dev/fuse]
    env_file: [../outside.env]
    volumes: [/run/engine/docker.sock:/s, "../outside:/o", "~/.aws:/a", "${HOME}/.ssh:/h", "bound:/b"]
  proxy: {image: traefik, volumes: [/run/engine/docker.sock:/s]}
  other: {build: ..}
volumes: {bound: {driver_opts: {o: bind, device: /srv/elsewhere}}}`, files{"../outside/a": "", "../outside.env": "OUTSIDE=1"}, `
			refused web.privileged:...
			refused web.network_mode:...
			refused web.pid:...
			refused web.ipc:...
			refused web.cap_add:...
			refused web.devices:...
			refused web.env_file:...
			refused web.volumes: /run/engine/docker.sock is a socket...
			refused web.volumes: ~/.aws is outside the checkout
			refused web.volumes: ~/.ssh is outside the checkout
			refused web.volumes: /srv/elsewhere is outside the checkout
			refused other.build:...
			web files []
			! OUTSIDE
			! proxy is
			! other is`},
		"one network": {`
  a: {build: ., ports: ["1:3000"], environment: {B: "http://b.internal:3000/x", C_HOST: my-c, SMTP_HOST: mail}, deploy: {replicas: 3}, depends_on: [d]}
  b: {build: ., ports: ["2:3000"], environment: {PORT: 3000}, networks: {back: {aliases: [b.internal]}}}
  c.1: {build: ., container_name: my-c, command: "serve --port 3000"}
  d: {build: ., ports: ["4:3000"], depends_on: [b]}
  mail: {image: axllent/mailpit}
networks: {back: }`, nil, `
			b is web 3001 of Dockerfile .
			c-1 runs [] ["serve" "--port" "3002"]
			a B=http://b:3001/x
			a C_HOST=c-1
			a SMTP_HOST=mail
			a after [b]
			captured [mail]
			left a.replicas:...
			left b.networks:...
			left b.aliases:...
			left d.: its port, 3000, is also that of a...
			! PORT=`},
		"variables that point at Postgres": {`
  web:
    build: .
    command: sh -c "wait-for db:5433 && app -d postgres://u:hunter2@db/app"
    environment:
      A: postgres://u:hunter2@db/app?sslmode=require
      B: postgresql+psycopg://u:hunter2@pool:6432/app?schema=x&sslpassword=hunter2
      C: jdbc:postgresql://db/app?user=u&password=hunter2
      D: Host=db;Username=u;Password=hunter2;Database=app
      E: host=db user=u password=hunter2
      F: ecto://u:hunter2@db/other
      G: ${LIVE_URL}
      SQL_HOST: db
      SQL_PORT: 5433
      SQL_PASS: hunter2
      PGUSER: u
      POSTGRES_PASSWORD_FILE: /run/secrets/db
      DB_HOST: mysql
      DB_USER: me
    depends_on: [db]
  test-db: {image: postgres}
  db: {image: "postgres:16.2-alpine", environment: {POSTGRES_DB: app}}
  pool: {image: edoburu/pgbouncer}
  mysql: {image: mysql}`, files{".env": "LIVE_URL=postgres://me:hunter2@prod.example/app"}, `
			database 16 postgres:16.2-alpine false
			web runs [] ["sh" "-c" "wait-for 127.0.0.1:5432 && app -d $DATABASE_URL"]
			web A={{url}}
			web B=postgresql+psycopg://{{user}}:{{password}}@{{host}}:{{port}}/{{name}}?schema=x
			web C=jdbc:postgresql://{{host}}:{{port}}/{{name}}?user={{user}}&password={{password}}
			web D=Host={{host}};Username={{user}};Password={{password}};Database={{name}}
			web E=host={{host}} user={{user}} password={{password}} sslmode=disable
			web F=ecto://{{user}}:{{password}}@{{host}}:{{port}}/{{name}}
			web G={{url}}
			web SQL_HOST={{host}}
			web SQL_PORT={{port}}
			web SQL_PASS={{password}}
			web PGUSER={{user}}
			web POSTGRES_PASSWORD={{password}}
			web DB_USER=me
			left web.environment: F names a second database...
			left test-db.: it is a second Postgres...
			mysql is tcp 3306 of mysql
			! hunter2
			! db is`},
		"a migration and a seed that run once": {`
  web: {build: ., image: app, ports: ["80"], depends_on: {setup: {condition: service_completed_successfully}}}
  setup: {image: app, command: [migrate, "postgres://u:hunter2@db/app"], environment: {STEP: all}, depends_on: [cache]}
  seed: {build: ., command: load fixtures}
  buckets-init: {image: minio/mc}
  cache: {image: redis}
  db: {image: "pgvector/pgvector:pg17"}`, files{"Dockerfile": "FROM x\nENTRYPOINT [\"/app\"]"}, `
			database 17 pgvector/pgvector:pg17 true
			seed { /app load fixtures web} migrations { /app migrate "$DATABASE_URL" web}
			web STEP=all
			web after [cache]
			left buckets-init.: it runs once...`},
		"a runner's folder, and a script for a seed": {
			`
  flyway: {image: flyway/flyway, volumes: ["./sql:/flyway/sql"]}
  db: {image: "bitnami/postgresql:12", volumes: ["./init:/docker-entrypoint-initdb.d"]}`,
			files{"sql/V1__a.sql": "", "init/0.sh": "", "init/1.sql": "CREATE DATABASE x;", "init/2.sql": "CREATE TABLE t ();"},
			`
			database 14 postgres:14 false
			seed {init/2.sql  } migrations {sql  } flyway
			left db.volumes: init/0.sh is not plain SQL...
			left db.volumes: init/1.sql sets up databases or roles...
			left db.image: bitnami/postgresql:12 is Postgres 12...`,
		},
		"several scripts": {`
  db: {image: "timescale/timescaledb:2.15.0-pg16", volumes: ["./init:/docker-entrypoint-initdb.d"]}`, files{"init/1.sql": "", "init/2.sql": ""}, `
			database 16 timescale/timescaledb:2.15.0-pg16 true
			seed {  } migrations {  } init`},
		"secrets": {`
  web:
    build: {context: ., args: [NPM_TOKEN, "X=${PLAIN}"]}
    command: [app, --token, hunter2, "--x=${PLAIN}"]
    user: ${API_TOKEN}
    env_file: web.env
    environment:
      - API_TOKEN
      - OTHER=${PLAIN}
      - JWT_SECRET=${JWT_SECRET:-for-development}
      - LITERAL_KEY=hunter2
      - PAYMENTS=sk_live_hunter2hunter2hunter2
      - CACHE=redis://:hunter2@cache:6379
      - QUEUE=amqp://${MQ_USER}:${MQ_PASS}@mq
      - S3_ACCESS_KEY=someone
      - TLS_KEY=/certs/web.key
      - TEMPLATE={{name}}
  cache: {image: redis, command: redis-server --requirepass hunter2, healthcheck: {test: redis-cli -a hunter2 ping}}
  s3: {image: minio/minio, environment: {MINIO_ROOT_USER: someone}}
include: [more/compose.yaml]`, files{
			".env":              "API_TOKEN=hunter2\nPLAIN=hunter2\nJWT_SECRET=hunter2\nMQ_USER=hunter2\nNPM_TOKEN=hunter2",
			"web.env":           "MAIL_PASSWORD=hunter2\nMODE=hunter2\nREDIS_URL=redis://cache:6379/1",
			"more/compose.yaml": "services: {more: {image: x, environment: [INNER, 'AGAIN=${INNER}']}, most: {extends: more, environment: {INNER: }}}", "more/.env": "INNER=hunter2",
		}, `
			web API_TOKEN=*** dotenv:.env#API_TOKEN
			web OTHER=(unset) dotenv:.env#PLAIN
			web JWT_SECRET=for-development
			web LITERAL_KEY=***
			web CACHE=redis://:***@cache:6379
			web QUEUE=amqp://greenroom:***@mq env:QUEUE
			web S3_ACCESS_KEY=someone
			web TLS_KEY=/certs/web.key
			web TEMPLATE=\{{name}}
			web MAIL_PASSWORD=*** dotenv:web.env#MAIL_PASSWORD
			web MODE=(unset) dotenv:web.env#MODE
			web REDIS_URL=redis://cache:6379/1
			cache runs [] ["redis-server" "--requirepass" "` + placeholder + `"]
			cache health redis-cli -a ` + placeholder + ` ping 0s
			more INNER=(unset) env:INNER
			! hunter2`},
	} {
		t.Run(name, func(t *testing.T) {
			checkout := files{"compose.yaml": "services:" + c.services}
			maps.Copy(checkout, c.others)
			expect(t, checkout, c.want)
		})
	}
}

func TestALinkOutOfTheCheckoutIsRefused(t *testing.T) {
	dir := t.TempDir()
	content := []byte(`services: {web: {image: x, volumes: ["./conf:/etc/x"]}}`)
	if err := errors.Join(os.Symlink(t.TempDir(), filepath.Join(dir, "conf")), os.WriteFile(filepath.Join(dir, "stack.yml"), content, 0o644)); err != nil {
		t.Fatal(err)
	}
	s, err := Reader{}.Read(t.Context(), &stack.ReadRequest{Dir: dir, Top: dir, File: filepath.Join(dir, "stack.yml")})
	if err != nil || len(s.Refused) != 1 || len(s.Services[0].Files) > 0 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	utf16 := func(s string) string {
		s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
		return s
	}
	for _, save := range []func(string) string{utf16, func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }} {
		expect(t, files{"Docker-Compose.yml": save("services:\n  web:\n    image: app:${TAG}\n"), ".env": save("TAG=2\n")}, "web is worker 0 of app:2")
	}
}

func TestABrokenFileIsNamedWithItsLineAndNoValue(t *testing.T) {
	const start = "services:\n  web:\n    image: x\n"
	for want, checkout := range map[string]files{
		"compose.yaml:4: found a tab character that violates indentation; there is a tab": {"compose.yaml": start + "\tuser: x\n"},
		"compose.yaml:4: services.web.prots is not a key":                                 {"compose.yaml": start + "    prots: [80]\n"},
		"compose.yaml:4: invalid interpolation format":                                    {"compose.yaml": start + "    user: hunter2${\n"},
		"compose.yaml:4: yaml: ":                                                          {"compose.yaml": start + "    image: y\n"},
		`compose.yaml: service "web" depends on undefined service`:                        {"compose.yaml": start + "    depends_on: [db]\n"},
		"compose.override.yaml:3: ":                                                       {"compose.yaml": start, "compose.override.yaml": "services:\n  web:\n    ports: 80\n"},
		"compose.yaml: empty":                                                             {"compose.yaml": ""},
		"compose.yaml: it is larger than 1 MB":                                            {"compose.yaml": strings.Repeat("#\n", maxFileSize)},
		".env:2: a line is not":                                                           {"compose.yaml": start, ".env": "A=1\nB=\"hunter2"},
		"more/.env:1: a line is not":                                                      {"compose.yaml": "include: [more/a.yaml]", "more/a.yaml": start, "more/.env": "B=\"hunter2"},
	} {
		_, err := read(t, checkout)
		if own, ok := errors.AsType[*sdk.Error](err); !ok || !strings.HasPrefix(own.Error(), want) || strings.Contains(own.Error(), "hunter2") {
			t.Errorf("want %s\n got %v", want, err)
		}
	}
}

func FuzzDockerfileAndErrorLines(f *testing.F) {
	f.Add("FROM --platform=x a AS b\nEXPOSE 80/tcp \\\n 99999\nCMD [\"a\"]\nservices:\n  web:\n", "b")
	f.Fuzz(func(t *testing.T, text, name string) {
		if slices.ContainsFunc(stageOf(text, name).exposed, func(port int) bool { return port < 1 || port > 65535 }) {
			t.Error("a port is out of range")
		}
		if lineOf(text, "services", name) > strings.Count(text, "\n")+1 {
			t.Error("a line is past the end")
		}
	})
}
