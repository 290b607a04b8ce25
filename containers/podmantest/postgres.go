package podmantest

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// MakePostgres builds an image from the Postgres whose programs are in bin, laid out as the official ones are:
// a postgres user, PGDATA in a VOLUME, a LANG, and wrappers before the programs on the PATH.
func (e *Engine) MakePostgres(tb testing.TB, name, bin string) {
	tb.Helper()
	folder := func(option string) string {
		out, err := exec.CommandContext(tb.Context(), filepath.Join(bin, "pg_config"), option).Output()
		check(tb, err)
		return strings.TrimSpace(string(out))
	}
	share, libraries := folder("--sharedir"), folder("--pkglibdir")
	files := map[string]string{"/usr/share/zoneinfo/UTC": "/usr/share/zoneinfo/UTC"}
	for _, pattern := range []string{
		bin + "/postgres", bin + "/initdb", bin + "/pg_dump", bin + "/pg_restore", bin + "/psql",
		libraries + "/plpgsql.so", libraries + "/dict_snowball.so", libraries + "/citext.so", "/usr/lib/locale/C.utf8",
		share + "/*.*", share + "/time*", share + "/tsearch_data/*.stop", share + "/extension/plpgsql*", share + "/extension/citext*",
	} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			files[path] = path
		}
	}
	e.Make(tb, name, Image{
		Shell: true, Copy: files,
		Files: map[string]string{
			"/etc/passwd":      "root:x:0:0::/root:/bin/sh\npostgres:x:999:999::/var/lib/postgresql:/bin/sh\n",
			"/usr/bin/pg_dump": "#!/bin/sh\nexit 1\n",
		},
		Instructions: "ENV PATH=/usr/bin:/bin:" + bin + " LANG=en_US.utf8 PGDATA=/var/lib/postgresql/data\nVOLUME /var/lib/postgresql/data\n" +
			`ENTRYPOINT ["docker-entrypoint.sh"]` + "\n" + `CMD ["postgres"]`,
	})
}
