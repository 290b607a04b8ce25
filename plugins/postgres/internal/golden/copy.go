package golden

import (
	"context"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
)

// The keys of advisory locks, which control sessions take.
const (
	// workLock is shared by those who change branches, and exclusive for a sweep.
	workLock = "1, 0"
	// spareLock is for making or taking the spare.
	spareLock = "2, 0"
	// totalsLock is for making the extension that reads statements' totals.
	totalsLock = "4, 0"
)

// nameLock is for changing the branch of one name.
func nameLock(name string) string { return "3, hashtext('" + digest(name) + "')" }

const findSpare = "SELECT datname FROM pg_database WHERE datname ~ '^spare_'"

// A copyID names a copy of the golden and its two roles. The database's name also tells its state.
type copyID string

func (id copyID) making() string { return "making_" + string(id) }
func (id copyID) spare() string  { return "spare_" + string(id) }
func (id copyID) branch() string { return "branch_" + string(id) }
func (id copyID) owner() string  { return "greenroom_owner_" + string(id) }
func (id copyID) reader() string { return "greenroom_reader_" + string(id) }

func copyNamed(database string) copyID {
	_, id, _ := strings.Cut(database, "_")
	return copyID(id)
}

func rename(from, to string) string { return "ALTER DATABASE " + from + " RENAME TO " + to }

func admit(database string, open bool) string {
	return "ALTER DATABASE " + database + " ALLOW_CONNECTIONS " + strconv.FormatBool(open)
}

// makeCopy copies the golden, and gives all that is in the copy to a new role. A sweep clears away one that fails.
func (c *cluster) makeCopy(ctx context.Context, control *pgx.Conn) (copyID, error) {
	id := copyID(newToken())
	name := id.making()
	create := "CREATE DATABASE " + name + " TEMPLATE " + goldenDatabase + " ALLOW_CONNECTIONS false"
	if c.Version >= 15 {
		create += " STRATEGY FILE_COPY"
	}
	if err := pg.Exec(ctx, control, create); err != nil {
		return "", err
	}
	if err := pg.Exec(ctx, control, "REVOKE ALL ON DATABASE "+name+" FROM PUBLIC", admit(name, true)); err != nil {
		return "", err
	}
	conn, err := c.manage(ctx, name)
	if err != nil {
		return "", err
	}
	defer pg.Close(conn)
	if err := setPersistence(ctx, conn, c.Unlogged, "UNLOGGED"); err != nil {
		return "", err
	}
	err = pg.Exec(ctx, conn,
		c.createRole(id.owner(), ""),
		"ALTER ROLE "+id.owner()+" SET "+statsModule+".track = top",
		c.createRole(id.reader(), "BYPASSRLS IN ROLE pg_read_all_data"),
		"REASSIGN OWNED BY "+ownerRole+" TO "+id.owner(),
		"ALTER DATABASE "+name+" OWNER TO "+id.owner(),
		"GRANT CONNECT ON DATABASE "+name+" TO "+id.reader(),
		// A template's own settings, such as its search_path, are not copied with it.
		`INSERT INTO pg_db_role_setting SELECT copy.oid, 0, setconfig FROM pg_db_role_setting, pg_database copy, pg_database golden
			WHERE copy.datname = current_database() AND golden.datname = '`+goldenDatabase+`' AND setdatabase = golden.oid AND setrole = 0`,
	)
	if err != nil {
		return "", err
	}
	// A rename that finds this session still there would sleep before it looked again.
	pid := conn.PgConn().PID()
	pg.Close(conn)
	for there := true; there && err == nil; {
		err = control.QueryRow(ctx, "SELECT pg_sleep(0.001) IS NULL OR EXISTS (SELECT FROM pg_stat_activity WHERE pid = $1)", pid).Scan(&there)
	}
	return id, err
}

// shut ends a branch's sessions, and lets no other begin.
func (id copyID) shut(ctx context.Context, control *pgx.Conn) error {
	evict := "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + id.branch() + "'"
	// The first eviction is of any session that has the database's own row locked.
	if err := pg.Exec(ctx, control, evict, admit(id.branch(), false)); err != nil && pg.Condition(err) != "invalid_catalog_name" {
		return err
	}
	return pg.Exec(ctx, control, evict)
}

// drop deletes a copy that is not the spare.
func (id copyID) drop(ctx context.Context, control *pgx.Conn) error {
	for _, step := range []string{
		// Its owner may have made it a template, which cannot be dropped.
		"UPDATE pg_database SET datistemplate = false WHERE datistemplate AND datname = '" + id.branch() + "'",
		"DROP DATABASE IF EXISTS " + id.branch() + " WITH (FORCE)",
		"DROP DATABASE IF EXISTS " + id.making() + " WITH (FORCE)",
	} {
		if err := pg.Exec(ctx, control, step); err != nil {
			return err
		}
	}
	_ = pg.Exec(ctx, control, "DROP ROLE IF EXISTS "+id.owner()+", "+id.reader()) // one that another branch refers to can stay
	return nil
}
