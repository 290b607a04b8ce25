// Package engine finds and installs the Postgres programs, on this machine or in an image.
package engine

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// The major versions that are supported.
const (
	Oldest = 14
	Newest = 18
)

const binVariable = "GREENROOM_POSTGRES_BIN"

// Env lists the variables that this package, and the package managers that it runs, read.
var Env = []string{
	binVariable, "PATH", "HOME", "XDG_DATA_HOME",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"MAMBA_EXE", "MAMBA_ROOT_PREFIX", "MAMBA_SSL_VERIFY", "CONDA_EXE", "CONDA_SSL_VERIFY", "CONDARC",
}

// usual are the folders of Debian and Ubuntu, PGDG's RPMs, Alpine, a build from source, Homebrew and Postgres.app.
var usual = []string{
	"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*", "/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

// All returns the machine's engines, newest first.
func All(ctx context.Context) []database.Engine {
	var bins []string
	for _, folder := range folders(ctx) {
		server, err := filepath.EvalSymlinks(filepath.Join(folder, "postgres"))
		if bin := filepath.Dir(server); err == nil && filepath.IsAbs(bin) && !slices.Contains(bins, bin) {
			bins = append(bins, bin)
		}
	}
	engines := make([]database.Engine, len(bins))
	var group sync.WaitGroup
	for i, bin := range bins {
		group.Go(func() { engines[i] = inspect(ctx, bin) })
	}
	group.Wait()
	engines = slices.DeleteFunc(engines, func(e database.Engine) bool { return e.Version < Oldest || e.Version > Newest })
	slices.SortStableFunc(engines, func(a, b database.Engine) int { return cmp.Compare(b.Version, a.Version) })
	return engines
}

// Find returns an engine of a major version: the one in the folder preferred, if it is still there.
func Find(ctx context.Context, version int, preferred string) (database.Engine, error) {
	if err := supported(version); err != nil {
		return database.Engine{}, err
	}
	engines := slices.DeleteFunc(All(ctx), func(e database.Engine) bool { return e.Version != version })
	if len(engines) == 0 {
		return database.Engine{}, missing(version)
	}
	return engines[max(0, slices.IndexFunc(engines, func(e database.Engine) bool { return e.Bin == preferred }))], nil
}

func supported(version int) error {
	if version < Oldest || version > Newest {
		return sdk.Invalidf("", "Postgres %d is not supported", version).
			WithNext("Set database.version to one from " + strconv.Itoa(Oldest) + " to " + strconv.Itoa(Newest) + ".")
	}
	return nil
}

const orImage = " Or set database.image, and refresh or pull a golden, which then runs in a container."

func missing(version int) *sdk.Error {
	if os.Getenv(binVariable) != "" {
		return sdk.Invalidf("", "no folder in %s has %s", binVariable, name(version)).WithNext("Add the folder of its initdb to " + binVariable + ", or unset that." + orImage)
	}
	return sdk.Invalidf("", "%s is not installed", name(version)).WithNext("Run `greenroom doctor --fix`." + orImage)
}

func name(version int) string {
	if version == 0 {
		return "Postgres"
	}
	return "Postgres " + strconv.Itoa(version)
}

func folders(ctx context.Context) []string {
	if chosen := os.Getenv(binVariable); chosen != "" {
		return filepath.SplitList(chosen)
	}
	found := filepath.SplitList(os.Getenv("PATH"))
	if bin := output(ctx, "pg_config", "--bindir"); bin != "" {
		found = append(found, bin)
	}
	for _, pattern := range usual {
		matches, _ := filepath.Glob(pattern)
		found = append(found, matches...)
	}
	for version := Oldest; version <= Newest; version++ {
		found = append(found, filepath.Join(ownFolder(version), "bin"))
	}
	return found
}

// ownFolder is where Install puts a version from conda-forge. Root's is one that the server's user can enter.
func ownFolder(version int) string {
	base := os.Getenv("XDG_DATA_HOME")
	switch {
	case base != "":
	case os.Geteuid() == 0:
		base = "/opt"
	default:
		base = filepath.Join(os.Getenv("HOME"), ".local", "share")
	}
	return filepath.Join(base, "greenroom", "postgres", strconv.Itoa(version))
}

var release = regexp.MustCompile(`\(PostgreSQL\) ((\d+)\S*)`)

// inspect returns the zero Engine for a folder that lacks a program.
func inspect(ctx context.Context, bin string) database.Engine {
	for _, program := range []string{"initdb", "pg_dump", "pg_restore"} {
		if !has(filepath.Join(bin, program)) {
			return database.Engine{}
		}
	}
	match := release.FindStringSubmatch(output(ctx, filepath.Join(bin, "postgres"), "--version"))
	if match == nil {
		return database.Engine{}
	}
	version, _ := strconv.Atoi(match[2])
	return database.Engine{Version: version, Release: match[1], Bin: bin}
}

func has(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// output is "" where the program fails.
func output(ctx context.Context, program string, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	out, err := exec.CommandContext(ctx, program, args...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}
