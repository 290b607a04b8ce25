package setup

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// procfile returns a Procfile's processes, web first, and its release command.
func (d *draft) procfile() (services []Service, release string) {
	entries, _ := os.ReadDir(d.host.Dir)
	found := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.TrimSuffix(strings.ToLower(e.Name()), ".txt") == "procfile" })
	if found < 0 {
		return nil, ""
	}
	file, process := entries[found].Name(), regexp.MustCompile(`^([\w-]+)\s*:\s*(\S.*)$`)
	for i, line := range strings.Split(d.read(file), "\n") {
		if line = strings.TrimSpace(strings.NewReplacer("\u00a0", " ", "\t", " ").Replace(line)); line == "" || line[0] == '#' {
			continue
		}
		match := process.FindStringSubmatch(line)
		if match == nil || !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
			if d.note("left out %s:%d: it is not `NAME: COMMAND`, in UTF-8", file, i+1); len(d.Notes) > maxServices {
				return services, release
			}
			continue
		}
		name, command := strings.TrimLeft(strings.ToLower(match[1]), "_-"), match[2]
		switch {
		case name == "release":
			release = command
		case name == "console" || name == "rake":
			d.note("left out %s:%d: %s is not a process that keeps running", file, i+1, name)
		case !usable(name, services):
			d.note("left out %s:%d: the name %.70s is taken, or too long", file, i+1, name)
		case name == "web":
			port := portIn(`(?:--port[= ]|-p |PORT=|(?:-b|--bind|--listen|runserver)[= ]\S*?:)(\d{2,5})\b`, command)
			services = slices.Insert(services, 0, Service{Name: name, Kind: runtime.Web, Command: command, Port: port, From: file})
		case len(services) <= maxServices:
			services = append(services, Service{Name: name, Kind: runtime.Worker, Command: command, From: file})
		}
	}
	return services, release
}
