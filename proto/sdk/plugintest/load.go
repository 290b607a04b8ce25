package plugintest

import "github.com/greenroom-dev/greenroom/proto/sdk/load"

// Load returns the plugin's load service.
func (p *Plugin) Load() load.Plugin {
	p.tb.Helper()
	p.require(load.Kind)
	return load.NewClient(p.Conn)
}
