package diagnose

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// checkPrograms looks on this machine, so it speaks only for the native runtime.
func (v *visit) checkPrograms() {
	before := len(v.report.Checks)
	for name, service := range v.Services.All() {
		v.checkLine("build of "+name, service.Build, &service)
		v.checkLine("command of "+name, service.Command, &service)
		v.checkLine("health of "+name, service.Health.Command, &service)
	}
	if d := v.Database; d != nil {
		migrations := cmp.Or(d.Migrations, &project.Migrations{})
		service, _ := v.Services.Get(cmp.Or(migrations.Service, v.FirstWeb()))
		v.checkLine("migrations command", migrations.Command, &service)
		service, _ = v.Services.Get(cmp.Or(d.Seed.Service, v.FirstWeb()))
		v.checkLine("seed command", d.Seed.Command, &service)
	}
	if len(v.report.Checks) == before {
		v.add("programs", OK, "", "each that the commands name is here, or is left to a build")
	}
}

func (v *visit) checkLine(name, line string, service *project.Service) {
	if line == "" {
		return
	}
	dir := v.Path(cmp.Or(service.Dir, "."))
	builds := slices.ContainsFunc(v.Services.Names(), func(name string) bool { s, _ := v.Services.Get(name); return s.Build != "" })
	if _, err := os.Stat(dir); err != nil && !builds {
		v.add(name, Fail, "Mend the service's dir. It is a path from the manifest's folder.", "there is no folder %s", service.Dir)
		return
	}
	programs, err := programsOf(line)
	if err != nil {
		v.add(name, Warn, "Mend its quotes and brackets.", "it cannot be read as a line for sh")
	}
	_, ownPath := service.Env.Get("PATH")
	for _, program := range programs {
		shown, isPath := text.Line(program, 80), strings.Contains(program, "/")
		if isPath && !filepath.IsAbs(program) {
			if builds {
				continue
			}
			program = filepath.Join(dir, program)
		}
		switch _, err := exec.LookPath(program); {
		case err == nil || !isPath && ownPath:
			continue
		case isPath:
			v.add(name, Fail, "Mend the path, make it executable, or give the service a build that writes it.", "%s is missing, or cannot be run", shown)
		default:
			v.add(name, Fail, "Install it or, if a build does, name it by its path, such as node_modules/.bin/NAME.", "%s is not on PATH", shown)
		}
		return
	}
}

// programsOf returns those that a line is sure to run, until it does something that changes where programs are found.
func programsOf(line string) (programs []string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, err
	}
	builtins := strings.Fields(": [ alias break command continue echo exit false getopts hash kill printf pwd read return set shift test trap true type ulimit umask unset wait")
	lost := false
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.IfClause, *syntax.CaseClause, *syntax.FuncDecl:
			lost = true
		case *syntax.BinaryCmd:
			lost = lost || node.Op == syntax.OrStmt
		case *syntax.Assign:
			lost = lost || node.Name != nil && node.Name.Value == "PATH"
		case *syntax.CallExpr:
			program := programOf(node)
			lost = lost || slices.Contains([]string{".", "source", "cd", "eval", "PATH"}, program)
			if !lost && program != "" && !slices.Contains(builtins, program) {
				programs = append(programs, program)
			}
		}
		return !lost
	})
	return programs, nil
}

// programOf returns "" for a name that only the shell can work out, and PATH for a call that sets it.
func programOf(call *syntax.CallExpr) string {
	if slices.ContainsFunc(call.Assigns, func(a *syntax.Assign) bool { return a.Name.Value == "PATH" }) {
		return "PATH"
	}
	for _, arg := range call.Args {
		word := arg.Lit()
		switch {
		case strings.HasPrefix(word, "-") || strings.HasPrefix(word, "PATH=") || strings.ContainsAny(word, `~*?\`):
			return ""
		case word != "exec" && word != "env" && !strings.Contains(word, "="):
			return word
		}
	}
	return ""
}
