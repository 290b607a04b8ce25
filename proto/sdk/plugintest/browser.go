package plugintest

import "github.com/greenroom-dev/greenroom/proto/sdk/browser"

// Browser returns the plugin's browser service.
func (p *Plugin) Browser() browser.Plugin {
	p.tb.Helper()
	p.require(browser.Kind)
	return browser.NewClient(p.Conn)
}
