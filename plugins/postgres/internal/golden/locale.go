package golden

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// createDatabase makes the golden's database with the closest locale that the server takes, and notes a difference.
func createDatabase(ctx context.Context, control *pgx.Conn, version int, want database.Locale) ([]string, error) {
	want.Encoding = cmp.Or(want.Encoding, "UTF8")
	want.Ctype = cmp.Or(want.Ctype, want.Collate)
	for _, l := range closest(want) {
		if l.Provider == "icu" && version < 15 || l.Provider == "builtin" && version < 17 {
			continue
		}
		err := pg.Exec(ctx, control, "CREATE DATABASE "+goldenDatabase+" TEMPLATE template0"+options(l))
		switch pg.Condition(err) {
		case "wrong_object_type", "invalid_parameter_value", "feature_not_supported", "undefined_object", "invalid_object_definition":
			continue
		}
		if err != nil || order(want) == "" || order(l) == order(want) {
			return nil, err
		}
		return []string{fmt.Sprintf("The Postgres in use lacks the locale %s, so text is sorted as in %s.", order(want), order(l))}, nil
	}
	return nil, sdk.Invalidf("", "Postgres %d cannot make a database with the encoding %q", version, want.Encoding).WithNext("Set database.version to the source's.")
}

// closest lists the locales to try, the best first.
func closest(want database.Locale) []database.Locale {
	var tries []database.Locale
	plain := func(provider, name string) {
		for _, libc := range []string{"C.UTF-8", "en_US.UTF-8", "C"} {
			tries = append(tries, database.Locale{Encoding: want.Encoding, Collate: libc, Ctype: libc, Provider: provider, Name: name})
		}
	}
	// Linux takes either spelling, and macOS only the second.
	respell := strings.NewReplacer(".utf8", ".UTF-8").Replace
	libc := database.Locale{Encoding: want.Encoding, Collate: respell(want.Collate), Ctype: respell(want.Ctype)}
	if want.Collate != "" {
		tries = append(tries, want)
	}
	language, _, _ := strings.Cut(want.Collate, ".")
	switch {
	case want.Provider == "icu" || want.Provider == "builtin":
		plain(want.Provider, want.Name)
		if want.Provider == "icu" && want.Collate != "" {
			tries = append(tries, libc)
		}
	case strings.Contains(language, "_"):
		tries = append(tries, libc)
		plain("icu", strings.ReplaceAll(language, "_", "-"))
	case language == "C" || language == "POSIX":
		tries = append(tries, libc, database.Locale{Encoding: want.Encoding, Collate: "C", Ctype: "C"})
	}
	plain("", "")
	return tries
}

func options(l database.Locale) string {
	text := " ENCODING " + pg.Literal(l.Encoding) + " LC_COLLATE " + pg.Literal(l.Collate) + " LC_CTYPE " + pg.Literal(l.Ctype)
	if l.Provider == "icu" || l.Provider == "builtin" {
		text += " LOCALE_PROVIDER " + l.Provider + " " + l.Provider + "_LOCALE " + pg.Literal(l.Name)
	}
	return text
}

// order names how a locale sorts.
func order(l database.Locale) string {
	if l.Provider == "icu" || l.Provider == "builtin" {
		return l.Name + " (" + l.Provider + ")"
	}
	return strings.Replace(l.Collate, ".utf8", ".UTF-8", 1)
}
