package compose

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/cli"
	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/types"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileSize = 1 << 20

// Env is all that is read of the user's shell.
var Env = []string{"COMPOSE_FILE", "COMPOSE_PATH_SEPARATOR", "COMPOSE_PROFILES"}

// find returns the files that `docker compose` would read, but looks no higher than the checkout.
func (r *reading) find() (files []string, err error) {
	if r.File != "" {
		return []string{r.File}, r.readDotenv(filepath.Dir(r.File))
	}
	// A .env that cannot be read may be no Compose project's.
	if _ = r.readDotenv(r.Dir); r.setting("COMPOSE_FILE") != "" {
		for name := range strings.SplitSeq(r.setting("COMPOSE_FILE"), cmp.Or(r.setting("COMPOSE_PATH_SEPARATOR"), string(os.PathListSeparator))) {
			files = append(files, absolute(r.Dir, name))
		}
		return files, r.readDotenv(r.Dir)
	}
	for dir := r.Dir; ; dir = filepath.Dir(dir) {
		if main := firstIn(dir, cli.DefaultFileNames); main != nil {
			return append(main, firstIn(dir, cli.DefaultOverrideFileNames)...), r.readDotenv(dir)
		}
		if dir == r.Top || dir == filepath.Dir(dir) {
			return nil, nil
		}
	}
}

// firstIn takes a name in any letter case, as a Mac does.
func firstIn(dir string, names []string) []string {
	entries, _ := os.ReadDir(dir)
	for _, name := range names {
		if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return !e.IsDir() && strings.EqualFold(e.Name(), name) }); i >= 0 {
			return []string{filepath.Join(dir, entries[i].Name())}
		}
	}
	return nil
}

func (r *reading) setting(name string) string { return cmp.Or(os.Getenv(name), r.dotenv[name]) }

func (r *reading) readDotenv(dir string) (err error) {
	r.dotenvFile = filepath.Join(dir, ".env")
	if r.dotenv, err = r.readEnv(r.dotenvFile); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// readEnv reads a file of variables or, in a clone that lacks it, its example.
func (r *reading) readEnv(file string) (map[string]string, error) {
	for _, suffix := range []string{"", ".example", ".sample", ".template", ".dist"} {
		if info, err := os.Stat(file + suffix); err != nil || info.IsDir() { // a virtualenv may be called .env
			continue
		}
		data, err := readText(file + suffix)
		if err != nil {
			return nil, r.broken(file+suffix, 0, err.Error())
		}
		values, err := dotenv.ParseWithLookup(bytes.NewReader(data), func(name string) (string, bool) {
			value, found := r.dotenv[name]
			return value, found
		})
		switch {
		case err == nil:
			return values, nil
		case suffix == "":
			return nil, r.broken(file, lineIn(err.Error()), badEnv)
		}
	}
	return nil, fs.ErrNotExist
}

// badEnv stands for the parser's own message, which quotes the file.
const badEnv = "a line is not NAME=value, leaves a quote open, or needs a variable that is not set"

func readText(file string) ([]byte, error) {
	switch info, err := os.Stat(file); {
	case err != nil:
		return nil, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	case info.Size() > maxFileSize:
		return nil, errors.New("it is larger than 1 MB")
	}
	data, err := os.ReadFile(file)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), err
}

func (r *reading) load(ctx context.Context, files []string) (err error) {
	details := types.ConfigDetails{WorkingDir: filepath.Dir(files[0])}
	for _, file := range files {
		content, err := readText(file)
		if err != nil {
			return r.broken(file, 0, err.Error())
		}
		details.ConfigFiles = append(details.ConfigFiles, types.ConfigFile{Filename: file, Content: append(content, '\n')})
		r.Files, r.text = append(r.Files, r.relative(file)), r.text+string(content)+"\n"
	}
	defer func() {
		if recover() != nil { // the library takes some shapes for granted before it validates them
			err = r.broken(files[0], 0, "a key has a value of the wrong type")
		}
	}()
	r.project, err = loader.LoadWithContext(ctx, details, func(o *loader.Options) {
		o.SetProjectName(cmp.Or(loader.NormalizeProjectName(filepath.Base(details.WorkingDir)), "project"), true)
		o.SkipResolveEnvironment, o.SkipResolveLabels = true, true
		o.Profiles = strings.Fields(strings.ReplaceAll(r.setting("COMPOSE_PROFILES"), ",", " "))
		r.interpolate(o.Interpolate)
	})
	if err != nil {
		return r.explain(files[0], err)
	}
	return nil
}
