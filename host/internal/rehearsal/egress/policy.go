package egress

import (
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/seal"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// A Policy is the manifest's, without any credential.
type Policy struct {
	Default runtime.Mode `json:"default"`
	Rules   []Rule       `json:"rules"`
}

// A Rule is one of its rules.
type Rule struct {
	Host    string       `json:"host"`
	Port    int          `json:"port,omitzero"`
	Methods []string     `json:"method,omitempty"`
	Paths   []string     `json:"path,omitempty"`
	Mode    runtime.Mode `json:"mode"`
	// HasCredential is for a sandbox rule.
	HasCredential *bool `json:"credential_configured,omitzero"`
}

// PolicyOf returns a project's.
func PolicyOf(ws *workspace.Workspace) Policy {
	egress := seal.Policy(ws)
	p := Policy{Default: egress.Default}
	for _, rule := range egress.Rules {
		shown := Rule{Host: rule.Host, Port: rule.Port, Methods: rule.Methods, Paths: rule.Paths, Mode: rule.Mode}
		if rule.Mode == runtime.Sandbox {
			shown.HasCredential = new(rule.Credential != "")
		}
		p.Rules = append(p.Rules, shown)
	}
	return p
}

// A Probe is a request to ask about.
type Probe struct {
	Method string `json:"method,omitempty" max:"20"`
	URL    string `json:"url" min:"1" max:"2000"`
}

// An Answer is what the policy would do with one.
type Answer struct {
	Probe
	Mode   runtime.Mode   `json:"mode"`
	Rule   int            `json:"rule,omitzero"`
	Reason runtime.Reason `json:"reason,omitempty"`
}

// Ask has the gateway's own code decide each probe. It sends nothing.
func Ask(ctx context.Context, ws *workspace.Workspace, r *seal.Runtime, probes []Probe) (answers []Answer, err error) {
	req := runtime.DecideRequest{Egress: seal.Policy(ws)}
	for _, probe := range probes {
		req.Probes = append(req.Probes, runtime.Probe(probe))
	}
	decided, err := seal.Call(ctx, r, runtime.Plugin.Decide, req)
	if fault.BadService.Is(err) {
		return nil, fault.InvalidArgument.New("%s", err.Error()).At("probe").Then("Give each a whole URL, such as https://api.stripe.com/v1/charges or smtp://mail.example.com:587.")
	} else if err != nil {
		return nil, err
	}
	for i, probe := range probes[:min(len(probes), len(decided.Decisions))] {
		d := decisionOf(decided.Decisions[i])
		answers = append(answers, Answer{probe, d.Mode, d.Rule, d.Reason})
	}
	return answers, nil
}
