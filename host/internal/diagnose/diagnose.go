// Package diagnose holds the three tools that are always listed. They work
// without a manifest, because they are how one finds out why there is none.
package diagnose

import (
	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

// Family returns the tools.
func Family(service *api.Service) tool.Family {
	return tool.Family{Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "check_prerequisites", Title: "Check the set-up",
			Description: "Check the manifest, plugins, specs, secrets and machine. The verdict is ready, blocked or undetermined, and each failed check has its fix.",
		}, doctor{service}.check),
		tool.New(tool.Spec{
			Name: "explain_error", Title: "Explain an error",
			Description: "What a GR- error means and what to do next. Give one of code, text or exit_status.",
		}, explainError),
		tool.New(tool.Spec{
			Name: "explain_effective_configuration", Title: "Show the configuration",
			Description: "The settings in force, with every default filled in. Never a variable's or secret's value.",
		}, explainConfiguration),
	}}
}
