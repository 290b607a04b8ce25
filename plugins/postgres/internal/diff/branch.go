package diff

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
)

//go:embed catalog.sql
var catalog string

// reading makes equal values print alike, whatever a branch's own settings are.
var reading = pg.Settings{
	"search_path": "pg_catalog, pg_temp", "role": "none", "row_security": "off", "quote_all_identifiers": "off",
	"TimeZone": "UTC", "DateStyle": "ISO, MDY", "IntervalStyle": "postgres", "extra_float_digits": "1", "bytea_output": "hex", "lc_monetary": "C",
	"statement_timeout": "0", "idle_in_transaction_session_timeout": "0", "lock_timeout": "10s",
	"jit": "off", "max_parallel_workers_per_gather": "0", "synchronize_seqscans": "off", "enable_tidscan": "on",
}

// A branch is one side, as it was at one moment.
type branch struct {
	conn   *pgx.Conn
	tables map[string]*table
}

// A table is a row of catalog.sql.
type table struct {
	ID, Root int64
	// Name is for a report, Bare has no schema or quotes, and SQL is for a query.
	Name, Bare, SQL string
	// File is 0 if it stores no rows of its own. A copy of a database keeps the number, and a rewrite changes it.
	File     int64
	Pages    int64
	Estimate float64
	Columns  []column
	// Keys are its unique sets of required columns, the primary one first.
	Keys [][]string

	// leaves store its rows: they are its partitions, or itself.
	leaves []*table
}

type column struct {
	// Base is Type without its domain or its modifier.
	Name, Type, Base string
	// Reading is the same on two branches only if a row that they share has the same value in this column.
	Reading string
}

func (t *table) column(name string) *column {
	if i := slices.IndexFunc(t.Columns, func(c column) bool { return c.Name == name }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

func open(ctx context.Context, reader pg.Login) (*branch, error) {
	conn, err := reader.Connect(ctx, reading)
	if err != nil {
		return nil, err
	}
	b := &branch{conn, map[string]*table{}}
	err = pg.Exec(ctx, conn, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
		// Such a database may hold bytes that the server would refuse to send as UTF-8.
		"SELECT set_config('client_encoding', 'SQL_ASCII', false) WHERE getdatabaseencoding() = 'SQL_ASCII'",
		"SAVEPOINT unlocked")
	if err != nil {
		return b, err
	}
	all, err := pg.Column[table](ctx, conn, catalog)
	roots := map[int64]*table{}
	for i, t := range all {
		if t.ID == t.Root {
			roots[t.ID], b.tables[t.Name] = &all[i], &all[i]
		}
	}
	for i, t := range all {
		if root := roots[t.Root]; root != nil && t.File != 0 {
			root.leaves = append(root.leaves, &all[i])
		}
	}
	return b, err
}

func (b *branch) close() {
	if b != nil {
		pg.Close(b.conn)
	}
}

// release lets go of the last table's locks, and recovers from a failure to read it.
func (b *branch) release(ctx context.Context) error {
	return pg.Exec(ctx, b.conn, "ROLLBACK TO unlocked")
}

func (b *branch) count(ctx context.Context, t *table) (total int64, err error) {
	for _, leaf := range t.leaves {
		var rows int64
		if err := b.conn.QueryRow(ctx, "SELECT count(*) FROM ONLY "+leaf.SQL).Scan(&rows); err != nil {
			return 0, err
		}
		total += rows
	}
	return total, nil
}

// read gives each row of some parts in COPY's text format.
func (b *branch) read(ctx context.Context, l *layout, parts []part, each rowWriter) error {
	for _, p := range parts {
		query := "SELECT " + l.selection() + " FROM ONLY " + p.leaf.SQL
		if p.to > 0 {
			query += fmt.Sprintf(" WHERE ctid >= '(%d,0)' AND ctid < '(%d,0)'", p.from, p.to)
		}
		if _, err := b.conn.PgConn().CopyTo(ctx, each, "COPY ("+query+") TO STDOUT"); err != nil {
			return err
		}
	}
	return nil
}

// A rowWriter relies on the protocol, in which the server sends each row as one message.
type rowWriter func(row []byte) error

func (w rowWriter) Write(line []byte) (int, error) {
	return len(line), w(bytes.TrimSuffix(line, []byte("\n")))
}
