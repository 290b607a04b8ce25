package setup

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
	"github.com/greenroom-dev/greenroom/proto/sdk/stack"
)

var notText = regexp.MustCompile(`(?i)^(null|true|false)$`)

// verbatim writes a text as a YAML string, with its braces as they are.
func verbatim(s string) string {
	if plainYAML.MatchString(s) && !notText.MatchString(s) {
		return s
	}
	return quoted(s)
}

func quoted(s string) string {
	// JSON leaves these as they are, and YAML refuses them or takes them for a line's end.
	return regexp.MustCompile(`[\x7f-\x9f\x{2028}\x{2029}\x{feff}\x{fffe}\x{ffff}]`).ReplaceAllStringFunc(string(text.Quote(s)), func(c string) string {
		return fmt.Sprintf(`\u%04x`, []rune(c)[0])
	})
}

// A block is YAML in the making, at one depth.
type block struct {
	*bytes.Buffer

	indent string
}

func (b block) line(format string, args ...any) { fmt.Fprintf(b, b.indent+format+"\n", args...) }

func (b block) under(key string) block {
	b.line("%s:", key)
	return block{b.Buffer, b.indent + "  "}
}

// text, command and list write nothing for an empty value.
func (b block) text(key, value string) {
	if value != "" {
		b.line("%s: %s", key, verbatim(value))
	}
}

func (b block) command(key, value string) {
	if value != "" {
		b.line("%s: %s", key, shellLine(value))
	}
}

func (b block) list(key string, values []string) {
	var items []string
	for _, value := range values {
		items = append(items, verbatim(value))
	}
	if len(items) > 0 {
		b.line("%s: [%s]", key, strings.Join(items, ", "))
	}
}

// entries writes a map, some of whose lines may be comments. With only those, its key is one too.
func (b block) entries(key string, lines []string) {
	if len(lines) == 0 {
		return
	}
	if !slices.ContainsFunc(lines, func(line string) bool { return line[0] != '#' }) {
		key = "# " + key
	}
	inner := b.under(key)
	for _, line := range lines {
		inner.line("%s", line)
	}
}

func renderServices(services []Service) []byte {
	if len(services) == 0 {
		return nil
	}
	all := block{Buffer: bytes.NewBufferString("\n")}.under("services")
	for _, s := range services {
		b := all.under(verbatim(s.Name))
		if s.Kind != runtime.Web {
			b.text("kind", string(s.Kind))
		}
		b.command("build", s.Build)
		b.command("command", s.Command)
		b.text("image", s.Image)
		b.text("dockerfile", s.Dockerfile)
		if s.Port > 0 {
			b.line("port: %d", s.Port)
		}
		if s.composed != nil {
			b.container(s.composed)
			b.list("depends_on", slices.DeleteFunc(s.composed.DependsOn, func(name string) bool {
				return !slices.ContainsFunc(services, func(other Service) bool { return other.Name == name })
			}))
			b.entries("env", variables(s.composed.Env))
		}
	}
	if private := privateFiles(services); len(private) > 0 {
		all.WriteString("\n# To give a service one of these, take it from here too.\n")
		block{Buffer: all.Buffer}.under("runtime").list("hide", private)
	}
	return all.Bytes()
}

// privateFiles would otherwise reach a build with the rest of the checkout.
func privateFiles(services []Service) (paths []string) {
	for _, s := range services {
		for _, f := range cmp.Or(s.composed, &stack.Service{}).Files {
			if f.Private && !slices.Contains(paths, f.Source) {
				paths = append(paths, f.Source)
			}
		}
	}
	return paths
}

func (b block) container(s *stack.Service) {
	if s.Dir != "." {
		b.text("dir", s.Dir)
	}
	b.text("target", s.Target)
	b.entries("build_args", variables(s.BuildArgs))
	b.list("entrypoint", s.Entrypoint)
	b.list("args", s.Args)
	b.text("user", s.User)
	b.text("workdir", s.Workdir)
	var files []string
	for _, f := range s.Files {
		line := verbatim(f.Target) + ": " + verbatim(f.Source)
		if f.Private {
			line = "# " + line
		}
		files = append(files, line)
	}
	b.entries("files", files)
	if s.HealthCommand == "" && s.HealthTimeout == 0 {
		b.text("health", s.HealthPath)
		return
	}
	health := b.under("health")
	health.text("path", s.HealthPath)
	health.command("command", s.HealthCommand)
	if s.HealthTimeout > 0 {
		health.line("timeout: %.0fs", s.HealthTimeout.Seconds())
	}
}

func variables(all []stack.Variable) (lines []string) {
	for _, v := range all {
		name, own := verbatim(v.Name), "{secret: "+verbatim(v.Source)+"}"
		switch {
		case v.Unset:
			lines = append(lines, "# "+name+": "+own)
		case v.Source != "":
			lines = append(lines, name+": "+verbatim(v.Value)+" # or your own: "+own)
		default:
			lines = append(lines, name+": "+verbatim(v.Value))
		}
	}
	return lines
}

func renderDatabase(db *Database, migrations *Migrations) []byte {
	if db == nil && migrations == nil {
		return nil
	}
	db = cmp.Or(db, &Database{})
	b := block{Buffer: bytes.NewBufferString("\n")}.under("database")
	source := `source: {secret: "env:PRODUCTION_DATABASE_URL"} # or dump: FILE, or seed: FILE`
	if migrations != nil || db.Seed != "" {
		source = "# " + source
	}
	b.line("%s", source)
	if db.Version > 0 {
		b.line("version: %d", db.Version)
	}
	b.text("image", db.Image)
	if db.SeedService == "" {
		b.text("seed", db.Seed)
	} else {
		seed := b.under("seed")
		seed.command("command", db.Seed)
		seed.text("service", db.SeedService)
	}
	if migrations != nil {
		m := b.under("migrations")
		m.command("command", migrations.Command)
		m.text("service", migrations.Service)
		m.text("dir", migrations.Dir)
		m.text("runner", migrations.Runner)
	}
	return b.Bytes()
}

func renderCaptures(hosts []string) []byte {
	if len(hosts) == 0 {
		return nil
	}
	rules := block{Buffer: bytes.NewBufferString("\n")}.under("egress").under("rules")
	for _, host := range hosts {
		rules.line("- {host: %s, mode: capture}", verbatim(host))
	}
	return rules.Bytes()
}
