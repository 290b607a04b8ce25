package compose

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/greenroom-dev/greenroom/proto/sdk/stack"
)

var (
	configuration = regexp.MustCompile(`(?i)^/etc/|(^|[/._-])(conf|configs?|configuration|settings|certs?|ssl|provisioning)($|[/._-])`)
	state         = regexp.MustCompile(`(?i)^/var/(lib|log|run)/|^/bitnami/|[/._-](data|logs?|tmp|cache|uploads|node_modules)/?$`)
	privateFile   = regexp.MustCompile(`(?i)(^|/)\.env[^/]*$|\.(env|pem|key|p12|pfx|jks)$|secret|credential|service[_-]?account|(^|/)(id_\w+|\.npmrc|\.netrc|\.ssh|\.aws|certs?|ssl|keys)$`)
)

// refuse names what would break the seal, of any service.
func (r *reading) refuse(s *service) {
	refuse := func(given bool, key, reason string) {
		if given {
			r.Refused = append(r.Refused, stack.Omission{Service: s.Name, Key: key, Reason: reason})
		}
	}
	refuse(s.Privileged, "privileged", "it would lift the seal")
	refuse(s.NetworkMode == "host", "network_mode", "the host's network would lead around the gateway")
	for _, space := range [][2]string{{"pid", s.Pid}, {"ipc", s.Ipc}, {"uts", s.Uts}, {"userns_mode", s.UserNSMode}, {"cgroup", s.Cgroup}} {
		refuse(space[1] == "host", space[0], "the host's namespace is outside the seal")
	}
	refuse(len(s.CapAdd) > 0, "cap_add", "no capability is added: "+strings.Join(s.CapAdd, ", "))
	refuse(len(s.SecurityOpt) > 0 && strings.Contains(strings.Join(s.SecurityOpt, " "), "unconfined"), "security_opt", "no service runs unconfined")
	reserves := s.Deploy != nil && s.Deploy.Resources.Reservations != nil && len(s.Deploy.Resources.Reservations.Devices) > 0
	refuse(len(s.Devices)+len(s.DeviceCgroupRules)+len(s.Gpus) > 0 || reserves, "devices", "the host's devices are outside the seal")
	refuse(s.UseAPISocket, "use_api_socket", "it would give control of the engine")
	refuse(s.Build != nil && (s.Build.Privileged || len(s.Build.Entitlements) > 0), "build.privileged", "it would lift the seal")
	refuse(s.Build != nil && s.Build.Network == "host", "build.network", "the host's network is outside the seal")
	drivesEngine := s.UseAPISocket
	for _, m := range r.mounts(s) {
		socket := m.isSocket()
		refuse(socket, m.key, r.relative(m.source)+" is a socket, and none is let into the seal")
		refuse(!socket && m.source != "" && !r.holds(m.source), m.key, r.relative(m.source)+" is outside the checkout")
		drivesEngine = drivesEngine || socket
	}
	if drivesEngine && s.Build == nil && !s.gone {
		r.drop(s, "it has no use without the engine's socket")
	}
}

// A mount puts something of the host's in a container. One with no source has no file behind it.
type mount struct {
	key, name, source, target string
}

func (m mount) isSocket() bool {
	return strings.HasSuffix(m.source, ".sock") || strings.Contains(m.source, "docker_engine")
}

func (r *reading) mounts(s *service) (all []mount) {
	for _, v := range s.Volumes {
		m := mount{key: "volumes", name: cmp.Or(v.Source, v.Target), target: v.Target}
		if options := r.project.Volumes[v.Source].DriverOpts; v.Type == types.VolumeTypeBind || v.Type == types.VolumeTypeNamedPipe {
			m.source = v.Source
		} else if strings.Contains(options["o"], "bind") {
			m.source = absolute(r.project.WorkingDir, options["device"])
		}
		all = append(all, m)
	}
	for _, c := range s.Configs {
		all = append(all, mount{"configs", c.Source, r.project.Configs[c.Source].File, path.Join("/", cmp.Or(c.Target, c.Source))})
	}
	for _, c := range s.Secrets {
		target := cmp.Or(c.Target, c.Source)
		if !path.IsAbs(target) {
			target = "/run/secrets/" + target
		}
		all = append(all, mount{"secrets", c.Source, r.project.Secrets[c.Source].File, target})
	}
	return all
}

func (r *reading) files(s *service) {
	for _, m := range r.mounts(s) {
		info, err := os.Stat(m.source)
		switch source := r.relative(m.source); {
		case m.source == "" && m.key == "volumes":
			r.leaveOut(s, m.key, "%s is a volume, and there are none: the folder exists only if the image has it, and no two services share it", m.name)
		case m.source == "":
			r.leaveOut(s, m.key, "%s is no file of the checkout", m.name)
		case m.isSocket() || !r.holds(m.source): // refused
		case err != nil || !info.IsDir() && !info.Mode().IsRegular():
			r.leaveOut(s, m.key, "the checkout has no file or folder %s", source)
		case !path.IsAbs(m.target):
			r.leaveOut(s, m.key, "%s has a target that is not absolute", source)
		case s.Build != nil && m.key == "volumes" && isSource(s, m, info.IsDir()):
			r.leaveOut(s, m.key, "%s is mounted for development, and the image is run as it was built", source)
		case info.IsDir() && state.MatchString(m.target):
			r.leaveOut(s, m.key, "%s holds data, and each environment starts with none", source)
		default:
			s.out.Files = slices.DeleteFunc(s.out.Files, func(f stack.File) bool { return f.Target == m.target })
			s.out.Files = append(s.out.Files, stack.File{Target: m.target, Source: source, Private: m.key == "secrets" || privateFile.MatchString(source)})
		}
	}
}

// isSource reports whether a mount lays code over an image that was built from it.
func isSource(s *service, m mount, isDir bool) bool {
	if up, err := filepath.Rel(m.source, s.Build.Context); err == nil && filepath.IsLocal(up) {
		return true
	}
	if within, err := filepath.Rel(s.Build.Context, m.source); err != nil || !filepath.IsLocal(within) || configuration.MatchString(m.target) {
		return false
	}
	return isDir && !state.MatchString(m.target) || regexp.MustCompile(`\.([cm]?[jt]sx?|py|rb|go|php|lock)$|package(-lock)?\.json$`).MatchString(m.source)
}
