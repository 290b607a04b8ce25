package project

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// A Database says where goldens come from, and how they are kept.
type Database struct {
	Source      Value                  `json:"source,omitzero" doc:"Production's URL, as {secret: \"env:NAME\"}. It is only read."`
	Dump        string                 `json:"dump,omitempty" doc:"A file or folder from pg_dump, instead of source."`
	Seed        Seed                   `json:"seed,omitzero" doc:"Invented data, for where production is out of reach: a SQL file, or {command: LINE}."`
	Version     int                    `json:"version,omitzero" min:"14" max:"18" doc:"The major version of Postgres to run. Default: the source's."`
	Image       string                 `json:"image,omitempty" doc:"An image of Postgres to run in a container, where the machine has none or lacks an extension."`
	Golden      Retention              `json:"golden,omitzero" doc:"Which goldens are kept, and where they are shared."`
	Subset      schema.Ordered[string] `json:"subset,omitzero" doc:"By table, the condition that its rows must meet. Foreign keys are followed."`
	ExcludeData []string               `json:"exclude_data,omitempty" doc:"Tables that are copied without their rows."`

	Migrations     *Migrations           `json:"migrations,omitzero" doc:"Where the schema's migrations are."`
	ProductionRows schema.Ordered[int64] `json:"production_rows,omitzero" doc:"By table, how many rows production has, where the golden does not know."`
}

// A Seed makes invented data. It may be its file alone.
type Seed struct {
	File    string `json:"file,omitempty" doc:"A SQL file."`
	Command string `json:"command,omitempty" doc:"A shell line that runs sealed, with DATABASE_URL, after the migrations."`
	Service string `json:"service,omitempty" doc:"The service whose folder and variables the command has. Default: the first web service."`
}

type seedFields Seed

// Schema implements schema.Describer.
func (Seed) Schema() *schema.Schema { return orString[seedFields]() }

// UnmarshalJSON implements json.Unmarshaler.
func (s *Seed) UnmarshalJSON(data []byte) error {
	return unmarshalShort(data, &s.File, (*seedFields)(s))
}

// Migrations are a folder of SQL files, or a command that applies them.
type Migrations struct {
	Dir     string   `json:"dir,omitempty" doc:"Their folder. With a command, it only says which files are migrations."`
	Command string   `json:"command,omitempty" doc:"A shell line that applies the pending ones. It runs sealed, with DATABASE_URL."`
	Service string   `json:"service,omitempty" doc:"The service whose folder and variables the command has. Default: the first web service."`
	Runner  string   `json:"runner,omitempty" enum:"sql,prisma,drizzle,flyway,golang-migrate,goose,dbmate,supabase" doc:"What applies them in production. Default: told from the folder and the database."`
	Table   string   `json:"table,omitempty" doc:"The runner's history table, where it is not the usual one."`
	Timeout Duration `json:"timeout,omitzero" doc:"When a rehearsal that is still running is ended. Default: 15m."`

	UnderLoad bool `json:"under_load,omitzero" doc:"Also apply them while the previous release serves traffic."`
}

// Retention says which goldens remove_old_goldens removes. The newest verified one always stays.
type Retention struct {
	Retain  int      `json:"retain,omitzero" min:"1" max:"1000" doc:"How many to keep. Default: 5."`
	MaxAge  Duration `json:"max_age,omitzero" doc:"How old one may be. Default: 168h."`
	MaxDisk Size     `json:"max_disk,omitzero" doc:"How much disk they may take together. Default: no limit."`
	Storage string   `json:"storage,omitempty" doc:"A folder, or s3://bucket/prefix, that each new golden is published to."`
}

// Masking says what becomes of production's values.
type Masking struct {
	Key   Value                          `json:"key,omitzero" doc:"The secret that makes masking repeatable. Default: a random one, kept in the state folder."`
	Rules schema.Ordered[jsontext.Value] `json:"rules,omitzero" doc:"By schema.table.column, with *, its transform. A JSON path may follow the column."`
	Allow schema.Ordered[[]string]       `json:"allow,omitzero" doc:"By column, the detectors whose matches there are no leak."`
}

const (
	defaultRetain = 5
	defaultMaxAge = 7 * 24 * time.Hour

	defaultMigrationTimeout = 15 * time.Minute
)

// DefaultDatabase returns what an empty block would come to.
func DefaultDatabase() *Database {
	d := &Database{}
	d.fillDefaults()
	return d
}

