package runner

import (
	"regexp"
	"strings"
)

// MostBookRows is where a table becomes the application's, whatever it is called.
const MostBookRows = 10_000

var bookName = regexp.MustCompile(`(?i)(^|_)migrations?(_lock|_history|_versions?)?$|schema_(version|history|info)$|^(alembic_|goose_db_|db_)?version$|` +
	`^(databasechangelog(lock)?|ar_internal_metadata|sequelizemeta|__efmigrationshistory|pgmigrations|typeorm_metadata)$`)

// IsBook reports whether a table's name, without its schema, is one in which runners keep their histories and locks. The declared one is the manifest's.
func IsBook(name, declared string) bool {
	declared = strings.ReplaceAll(declared[strings.LastIndexByte(declared, '.')+1:], `"`, "")
	return bookName.MatchString(name) || declared != "" && (strings.EqualFold(name, declared) || strings.EqualFold(name, declared+"_lock"))
}
