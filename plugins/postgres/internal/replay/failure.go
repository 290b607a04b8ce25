package replay

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/adapt"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/runner"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// serverWork are Postgres's routines that refuse a branch's owner what production's own role may well be allowed.
var serverWork = []string{
	"CreateRole", "AlterRole", "AlterRoleSet", "DropRole", "GrantRole", "AddRoleMems", "check_role_membership_authorization",
	"CreateEventTrigger", "CreatePublication", "execute_extension_script", "parse_extension_control_file",
}

// failureOf returns nil for an error that says nothing of the migration, such as a full disk.
func failureOf(file string, step runner.Step, err error) *database.Failure {
	failure := &database.Failure{File: file, Line: step.Line}
	if errors.Is(err, errTimedOut) {
		failure.TimedOut = true
		return failure
	}
	if refusal, ok := errors.AsType[*adapt.Refusal](err); ok {
		failure.NeedsServer, failure.Message, failure.Code, failure.Condition = refusal.Server, refusal.Problem, "0A000", "feature_not_supported"
		failure.Object = adapt.Extension(step.Statement)
		return failure
	}
	server, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || slices.Contains([]string{"disk_full", "admin_shutdown", "crash_shutdown", "io_error"}, pg.Condition(err)) {
		return nil
	}
	if !step.Own {
		failure.Line = step.LineAt(int(server.Position))
	}
	failure.Code, failure.Condition = server.Code, pg.Condition(err)
	failure.Message = clip(strings.TrimSpace(strings.Join([]string{server.Message, server.Detail, server.Hint}, "\n")))
	// RAISE can put a row's value in any field of an error.
	if server.Routine != "exec_stmt_raise" {
		failure.Object = cmp.Or(server.ConstraintName, strings.Trim(server.TableName+"."+server.ColumnName, "."))
	} else if failure.Code != "P0001" {
		failure.Code, failure.Condition = "P0001", "raise_exception"
	}
	name := adapt.Extension(step.Statement)
	failure.NeedsServer = name != "" && server.Code == "55000" ||
		server.Code != "42710" && slices.Contains(serverWork, server.Routine) ||
		server.Code == "42704" && server.Routine == "get_role_oid"
	failure.Object = cmp.Or(name, failure.Object)
	return failure
}

var (
	// execute has a submatch where the word is a trigger's or a grant's.
	execute        = regexp.MustCompile(`(?i)\bexecute\b(\s+(?:function|procedure)\s+[\w"]|\s+on\s)?`)
	supabaseSchema = regexp.MustCompile(`^schema "(auth|storage|extensions|realtime|vault|graphql|graphql_public|supabase_functions)" does not exist`)
)

// runsText reports whether a migration has PL/pgSQL's EXECUTE, which any expression may follow.
func runsText(text string) bool {
	return slices.ContainsFunc(execute.FindAllStringSubmatch(text, -1), func(match []string) bool { return match[1] == "" })
}

// reconsider sets right what a failure's own statement does not show.
func reconsider(out *database.Rehearsal, applied []*runner.Migration) {
	failure := out.Failure
	if failure == nil {
		return
	}
	inAny := func(has func(text string) bool) bool {
		return slices.ContainsFunc(applied, func(m *runner.Migration) bool { return has(m.Text) })
	}
	// A statement that is put together as it runs can make a name of a row's value.
	if inAny(runsText) && !inAny(func(text string) bool { return strings.Contains(text, failure.Object) }) {
		failure.Object = ""
	}
	if schema := supabaseSchema.FindStringSubmatch(failure.Message); schema != nil && out.Runner == "supabase" && failure.Code == "3F000" {
		failure.NeedsServer, failure.Object = true, schema[1]
	}
}
