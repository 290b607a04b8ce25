package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
)

// A file is looked over in extents of at least leastPages, and in about mostExtents.
const (
	leastPages  = 32
	mostExtents = 1024
)

// versions sums up the place and the writing transaction of each visible row, by extent. A transaction belongs to one database,
// so only rows that came from the golden can agree, and those are equal. age() is the one cheap way from an xid to a number.
const versions = `SELECT v.rows, coalesce(v.digest, 0)
	FROM generate_series(0, pg_relation_size(%[2]d) / current_setting('block_size')::int - 1, %[3]d) pages (first), LATERAL (
		SELECT count(*) AS rows, bit_xor(hashtidextended(ctid, (SELECT age('3'::xid))::bigint - age(xmin))) AS digest FROM ONLY %[1]s extent
		WHERE extent.ctid >= format('(%%s,0)', pages.first)::tid AND extent.ctid < format('(%%s,0)', pages.first + %[3]d)::tid) v
	ORDER BY pages.first`

type extent struct{ Rows, Digest int64 }

// A part is some pages of a leaf, or all of them if to is 0.
type part struct {
	leaf     *table
	from, to int64
}

// unshared returns the parts of each side that may hold a row which another side lacks.
func (c *comparison) unshared(ctx context.Context, l *layout) ([][]part, error) {
	parts := make([][]part, len(l.tables))
	shared := map[int64]bool{}
	for _, leaf := range l.tables[baseline].leaves {
		copies := l.copiesOf(leaf)
		if copies == nil {
			continue
		}
		shared[leaf.File] = true
		differing, err := c.differing(ctx, copies)
		if err != nil {
			return nil, err
		}
		for side, leaf := range copies {
			for _, p := range differing {
				parts[side] = append(parts[side], part{leaf, p.from, p.to})
			}
		}
	}
	for side, t := range l.tables {
		for _, leaf := range t.leaves {
			if !shared[leaf.File] {
				parts[side] = append(parts[side], part{leaf: leaf})
			}
		}
	}
	return parts, nil
}

// copiesOf returns a leaf of each side that has the same file and reads it in the same way, or nil.
func (l *layout) copiesOf(leaf *table) (copies []*table) {
	for _, t := range l.tables {
		i := slices.IndexFunc(t.leaves, func(other *table) bool { return other.File == leaf.File })
		if i < 0 || slices.ContainsFunc(l.fields, func(f field) bool { return t.leaves[i].column(f.name).Reading != leaf.column(f.name).Reading }) {
			return nil
		}
		copies = append(copies, t.leaves[i])
	}
	return copies
}

func (c *comparison) differing(ctx context.Context, copies []*table) (parts []part, err error) {
	pages := max(leastPages, copies[baseline].Pages/mostExtents)
	extents := make([][]extent, len(copies))
	err = onEach(len(copies), func(side int) (err error) {
		conn := c.branches[side].conn
		// The planner cannot tell that an extent is a small share of its file. This lasts until release.
		if err := pg.Exec(ctx, conn, "SET LOCAL enable_seqscan = off"); err != nil {
			return err
		}
		rows, _ := conn.Query(ctx, fmt.Sprintf(versions, copies[side].SQL, copies[side].ID, pages)) // CollectRows returns the error
		extents[side], err = pgx.CollectRows(rows, pgx.RowToStructByPos[extent])
		return err
	})
	most := len(slices.MaxFunc(extents, func(a, b []extent) int { return len(a) - len(b) }))
	for side, found := range extents {
		extents[side] = append(found, make([]extent, most-len(found))...)
	}
	for i := range most {
		switch from := int64(i) * pages; {
		case !slices.ContainsFunc(extents, func(side []extent) bool { return side[i] != extents[baseline][i] }):
		case len(parts) > 0 && parts[len(parts)-1].to == from:
			parts[len(parts)-1].to += pages
		default:
			parts = append(parts, part{from: from, to: from + pages})
		}
	}
	return parts, err
}
