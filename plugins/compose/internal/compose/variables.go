package compose

import (
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/greenroom-dev/greenroom/proto/sdk/stack"
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
	oneVariable  = regexp.MustCompile(`^\$(?:(\w+)|\{(\w+)(?::?[-?][^{}]*)?\})$`)
	date         = regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T]00:00:00`)
	scalar       = regexp.MustCompile(`^(true|false|-?[\d.]{1,12}(e[+-]\d+)?)$`)
)

// A variable is one that Compose would give a service.
type variable struct {
	name string
	// written is its text in the Compose file. One from an env_file has a file instead.
	written, file string
	// actual may be a secret.
	actual string
}

func (s *service) variable(name string) (v variable) {
	if i := slices.IndexFunc(s.env, func(v variable) bool { return v.name == name }); i >= 0 {
		return s.env[i]
	}
	return v
}

func (s *service) value(name string) string { return s.variable(name).actual }

func (r *reading) readVariables(s *service) error {
	all := map[string]variable{}
	for _, file := range s.EnvFiles {
		if !r.holds(file.Path) {
			r.Refused = append(r.Refused, stack.Omission{Service: s.Name, Key: "env_file", Reason: r.relative(file.Path) + " is outside the checkout"})
			continue
		}
		values, err := r.readEnv(file.Path)
		if errors.Is(err, fs.ErrNotExist) || err != nil && file.Format != "" {
			r.leaveOut(s, "env_file", "%s is missing or cannot be read, so its variables are unknown", r.relative(file.Path))
		} else if err != nil {
			return err
		}
		for name, value := range values {
			all[name] = variable{name: name, file: file.Path, actual: value}
		}
	}
	for _, v := range r.declared(s.Environment) {
		all[v.name] = v
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !variableName.MatchString(name) {
			r.leaveOut(s, "environment", "a name is not one that a variable can have")
			continue
		}
		if s.env = append(s.env, all[name]); isSecret(name) && all[name].file == "" && !strings.Contains(all[name].written, "$") {
			r.learn(all[name].written)
		}
	}
	return nil
}

func (r *reading) declared(mapping types.MappingWithEquals) (all []variable) {
	for _, key := range slices.Sorted(maps.Keys(mapping)) {
		name := strings.TrimSuffix(key, asWritten)
		v := variable{name: name, written: "${" + name + "}"}
		if value := mapping[key]; value != nil && (strings.HasSuffix(*value, asWritten) || scalar.MatchString(*value)) {
			v.written = strings.TrimSuffix(*value, asWritten)
		} else if value != nil && date.MatchString(*value) { // YAML took it for a time
			v.written = (*value)[:len(time.DateOnly)]
		}
		v.actual = r.actual(v.written)
		all = append(all, v)
	}
	return all
}

func (r *reading) variables(s *service) (all []stack.Variable) {
	pointed := r.pointAtDatabase(s)
	for _, v := range s.env {
		if own, found := pointed[v.name]; found {
			all = append(all, own)
		} else if v.name != "PORT" { // a service is given its port
			own = r.carryVariable(v)
			own.Value = strings.ReplaceAll(own.Value, "{{", `\{{`)
			all = append(all, own)
		}
	}
	return all
}

// carryVariable never passes on a value of the developer's own: the application is code that nobody has reviewed.
func (r *reading) carryVariable(v variable) stack.Variable {
	out := stack.Variable{Name: v.name}
	var missing []string
	withheld := v.file != "" && !r.isAddress(v.name, v.actual)
	switch {
	case v.file == "":
		out.Value, missing, withheld = r.fill(v.written)
	case !withheld:
		out.Value = v.actual
	case v.actual == "":
		return out
	}
	if len(missing) > 0 || v.file != "" && withheld {
		out.Value = standIn(v.name)
		out.Unset, withheld = out.Value == "", true
	}
	if isSecret(v.name) && !withheld && !strings.Contains(out.Value, "://") {
		out.Value = r.conceal(out.Value)
	}
	if out.Value = r.rehost(r.scrub(out.Value), hostName.MatchString(v.name)); withheld {
		out.Source = r.sourceOf(v)
	}
	return out
}

func (r *reading) sourceOf(v variable) string {
	if v.file != "" {
		return "dotenv:" + r.relative(v.file) + "#" + v.name
	}
	m := oneVariable.FindStringSubmatch(v.written)
	if m == nil {
		return "env:" + v.name
	}
	if _, found := r.dotenv[m[1]+m[2]]; found {
		return "dotenv:" + r.relative(r.dotenvFile) + "#" + m[1] + m[2]
	}
	return "env:" + m[1] + m[2]
}

func (r *reading) buildArgs(s *service) (all []stack.Variable) {
	for _, v := range r.declared(s.Build.Args) {
		if arg := r.carryVariable(v); arg.Unset || !variableName.MatchString(arg.Name) {
			r.leaveOut(s, "build.args", "%s comes from your shell or .env, so the Dockerfile's default holds", v.name)
		} else {
			all = append(all, stack.Variable{Name: arg.Name, Value: arg.Value})
		}
	}
	return all
}
