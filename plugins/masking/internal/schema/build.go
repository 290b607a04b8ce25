package schema

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/plugins/masking/internal/detect"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// A Builder runs statements on a target, and remembers what it left out.
type Builder struct {
	mu    sync.Mutex
	notes []string
	// missing has the extensions that could not be made. gaps says that something was left out, which others may need.
	missing []string
	gaps    bool
}

// Notes say what was left out.
func (b *Builder) Notes() []string { return b.notes }

func (b *Builder) note(format string, args ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if note := fmt.Sprintf(format, args...); !slices.Contains(b.notes, note) {
		b.notes = append(b.notes, note)
	}
}

// Run runs statements in order.
func (b *Builder) Run(ctx context.Context, conn *pgx.Conn, statements []Statement) error {
	for _, s := range statements {
		switch s.stage() {
		case never:
		case outward:
			b.gaps = true
			b.note("No %s is copied.", strings.ToLower(outwardKinds.FindStringSubmatch(s.head())[1]))
		default:
			if err := b.run(ctx, conn, s); err != nil {
				return err
			}
		}
	}
	return nil
}

// Keys runs those that add keys and indexes. In a transaction that is rolled back, they show what an empty target will require.
func (b *Builder) Keys(ctx context.Context, conn *pgx.Conn, statements []Statement) error {
	return b.Run(ctx, conn, slices.DeleteFunc(slices.Clone(statements), func(s Statement) bool {
		at := s.stage()
		return at < key || at == other || at == index && !s.is("CREATE UNIQUE")
	}))
}

// Finish runs what follows the rows, on several connections. It calls readable once no statement will keep a reader waiting long.
func (b *Builder) Finish(ctx context.Context, crew *pg.Crew, statements []Statement, readable func()) error {
	byStage, byTable := map[stage][]Statement{}, map[string]int{}
	var keys [][]Statement
	for _, s := range statements {
		at := s.stage()
		if at != key {
			byStage[at] = append(byStage[at], s)
			continue
		}
		if _, ok := byTable[s.table()]; !ok {
			byTable[s.table()], keys = len(keys), append(keys, nil)
		}
		keys[byTable[s.table()]] = append(keys[byTable[s.table()]], s)
	}
	if err := pg.Each(ctx, crew, keys, b.Run); err != nil {
		return err
	}
	readable()
	singly := func(at stage) [][]Statement { return slices.Collect(slices.Chunk(byStage[at], 1)) }
	for _, step := range []struct {
		batches [][]Statement
		run     func(context.Context, *pgx.Conn, []Statement) error
	}{
		{[][]Statement{byStage[outward]}, b.Run},
		{singly(index), b.Run},
		{[][]Statement{byStage[attach]}, b.Run},
		{singly(foreignKey), b.validate},
		{[][]Statement{byStage[other]}, b.Run},
	} {
		if err := pg.Each(ctx, crew, step.batches, step.run); err != nil {
			return err
		}
	}
	return nil
}

// validate adds foreign keys with little memory. The planner then merges two indexes, and does not hash a large table,
// which takes several times as long.
func (b *Builder) validate(ctx context.Context, conn *pgx.Conn, statements []Statement) error {
	if err := pg.Exec(ctx, conn, "SET maintenance_work_mem = '4MB'"); err != nil {
		return pg.Fail("validating foreign keys", err)
	}
	if err := b.Run(ctx, conn, statements); err != nil {
		return err
	}
	return pg.Fail("validating foreign keys", pg.Exec(ctx, conn, "RESET maintenance_work_mem"))
}

// The SQLSTATEs that decide what becomes of a statement that failed.
const (
	deadlock        = "40P01"
	duplicateSchema = "42P06"
	duplicateObject = "42710"
	reservedName    = "42939"
	notPopulated    = "55000"
)

var undefined = []string{"3F000", "42704", "42883", "42P01"}

func (b *Builder) run(ctx context.Context, conn *pgx.Conn, s Statement) error {
	found := strings.Join(detect.Scan([]byte(s.SQL)).Names(), ", ")
	if found != "" && s.is("COMMENT ON") {
		b.note("%s is left out, since it seems to hold a real value (%s).", s, found)
		return nil
	}
	for _, role := range s.roles() {
		if err := attempt(ctx, conn, "CREATE ROLE "+role+" NOLOGIN"); err != nil && pg.Code(err) != duplicateObject && pg.Code(err) != reservedName {
			return pg.Fail("making the role "+role, err)
		}
	}
	err := attempt(ctx, conn, s.SQL)
	for pg.Code(err) == deadlock { // two foreign keys, each waiting for the other's table; the other goes on
		err = attempt(ctx, conn, s.SQL)
	}
	switch code := pg.Code(err); {
	case err == nil:
		if found != "" {
			b.note("%s seems to hold a real value (%s), and a schema is copied as it is written.", s, found)
		}
		return nil
	case code == "" || conn.IsClosed() || strings.HasPrefix(code, "53"):
	case s.is("COMMENT ON"), code == duplicateSchema:
		return nil
	case s.is("CREATE EXTENSION"):
		extension := strings.Fields(strings.TrimPrefix(strings.TrimPrefix(s.head(), "CREATE EXTENSION "), "IF NOT EXISTS "))[0]
		b.missing, b.gaps = append(b.missing, extension), true
		b.note("The extension %s is left out: the Postgres in use does not have it, or cannot load it. database.image can name an image that does.", extension)
		return nil
	case b.gaps && slices.Contains(undefined, code) && !s.is("CREATE TABLE", "CREATE UNLOGGED TABLE"):
		b.note("%s is left out, since it needs something else that is.", s)
		return nil
	}
	return b.explain(s, err)
}

func (b *Builder) explain(s Statement, err error) error {
	err = pg.Fail(s.String(), err)
	if shown, ok := errors.AsType[*sdk.Error](err); ok && slices.Contains(undefined, pg.Code(err)) {
		shown.Next = "Install the locale or extension that it needs, for this machine's Postgres, or name an image that has it in database.image."
		if len(b.missing) > 0 {
			shown.Next = "Install the extensions that the Postgres in use lacks, or name an image that has them in database.image: " + strings.Join(b.missing, ", ") + "."
		}
	}
	return err
}

// attempt runs SQL so that its failure does not end a transaction that is open.
func attempt(ctx context.Context, conn *pgx.Conn, sql string) error {
	if conn.PgConn().TxStatus() == 'I' {
		return pg.Exec(ctx, conn, sql)
	}
	err := pg.Exec(ctx, conn, "SAVEPOINT attempt;\n"+sql+"\n;RELEASE attempt")
	if err != nil {
		_ = pg.Exec(ctx, conn, "ROLLBACK TO attempt; RELEASE attempt") // where this fails, so does whatever is next
	}
	return err
}
