// Package adapt fits statements that were written for another server, and perhaps
// for its superuser, to the owner of one private database.
package adapt

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/sqlscript"
)

//go:embed helpers.sql
var helpers string

// An Adapter is for one database.
type Adapter struct {
	// Superuser is a session on it, with pg.Superuser's settings.
	Superuser *pgx.Conn
	// AnyVersion takes the machine's version of an extension, or the one that is installed, for the one asked for.
	AnyVersion bool
}

// Install adds the functions that rewritten statements call. Remove takes them away.
func (a Adapter) Install(ctx context.Context) error {
	return pg.Exec(ctx, a.Superuser, strings.Replace(helpers, ":disarm", pg.Literal(pg.Disarm), 1))
}

// Remove undoes Install, once the owner's sessions have ended.
func (a Adapter) Remove(ctx context.Context) error {
	return pg.Exec(context.WithoutCancel(ctx), a.Superuser, "DROP SCHEMA greenroom_helper CASCADE")
}

// A Refusal is for a statement that cannot be made to fit.
type Refusal struct {
	Problem, Next string
	// Server says that another server could run it.
	Server bool
}

func (r *Refusal) Error() string { return r.Problem }

// foreign are the starts of statements about the server that a script was written for: its databases,
// who may do what, and its ties to other servers. Leaving them out is a convenience; the owner's lack of rights is the guard.
var foreign = phrases(`
	grant, revoke, alter default privileges, reassign owned, drop owned, security label,
	set role, set local role, set session role, set session authorization, set local session authorization,
	alter role, alter user, alter group, drop role, drop user, drop group, comment on role,
	create database, drop database, alter database, comment on database, comment on extension,
	create tablespace, drop tablespace, comment on tablespace, set default_tablespace, set transaction_timeout,
	create publication, alter publication, drop publication, comment on publication,
	create subscription, alter subscription, drop subscription, comment on subscription,
	create event trigger, alter event trigger, drop event trigger, comment on event trigger, create user mapping`)

func phrases(list string) (all [][]string) {
	for phrase := range strings.SplitSeq(list, ",") {
		all = append(all, strings.Fields(phrase))
	}
	return all
}

// idleCommands are psql's that change nothing in the one database that there is.
var idleCommands = []string{"restrict", "unrestrict", "c", "connect", "echo", "qecho", "warn", "timing", "pset", "x", "set", "unset"}

// Rewrite returns what to send for a statement, which is nothing where it is left out.
func (a Adapter) Rewrite(ctx context.Context, st *sqlscript.Statement) ([]string, error) {
	switch {
	case slices.Contains(idleCommands, st.Command):
		return nil, nil
	case st.Command != "":
		return nil, &Refusal{
			Problem: fmt.Sprintf(`psql's command \%.20s is not run`, strings.ToValidUTF8(st.Command, "")),
			Next:    "Write it as SQL in this file, which cannot read other files or run programs.",
		}
	case st.Is("alter", "database", "*", "set") && !st.Is("alter", "database", "*", "set", "tablespace"):
		return []string{"ALTER DATABASE " + a.Superuser.Config().Database + " " + st.Text[st.Tokens[3].Start:]}, nil
	case slices.ContainsFunc(foreign, func(words []string) bool { return st.Is(words...) }), changesOwner(st):
		return nil, nil
	case st.Is("create", "role", "*"), st.Is("create", "user", "*"), st.Is("create", "group", "*"):
		return addRole(st.Tokens[2]), nil
	case st.Is("create", "policy"), st.Is("alter", "policy"):
		return append(policyRoles(st), st.Text), nil
	case st.Is("create", "schema") && st.Index("authorization", "*") > 0:
		return []string{withoutAuthorization(st)}, nil
	case st.Is("create", "extension", "*"):
		return a.extension(ctx, st)
	}
	if mode := replicationRole(st); mode != "" {
		set := "SELECT greenroom_helper.set_replication_role(" + pg.Literal(mode) + ")"
		if st.Is("alter") { // USER is what an owner may say, and takes the same lock
			return []string{st.Text[:st.Tokens[len(st.Tokens)-1].Start] + "USER", set}, nil
		}
		return []string{set}, nil
	}
	return []string{st.Text}, nil
}

