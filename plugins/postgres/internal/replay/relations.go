package replay

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// A relation is one that was there before the first pending migration, and so may be in use.
type relation struct {
	// name is from then, with its schema. parent is that of the partitioned table at its top, or "".
	name, parent string
	kind         byte
	// table is what an index is on, and otherwise the relation itself.
	table *relation
	// rows is the planner's estimate, which is 0 or less for an empty table.
	rows float64
	// staysSmall says that production is known to have few rows too.
	staysSmall bool
	// files are all that it has had. A rollback returns to an earlier one.
	files  map[int64]bool
	counts counts
}

func (r *relation) isIndex() bool { return r.table != r }

// standsIn reports whether a table has too few rows to show what a statement would find in production's.
func (r *relation) standsIn() bool { return r.rows < smallTable && !r.staysSmall }

func readRelations(ctx context.Context, admin *pgx.Conn, sizes []database.Size) (map[int64]*relation, error) {
	small := map[string]bool{}
	for _, size := range sizes {
		small[size.Table] = size.Rows < smallTable
	}
	rows, _ := admin.Query(ctx, `
		SELECT c.oid::int8, n.nspname || '.' || c.relname, coalesce(pn.nspname || '.' || p.relname, ''), c.relkind::text,
		       coalesce(i.indrelid, c.oid)::int8, c.reltuples::float8, c.relfilenode::int8
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		LEFT JOIN pg_index i ON i.indexrelid = c.oid
		LEFT JOIN pg_class p ON c.relispartition AND p.oid = pg_partition_root(c.oid) LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace
		WHERE c.relkind IN ('r', 'p', 'm', 'v', 'f', 'S', 'i', 'I') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
		ORDER BY i.indrelid NULLS FIRST`)
	relations := map[int64]*relation{}
	var (
		oid, table, file int64
		kind             string
		r                relation
	)
	_, err := pgx.ForEachRow(rows, []any{&oid, &r.name, &r.parent, &kind, &table, &r.rows, &file}, func() error {
		// A partition that is small here may have many of the rows that are known of its parent.
		parentSmall, parentKnown := small[r.parent]
		staysSmall := small[r.name] && (parentSmall || !parentKnown)
		relations[oid] = &relation{name: r.name, parent: r.parent, kind: kind[0], rows: r.rows, staysSmall: staysSmall, files: map[int64]bool{0: true, file: true}}
		relations[oid].table = relations[table]
		return nil
	})
	return relations, err
}

// cloneRelations is for a session that counts by itself.
func cloneRelations(relations map[int64]*relation) map[int64]*relation {
	copies, all := map[*relation]*relation{}, map[int64]*relation{}
	for oid, r := range relations {
		all[oid] = new(*r)
		all[oid].files, copies[r] = maps.Clone(r.files), all[oid]
	}
	for _, r := range all {
		r.table = copies[r.table]
	}
	return all
}

func partitionsOf(relations map[int64]*relation) (all []database.Partition) {
	for _, oid := range slices.Sorted(maps.Keys(relations)) {
		if r := relations[oid]; r.parent != "" && r.kind == 'r' {
			all = append(all, database.Partition{Table: r.name, Parent: r.parent})
		}
	}
	return all
}

// invalidIndexes leaves out those of partitioned tables, which are invalid by design until each partition has its own.
func invalidIndexes(ctx context.Context, admin *pgx.Conn) ([]string, error) {
	return pg.Column[string](ctx, admin, `
		SELECT n.nspname || '.' || c.relname FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE NOT i.indisvalid AND c.relkind = 'i' AND n.nspname !~ '^pg_' ORDER BY 1`)
}
