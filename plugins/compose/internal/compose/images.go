package compose

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

//go:embed images.txt
var images string

// A role is what a well-known image is to a rehearsal.
type role string

const (
	postgres role = "postgres"
	extended role = "extended" // Postgres, with an extension
	pooler   role = "pooler"
	mail     role = "mail"
	tool     role = "tool" // for a developer's eyes, or for the machine
	runner   role = "runner"
	store    role = "store" // a database that is not Postgres
	server   role = "server"
)

type known struct {
	role   role
	port   int
	runner string
}

func splitImage(image string) (repository, tag string) {
	repository, _, _ = strings.Cut(image, "@")
	if i := strings.LastIndexAny(repository, ":/"); i >= 0 && repository[i] == ':' {
		return repository[:i], repository[i+1:]
	}
	return repository, ""
}

func lookUp(image string) (k known) {
	repository, _ := splitImage(strings.ToLower(image))
	for line := range strings.Lines(images) {
		fields := append(strings.Fields(line), "")
		if len(fields) > 2 && fields[0] != "#" && regexp.MustCompile(`(^|/)(`+fields[0]+`)$`).MatchString(repository) {
			port, _ := strconv.Atoi(fields[2])
			return known{role(fields[1]), port, fields[2]}
		}
	}
	return k
}

// A stage is what a Dockerfile says of the image that it makes.
type stage struct {
	from            string
	exposed         []int
	entrypoint, cmd []string
}

// stageOf returns the stage of that name, or the last.
func stageOf(dockerfile, target string) stage {
	current := &stage{}
	named := map[string]*stage{}
	for line := range strings.Lines(regexp.MustCompile(`\\[ \t]*\r?\n`).ReplaceAllString(dockerfile, " ")) {
		words := strings.Fields(regexp.MustCompile(`--platform=\S+`).ReplaceAllString(line, ""))
		if len(words) < 2 {
			continue
		}
		rest := strings.TrimSpace(strings.TrimSpace(line)[len(words[0]):])
		switch strings.ToUpper(words[0]) {
		case "FROM":
			current = &stage{from: words[1]}
			if earlier := named[strings.ToLower(words[1])]; earlier != nil {
				*current = *earlier
			}
			if len(words) == 4 {
				named[strings.ToLower(words[3])] = current
			}
		case "EXPOSE":
			current.exposed = append(tcpPorts(words[1:]), current.exposed...)
		case "ENTRYPOINT":
			current.entrypoint = nil // one in the shell form takes no arguments
			_ = json.Unmarshal([]byte(rest), &current.entrypoint)
		case "CMD":
			if current.cmd = nil; json.Unmarshal([]byte(rest), &current.cmd) != nil {
				current.cmd = []string{"sh", "-c", rest}
			}
		}
	}
	if wanted := named[strings.ToLower(target)]; wanted != nil {
		return *wanted
	}
	return *current
}

func tcpPorts(written []string) (ports []int) {
	for _, word := range written {
		if port, err := strconv.ParseUint(strings.TrimSuffix(word, "/tcp"), 10, 16); err == nil && port > 0 {
			ports = append(ports, int(port))
		}
	}
	return ports
}
