package setup

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/engine"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// A Database is the Postgres of a Compose file.
type Database struct {
	Version int    `json:"version,omitzero"`
	Image   string `json:"image,omitempty"`
	// Seed is a file or, with a SeedService, a command.
	Seed        string `json:"seed,omitempty"`
	SeedService string `json:"seedService,omitempty"`
}

var migrationFolders = []string{
	"db/migrations", "migrations", "database/migrations", "sql/migrations", "prisma/migrations", "supabase/migrations", "drizzle",
	"src/main/resources/db/migration", "db/migration", "internal/db/migrations", "src/db/migrations", "src/migrations",
}

func (d *draft) proposeDatabase(ctx context.Context) {
	db := d.composed.Database
	if db == nil {
		return
	}
	d.Database = &Database{Version: db.Version, Seed: cmp.Or(db.Seed.Path, db.Seed.Command), SeedService: db.Seed.Service}
	if db.Extended || !d.hasPostgres(ctx, db.Version) {
		d.Database.Image = db.Image
	}
	switch m, folder := db.Migrations, d.sqlFolder(); {
	case m.Command != "" || m.Path != "":
		d.Migrations = &Migrations{Command: m.Command, Service: m.Service, Dir: cmp.Or(m.Path, folder), Runner: db.Runner}
	case d.Migrations != nil:
	case folder != "":
		d.Migrations = &Migrations{Dir: folder}
	default:
		if d.Migrations = d.frameworkMigrations(); d.Migrations == nil && db.Scripts != "" {
			d.Migrations = &Migrations{Dir: db.Scripts}
		}
	}
	if db.Scripts != "" && d.Migrations.Dir != db.Scripts {
		d.note("left out the SQL files in %s, since a seed is one file", db.Scripts)
	}
	if d.Migrations == nil && d.Database.Seed == "" {
		d.note("no migrations or seed were found, so the database is to be a masked copy of PRODUCTION_DATABASE_URL; a seed does without that")
	}
}

func (d *draft) hasPostgres(ctx context.Context, version int) bool {
	e, err := engine.Find(d.host, d.host.Bundled)
	if err != nil {
		return false
	}
	servers, err := e.Installed(ctx, database.EnginesRequest{})
	if err == nil {
		_, err = servers.Choose(version, 0)
	}
	return err == nil
}

// sqlFolder returns the first usual folder with SQL migrations, here or in a build's context.
func (d *draft) sqlFolder() string {
	roots := []string{"."}
	for _, s := range d.composed.Services {
		if s.Dir != "" && !slices.Contains(roots, s.Dir) {
			roots = append(roots, s.Dir)
		}
	}
	for _, root := range roots {
		for _, name := range migrationFolders {
			folder := os.DirFS(filepath.Join(d.host.Dir, root, name))
			flat, _ := fs.Glob(folder, "*.sql") // both patterns are sound
			nested, _ := fs.Glob(folder, "*/migration.sql")
			if len(flat)+len(nested) > 0 {
				return path.Join(root, name)
			}
		}
	}
	return ""
}

// frameworkMigrations are those of the application in this folder, run in the image that is built from it.
func (d *draft) frameworkMigrations() *Migrations {
	i := slices.IndexFunc(d.Services, func(s Service) bool { return s.composed != nil && s.composed.Dir == "." })
	if i < 0 {
		return nil
	}
	m := cmp.Or(d.ruby().migrations, d.python().migrations, d.node().migrations)
	if m != nil {
		m.Service = d.Services[i].Name
	}
	return m
}
