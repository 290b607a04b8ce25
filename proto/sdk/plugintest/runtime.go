package plugintest

import "github.com/greenroom-dev/greenroom/proto/sdk/runtime"

// Runtime returns the plugin's runtime service.
func (p *Plugin) Runtime() runtime.Plugin {
	p.tb.Helper()
	p.require(runtime.Kind)
	return runtime.NewClient(p.Conn)
}
