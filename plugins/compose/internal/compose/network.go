package compose

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const databasePort = 5432

var (
	workerName = regexp.MustCompile(`(?i)worker|sidekiq|celery|beat|queue|consumer|cron|scheduler|jobs`)
	debugPorts = []int{9229, 5005, 5678, 2345, 35729, 24678}
	portFlag   = regexp.MustCompile(`(?:--port[= ]|(?:0\.0\.0\.0|\[::\]):)(\d+)\b`)
	// hostIn finds a name where only a host can stand: in a URL, before a port, or after a client's flag.
	hostIn   = regexp.MustCompile(`(://|@|-h\s+|--host[= ]|\bnc(?: +-\w+)* +)?([\w.-]+)(:\d+\b)?`)
	hostName = regexp.MustCompile(`(?i)(HOSTS?|HOSTNAME|SERVERS?|ADDR|ADDRESS|ENDPOINT|SERVICE)$`)
	address  = regexp.MustCompile(`^(?:(?:https?|wss?|rediss?|amqp|nats|smtp|grpc|tcp|mongodb|memcached?)://)?([\w.-]+)(?::(\d+))?(?:/\d{0,2})?$`)
)

// isAddress reports whether a value only says where a service of the stack is, and so holds nothing of the developer's.
func (r *reading) isAddress(name, value string) bool {
	if m := address.FindStringSubmatch(value); m != nil && r.hosts[m[1]] != nil {
		return !isSecret(name) && (m[1] != value || hostName.MatchString(name))
	}
	return strings.HasSuffix(strings.ToUpper(name), "PORT") && len(tcpPorts([]string{value})) > 0
}

// listens returns the ports that a service is known to have, the likeliest first.
func (r *reading) listens(s *service) (ports []int) {
	for _, p := range s.Ports {
		if p.Protocol != "udp" && p.Target > 0 && p.Target < 1<<16 {
			ports = append(ports, int(p.Target))
		}
	}
	ports = append(ports, tcpPorts(s.Expose)...)
	if len(ports) == 0 {
		ports = slices.Concat(r.calledAt(s), r.portsInCommand(s))
	}
	// Workers often share the web service's image and variables.
	given := tcpPorts([]string{s.value("PORT")})
	if len(ports) == 0 && (workerName.MatchString(s.Name) && s.port == 0 || s.Command != nil && s.Build != nil) {
		return nil
	}
	usual := slices.DeleteFunc([]int{s.port}, func(port int) bool { return port == 0 || len(ports) > 0 && !slices.Contains(ports, port) })
	if len(ports) == 0 {
		ports = slices.Concat(given, s.stage.exposed, usual)
	}
	given = slices.DeleteFunc(given, func(port int) bool { return !slices.Contains(ports, port) })
	plain := slices.DeleteFunc(slices.Clone(ports), func(port int) bool { return slices.Contains(debugPorts, port) || port == 443 })
	if len(plain) == 0 && workerName.MatchString(s.Name) {
		return nil
	}
	return slices.Concat(given, usual, plain, ports)
}

// calledAt returns the first port that a variable of the stack has after the service's name.
func (r *reading) calledAt(s *service) []int {
	for _, other := range r.services {
		for _, v := range other.env {
			for _, m := range hostIn.FindAllStringSubmatch(v.actual, -1) {
				if r.hosts[m[2]] == s && m[3] != "" {
					return tcpPorts([]string{m[3][1:]})
				}
			}
		}
	}
	return nil
}

func (r *reading) portsInCommand(s *service) []int {
	return tcpPorts(portFlag.FindStringSubmatch(r.actual(strings.Join(s.Command, " "))))
}

// moved puts a service's new port for its old one, in one of its own commands.
func (s *service) moved(command string) string {
	if s.movedFrom == 0 {
		return command
	}
	old := regexp.MustCompile(`(^|port[= ]|-p |(?:localhost|\.[01]|\]):)` + strconv.Itoa(s.movedFrom) + `\b`)
	return old.ReplaceAllString(command, "${1}"+strconv.Itoa(s.out.Port))
}

// assignPorts gives each service its kind, and a port that no other has: they share one network.
func (r *reading) assignPorts() {
	owners, wanted := map[int]string{}, map[int]bool{}
	if r.database != nil {
		owners[databasePort] = "the database"
	}
	for _, s := range r.kept() {
		for _, port := range r.listens(s) {
			wanted[port] = true
		}
	}
	for _, s := range r.kept() {
		ports := r.listens(s)
		if s.out.Kind = runtime.Worker; len(ports) == 0 {
			continue
		}
		if s.out.Kind, s.out.Port = runtime.Web, ports[0]; s.role == server || s.role == store {
			s.out.Kind = runtime.TCP
		}
		if i := slices.IndexFunc(s.Ports, func(p types.ServicePortConfig) bool { return int(p.Target) == s.out.Port }); i >= 0 {
			s.out.Published, _ = strconv.Atoi(s.Ports[i].Published)
		}
		if owner := owners[s.out.Port]; owner != "" {
			// Only one that is told its port can be told another.
			if s.value("PORT") != strconv.Itoa(s.out.Port) && !slices.Contains(r.portsInCommand(s), s.out.Port) {
				r.drop(s, "its port, %d, is also that of %s, and services share one network; give it another", s.out.Port, owner)
				continue
			}
			for s.movedFrom = s.out.Port; wanted[s.out.Port] || owners[s.out.Port] != ""; {
				s.out.Port = max((s.out.Port+1)%(1<<16), 1024)
			}
			r.leaveOut(s, "ports", "%d is also that of %s, so it listens on %d", s.movedFrom, owner, s.out.Port)
		}
		owners[s.out.Port] = s.Name
		if others := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ports))), func(port int) bool { return port == ports[0] }); len(others) > 0 && s.out.Kind == runtime.Web {
			r.leaveOut(s, "ports", "only %d is reached from outside", s.out.Port)
		}
	}
}

// rehost points the addresses in a text at where the services now are. isHost says that all of it may be one.
func (r *reading) rehost(text string, isHost bool) string {
	return hostIn.ReplaceAllStringFunc(text, func(found string) string {
		m := hostIn.FindStringSubmatch(found)
		s, port := r.hosts[m[2]], m[3]
		switch {
		case s == nil || m[1]+port == "" && (!isHost || found != text):
			return found
		case s == r.database && port != "":
			return m[1] + "127.0.0.1:" + strconv.Itoa(databasePort)
		case s == r.database:
			return m[1] + "127.0.0.1"
		case s.movedFrom > 0 && cmp.Or(port, ":80") == ":"+strconv.Itoa(s.movedFrom) && m[1]+port != "":
			port = ":" + strconv.Itoa(s.out.Port)
		}
		return m[1] + s.out.Name + port
	})
}
