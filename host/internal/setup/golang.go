package setup

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func (d *draft) golang() (s language) {
	const file = "go.mod"
	if s.dependencies = d.read(file); s.dependencies == "" {
		return s
	}
	root, _, _ := module.SplitPathVersion(modfile.ModulePath([]byte(s.dependencies)))
	mains := d.mainPackages()
	listens := regexp.MustCompile(`ListenAndServe|\.Listen\(|http\.Server\b|"PORT"|\.(Run|Start)\("[\w.]*:\d`)
	serves, works := regexp.MustCompile(`serve|api|web|http`), regexp.MustCompile(`worker|consumer|jobs`)
	var builds, names, others []string
	for _, dir := range slices.Sorted(maps.Keys(mains)) {
		binary, target := path.Base(path.Join(root, dir)), strings.TrimSuffix("./"+dir, "/.")
		service := Service{Name: strings.Join(word.FindAllString(strings.ToLower(binary), -1), "-"), Kind: runtime.Web, Command: text.ShellWord("bin/" + binary), From: file}
		service.Build = "go build -o " + service.Command + " " + text.ShellWord(target)
		builds, names = append(builds, text.ShellWord(target)), append(names, binary)
		switch {
		case !usable(service.Name, s.services):
			others = append(others, target)
			continue
		case works.MatchString(service.Name):
			service.Kind = runtime.Worker
		case listens.MatchString(mains[dir]) || serves.MatchString(service.Name) || len(mains) == 1:
			service.Port = portIn(`"(?:localhost|127\.0\.0\.1|0\.0\.0\.0)?:(\d{4,5})"`, mains[dir])
		default:
			others = append(others, target)
			continue
		}
		s.services = append(s.services, service)
	}
	if len(others) > 0 {
		d.note("these do not look like servers or workers, so go.mod gave them no service: %s", text.List(others))
	}
	if len(builds) > 0 {
		s.build = "go build -o bin/ " + strings.Join(builds, " ")
	}
	// A Procfile's host has the binaries on its PATH.
	s.adapt = func(command string) string {
		if program, _, _ := strings.Cut(command, " "); slices.Contains(names, program) {
			return "bin/" + command
		}
		return command
	}
	return s
}

// mainPackages returns, by folder, the source of this module's commands.
func (d *draft) mainPackages() map[string]string {
	mains, seen := map[string]string{}, 0
	clause, ignored := regexp.MustCompile(`(?m)^package\s+(\w+)`), regexp.MustCompile(`(?m)^//go:build\s+(ignore|tools)\b`)
	skipped := append([]string{"examples", "example", "tools", "scripts", "hack"}, skippedFolders...)
	_ = filepath.WalkDir(d.host.Dir, func(file string, entry fs.DirEntry, err error) error { // a folder that cannot be read has no command to offer
		within := relative(d.host.Dir, file)
		switch seen++; {
		case seen > maxFiles:
			return filepath.SkipAll
		case err != nil || file == d.host.Dir:
		case entry.IsDir():
			if strings.ContainsAny(entry.Name()[:1], "._") || slices.Contains(skipped, entry.Name()) || d.first(within+"/go.mod") != "" {
				return filepath.SkipDir
			}
		case strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go"):
			source, _ := text.ReadFile(file, maxSmallFile)
			if name := clause.FindSubmatch(source); name != nil && string(name[1]) == "main" && !ignored.Match(source) {
				mains[path.Dir(within)] += string(source)
			}
		}
		return nil
	})
	return mains
}
