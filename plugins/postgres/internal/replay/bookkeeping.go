package replay

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/runner"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/sqlscript"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

var (
	notHistory = regexp.MustCompile(`(?i)(lock|metadata)$`)
	literal    = regexp.MustCompile(`'([^']*)'|\b(\d+)\b`)
)

func bare(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// isBookkeeping goes by the name that a table had before the command ran. One with many rows is the application's, whatever it is called.
func (r *relation) isBookkeeping(req *database.WatchRequest) bool {
	large := func(size database.Size) bool { return size.Table == r.name && size.Rows > runner.MostBookRows }
	return runner.IsBook(bare(r.name), req.Migrations.Table) && r.rows <= runner.MostBookRows && !slices.ContainsFunc(req.Sizes, large)
}

// isRoutine reports whether a statement's text is one that a runner sends even when nothing is pending.
func isRoutine(st *sqlscript.Statement, declared string) bool {
	switch st.Value(0) {
	case "begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release", "set", "reset", "show", "discard", "deallocate", "listen", "unlisten":
		return true
	case "select", "with":
		return !selectsInto(st) && !changesRows(st) && st.Index("insert") < 0
	case "":
		return strings.Trim(st.Text, "; \n") == "" || strings.HasPrefix(st.Text, "--") && !strings.Contains(st.Text, "\n") // a driver's ping
	}
	return st.Is("create", "schema", "if", "not", "exists") || runner.IsBook(subject(st), declared)
}

// subject returns the table that a simple statement is about, without its schema, or "".
func subject(st *sqlscript.Statement) string {
	at := 1
	switch {
	case st.Is("create", "index"), st.Is("create", "unique", "index"):
		at = st.Index("on") + 1
	case st.Is("create", "table"), st.Is("alter", "table"):
	case !slices.Contains([]string{"insert", "update", "delete", "lock", "truncate"}, st.Value(0)):
		return ""
	}
	for slices.Contains([]string{"into", "from", "table", "only", "if", "not", "exists"}, st.Value(at)) {
		at++
	}
	if st.Value(at+1) == "." {
		at += 2
	}
	return st.Value(at)
}

// historyEntry returns the values with which a statement has recorded a migration, or nil.
func historyEntry(req *request, tag, declared string) []string {
	table := subject(req.Statement)
	if !req.Is("insert") && !req.Is("update") || strings.HasSuffix(tag, " 0") || !runner.IsBook(table, declared) || notHistory.MatchString(table) {
		return nil
	}
	const most = 20
	values := []string{}
	for _, value := range req.values[:min(len(req.values), most)] {
		values = append(values, clip(string(value)))
	}
	for _, match := range literal.FindAllStringSubmatch(strings.ReplaceAll(req.Text, "$", "_"), most) {
		values = append(values, match[1]+match[2])
	}
	return values
}

func filesIn(dir string) (files []string) {
	if dir == "" {
		return nil
	}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(file, ".pyc") && !strings.Contains(file, ".down.") {
			files = append(files, file)
		}
		return nil
	})
	return files
}

// fileNamed returns the one file that an entry of a history names, or else the one whose version it has, or "".
func fileNamed(files, entry []string) string {
	for _, fits := range []func(name, value string) bool{
		func(name, value string) bool {
			return name == value || strings.TrimSuffix(name, path.Ext(name)) == value
		},
		func(name, value string) bool { return strings.HasPrefix(name, value+"_") },
	} {
		for _, value := range entry {
			found := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return value == "" || !fits(path.Base(file), value) })
			if len(found) == 1 {
				return found[0]
			}
		}
	}
	return ""
}