// HasProduction reports whether goldens are meant to come from a source or a dump.
func (d *Database) HasProduction() bool { return !d.Source.IsZero() || d.Dump != "" }

// HasSeed reports whether there is a file or a command of invented data.
func (d *Database) HasSeed() bool { return d.Seed.File+d.Seed.Command != "" }

// MigratesByCommand is false for no database too.
func (d *Database) MigratesByCommand() bool {
	return d != nil && d.Migrations != nil && d.Migrations.Command != ""
}

func (d *Database) fillDefaults() {
	if d != nil {
		d.Golden.Retain, d.Golden.MaxAge = cmp.Or(d.Golden.Retain, defaultRetain), cmp.Or(d.Golden.MaxAge, Duration(defaultMaxAge))
	}
	if d != nil && d.Migrations != nil {
		d.Migrations.Timeout = cmp.Or(d.Migrations.Timeout, Duration(defaultMigrationTimeout))
	}
}

var secretSource = regexp.MustCompile(`^(env|dotenv|file|keychain|command):`)

func (p *Project) checkDatabase() error {
	d := p.Database
	switch {
	case d == nil && len(p.Invariants) > 0:
		return p.Errorf([]string{"invariants"}, "needs a database block to run on")
	case d == nil && len(p.Masking.Rules) > 0:
		return p.Errorf([]string{"masking"}, "needs a database block to apply to")
	case d == nil:
		return nil
	case !d.HasProduction() && d.Seed == (Seed{}) && d.Golden.Storage == "" && d.Migrations == nil:
		return p.Errorf([]string{"database"}, "needs a source, a dump, a seed, migrations, or golden.storage to pull from")
	case d.Seed.File != "" && d.Seed.Command != "":
		return p.Errorf([]string{"database", "seed"}, "must be a file or a command, not both")
	case d.Migrations != nil && d.Migrations.Dir+d.Migrations.Command == "":
		return p.Errorf([]string{"database", "migrations"}, "needs a dir or a command")
	case d.Migrations != nil && d.Migrations.UnderLoad && len(p.Services) == 0:
		return p.Errorf([]string{"database", "migrations", "under_load"}, "needs services, so that the previous release can serve")
	case !d.Source.IsZero() && d.Dump != "":
		return p.Errorf([]string{"database", "dump"}, "cannot be given with a source")
	case d.Source.Literal != nil && d.Source.Literal.Kind() != '"':
		return p.Errorf([]string{"database", "source"}, `must be a URL or a secret; a dump goes in database.dump`)
	case secretSource.MatchString(d.Source.Text()):
		return p.Errorf([]string{"database", "source"}, `must be written {secret: "%s..."} to be read from there`, secretSource.FindString(d.Source.Text()))
	case strings.Contains(d.Golden.Storage, "://") && !strings.HasPrefix(d.Golden.Storage, "s3://"):
		return p.Errorf([]string{"database", "golden", "storage"}, "must be a folder, or s3://bucket/prefix")
	case p.Masking.Key.Literal != nil:
		return p.Errorf([]string{"masking", "key"}, `must be a secret, as in {secret: "env:MASKING_KEY"}: whoever has it can test guesses against a golden`)
	}
	for name, statement := range p.Invariants.All() {
		if !isName(name, " .-", 100) || strings.TrimSpace(statement) == "" {
			return p.Errorf([]string{"invariants", name}, "must be a plain name, with a SELECT that returns no rows")
		}
	}
	return cmp.Or(
		p.checkServiceName([]string{"database", "seed", "service"}, d.Seed.Service, false),
		p.checkServiceName([]string{"database", "migrations", "service"}, cmp.Or(d.Migrations, &Migrations{}).Service, false),
	)
}

func (p *Project) checkPolicy() error {
	var settable []string
	for _, rule := range policy.Settable() {
		settable = append(settable, string(rule))
	}
	if p.Policy.LockWarn > p.Policy.LockFail {
		return p.Errorf([]string{"policy", "lock_warn"}, "cannot be longer than lock_fail")
	}
	for name := range p.Policy.Rules.All() {
		if !slices.Contains(settable, name) {
			return p.Errorf([]string{"policy", "rules", name}, "is not a rule whose level can be set; those are: %s", text.List(settable))
		}
	}
	return nil
}
