package diagnose

import (
	"os"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// checkLoad only warns, since the rest works without load. checkSaved looks for the scenarios' chains.
func (v *visit) checkLoad() {
	l := v.Load
	if l == nil {
		return
	}
	var unsafe []string
	for _, name := range l.Routes.Names() {
		if route, _ := project.ParseRoute(name); !l.IsSafe(route.Method, route.Path) { // the manifest has been checked
			unsafe = append(unsafe, name)
		}
	}
	const nameThem = "Add the routes that are safe to send again and again."
	switch {
	case len(v.Plugins.Offers(load.Kind)) == 0:
		v.add("load", Warn, "Install Greenroom again.", "no plugin in %s sends load", v.Host.PluginDir)
	case len(l.SafeRoutes) == 0:
		v.add("load", Warn, nameThem, "there are no load.safe_routes, so nothing would be sent")
	case len(unsafe) > 0 && len(unsafe) == len(l.Routes):
		v.add("load", Warn, nameThem, "load.safe_routes names none of load.routes, as they are written")
	case len(unsafe) > 0:
		v.add("load", OK, "", "load.safe_routes does not name these as they are written: %s", text.List(unsafe))
	default:
		v.add("load", OK, "", "%s", text.Count(len(l.SafeRoutes), "safe route"))
	}
	if l.Traffic != "" && !isReadable(v.Path(l.Traffic)) {
		v.add("load.traffic", Warn, "Put it there, or mend the path.", "%s is not a file that can be read", l.Traffic)
	}
	if v.Database != nil {
		v.skip("whether queries can be counted", "a load test asks the golden's server for pg_stat_statements, and says if it is missing")
	}
}

// isReadable opens only a regular file, since a pipe would block.
func isReadable(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	return err == nil && file.Close() == nil
}