func changesOwner(st *sqlscript.Statement) bool {
	return st.Is("alter") && st.Ends("owner", "to", "*") && st.Index("rename") < 0 && st.Index(",") < 0
}

// replicationRole returns the session_replication_role that stands for a statement which turns foreign keys off or on, or "".
func replicationRole(st *sqlscript.Statement) string {
	const setting = "session_replication_role"
	switch {
	case st.Is("alter", "table") && st.Ends("disable", "trigger", "all"):
		return "replica"
	case st.Is("alter", "table") && st.Ends("enable", "trigger", "all"), st.Is("reset", setting), st.Is("set") && st.Ends(setting, "*", "default"):
		return "origin"
	case st.Is("set") && st.Ends(setting, "*", "*"):
		return st.Value(len(st.Tokens) - 1)
	}
	return ""
}

func withoutAuthorization(st *sqlscript.Statement) string {
	at := st.Index("authorization", "*")
	keyword, role := st.Tokens[at], st.Tokens[at+1]
	if unnamed := at == 2 || st.Value(at-1) == "exists"; unnamed {
		return st.Text[:keyword.Start] + st.Text[role.Start:]
	}
	return st.Text[:keyword.Start] + st.Text[role.End:]
}

func addRole(name sqlscript.Token) []string {
	if name.Kind == sqlscript.Word && slices.Contains([]string{"current_user", "current_role", "session_user"}, name.Value) {
		return nil
	}
	return []string{"SELECT greenroom_helper.add_role(" + pg.Literal(name.Value) + ")"}
}

// policyRoles adds the roles that a policy is for.
func policyRoles(st *sqlscript.Statement) (statements []string) {
	if at := st.Index("to", "*"); at > 0 && st.Value(at-1) != "rename" {
		for more := true; more && at+1 < len(st.Tokens); more = st.Value(at) == "," {
			statements = append(statements, addRole(st.Tokens[at+1])...)
			at += 2
		}
	}
	return statements
}

// Extension returns the name of the one that a statement creates, or "".
func Extension(st *sqlscript.Statement) string {
	switch {
	case st.Is("create", "extension", "if", "not", "exists"):
		return st.Value(5)
	case st.Is("create", "extension"):
		return st.Value(2)
	}
	return ""
}

// extension installs one as the owner, where Postgres allows that.
func (a Adapter) extension(ctx context.Context, st *sqlscript.Statement) ([]string, error) {
	name, place, clause := Extension(st), "pg_catalog.current_schema()", ""
	if at := st.Index("schema", "*"); at > 2 {
		place, clause = pg.Literal(st.Value(at+1)), " SCHEMA "+pg.Name(st.Value(at+1))
	}
	var allowed bool
	err := a.Superuser.QueryRow(ctx, `SELECT e.installed_version IS NOT NULL OR v.trusted OR NOT v.superuser
		FROM pg_available_extensions e JOIN pg_available_extension_versions v ON v.name = e.name AND v.version = e.default_version
		WHERE e.name = $1`, name).Scan(&allowed)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, &Refusal{fmt.Sprintf("the Postgres in use lacks the extension %.63q", name), "Install its package for this version of Postgres, or name an image that has it in database.image.", true}
	case !allowed:
		return []string{"SELECT greenroom_helper.add_extension(" + pg.Literal(name) + ", " + place + ")"}, err
	case a.AnyVersion:
		return []string{"CREATE EXTENSION IF NOT EXISTS " + pg.Name(name) + clause + " CASCADE"}, nil
	}
	return []string{st.Text}, nil
}
