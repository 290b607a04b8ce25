package change

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/greenroom-dev/greenroom/host/internal/api/collection"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
)

//go:embed kinds.yaml
var kindsYAML []byte

// A kind is one row of kinds.yaml.
type kind struct {
	Name      string   `yaml:"kind"`
	Names     []string `yaml:"names"`
	Selects   []string `yaml:"selects"`
	Unchecked string   `yaml:"unchecked"`
	// RunsSealed says that Unchecked holds only for a project with no services.
	RunsSealed bool `yaml:"runs_sealed"`
}

// The kinds that the code asks about.
const (
	manifestFile   = "manifest"
	migrationFile  = "migration"
	migratingCode  = "migrating_code"
	strayMigration = "stray_migration"
	unrecognised   = "unrecognised"
)

var kinds = sync.OnceValue(func() (all []*kind) {
	if err := yaml.Unmarshal(kindsYAML, &all); err != nil {
		panic(fmt.Sprintf("kinds.yaml is broken: %v", err))
	}
	return all
})

// A file is one that differs. It has several kinds where it was renamed, or the manifest names it twice.
type file struct {
	git.Difference

	kinds []*kind
}

func (f file) is(name string) bool {
	return slices.ContainsFunc(f.kinds, func(k *kind) bool { return k.Name == name })
}

func (c *Change) has(name string) bool {
	return slices.ContainsFunc(c.files, func(f file) bool { return f.is(name) })
}

func (c *Change) classify() {
	named, specs := c.namedPlaces(), c.specFiles()
	for i, f := range c.files {
		for _, name := range strings.FieldsFunc(f.Path+"\x00"+f.From, func(r rune) bool { return r == 0 }) {
			found := slices.DeleteFunc(slices.Clone(kinds()), func(k *kind) bool {
				// A changed path holds a named one where it is a submodule or a link.
				return (k.Name != "spec" || !specs[name]) && !slices.ContainsFunc(named[k.Name], func(place string) bool { return holds(place, name) || holds(name, place) })
			})
			if len(found) == 0 {
				found = []*kind{c.kindByName(name)}
			}
			if c.mayMigrate(name, found[0]) {
				found = append(found, kinds()[slices.IndexFunc(kinds(), func(k *kind) bool { return k.Name == migratingCode })])
			}
			c.files[i].kinds = append(c.files[i].kinds, found...)
		}
	}
}

// mayMigrate reports whether a file could change what migrations.command does: one that it names or, with no dir, any code.
func (c *Change) mayMigrate(name string, k *kind) bool {
	declared := orZero(orZero(c.Project.Database).Migrations)
	service, _ := c.Project.Services.Get(cmp.Or(declared.Service, c.Project.FirstWeb()))
	named := func(word string) bool { return slices.Contains(c.places(path.Join(service.Dir, word)), name) }
	isCode := slices.Contains([]string{"source", "dependencies", "build", "outside", strayMigration, unrecognised}, k.Name)
	return declared.Command != "" && (declared.Dir == "" && isCode || slices.ContainsFunc(secret.Words(declared.Command), named))
}

// namedPlaces returns the files and folders that the manifest gives a kind, in any of its editions.
func (c *Change) namedPlaces() map[string][]string {
	named := map[string][]string{}
	add := func(kind, written string) { named[kind] = append(named[kind], c.places(written)...) }
	add("plugin_lock", plugin.LockFile)
	add("saved_request", collection.CollectionsDir)
	add("saved_request", collection.OverlaysFile)
	add("saved_request", collection.Home+"/chains")
	for _, p := range []*project.Project{c.Project, c.own.Project, c.fork.Project} {
		d := orZero(p.Database)
		add(manifestFile, p.File)
		for _, rule := range p.Egress.Rules {
			add("mock", orZero(rule.Mock).OpenAPI)
		}
		for _, workflow := range p.Workflows.All() {
			for _, step := range workflow.Steps {
				add("upload", orZero(step.Upload).File)
			}
		}
		add("traffic", orZero(p.Load).Traffic)
		add("seed", d.Seed.File)
		add(migrationFile, orZero(d.Migrations).Dir)
	}
	for _, declared := range c.own.Secrets() {
		for _, ref := range declared.Refs {
			for _, word := range secret.Words(ref.Name) {
				if ref.Scheme == secret.Command && c.touches(word) {
					add("secret_command", word)
				}
			}
		}
	}
	return named
}

func (c *Change) kindByName(name string) *kind {
	inside := holds(c.folder, name)
	parts := strings.Split(strings.ToLower(strings.TrimPrefix(name, c.folder+"/")), "/")
	fits := func(pattern string) bool {
		folder, pattern := path.Split(pattern)
		matched, _ := path.Match(pattern, parts[len(parts)-1]) // a test holds the patterns to the syntax
		return matched && (folder == "" || slices.Contains(parts[:len(parts)-1], path.Clean(folder)))
	}
	return kinds()[slices.IndexFunc(kinds(), func(k *kind) bool {
		return !inside && k.Name == "outside" || inside && slices.ContainsFunc(k.Names, fits)
	})]
}
