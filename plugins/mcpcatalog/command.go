package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/shell"

	"github.com/greenroom-dev/greenroom/plugins/mcpcatalog/internal/child"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/system"
)

// inherited lists the variables that a command gets from the user's environment.
func inherited() []string {
	return []string{"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "LANG", "LC_ALL", "TZ"}
}

// command works out what to run.
func (s *server) command() (*child.Command, error) {
	env, err := s.environment()
	if err != nil {
		return nil, err
	}
	c := &child.Command{Dir: s.Dir, Env: []string{}}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		c.Env = append(c.Env, name+"="+env[name])
	}
	if !filepath.IsAbs(c.Dir) {
		c.Dir = filepath.Join(s.ProjectDir, c.Dir)
	}
	if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
		return nil, sdk.Invalidf("config.dir", "%s is not a folder", c.Dir).WithNext("Give config.dir as a path from the manifest's folder.")
	}
	if c.Args, err = s.words(env); err != nil {
		return nil, err
	}
	if c.Path, err = interp.LookPathDir(c.Dir, expand.ListEnviron(c.Env...), c.Args[0]); err != nil {
		return nil, sdk.Invalidf("config.command", "%q is not a program that can be run", c.Args[0]).
			WithNext("Install it, or give its path and make it executable. Variables go in config.env.")
	}
	return c, nil
}

func (s *server) environment() (map[string]string, error) {
	env := map[string]string{}
	for _, name := range slices.Concat(inherited(), system.Essentials()) {
		if value, ok := os.LookupEnv(name); ok {
			env[name] = value
		}
	}
	for name, value := range s.Env {
		if name == "" || strings.Contains(name, "=") {
			return nil, sdk.Invalidf("config.env", "a name in config.env is empty or has an = in it").WithNext("Write each as NAME: value.")
		}
		env[name] = word(gjson.ParseBytes(value))
	}
	return env, nil
}

func (s *server) words(env map[string]string) (words []string, err error) {
	if command := gjson.ParseBytes(s.Command); command.Type == gjson.String {
		words, err = shell.Fields(command.Str, func(name string) string { return env[name] })
	} else {
		for _, value := range command.Array() {
			words = append(words, word(value))
		}
	}
	switch {
	case err != nil:
		return nil, sdk.Invalidf("config.command", "the command is not plain words: %v", err).
			WithNext(`Close its quotes, or for pipes and the like write [sh, -c, "..."].`)
	case len(words) == 0:
		return nil, sdk.Invalidf("config.command", "the command is empty").WithNext("Name the server's program, as in [npx, my-server].")
	}
	return words, nil
}

// word returns a string's value, and a number or a boolean as it was written.
func word(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}
