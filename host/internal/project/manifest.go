// Package project reads greenroom.yaml, and knows where a checkout's state lives.
package project

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
)

// A Manifest is greenroom.yaml. Its doc tags are the help that an editor shows.
type Manifest struct {
	Name         string                      `json:"name" min:"1" max:"100" doc:"The project's name, and its project_id."`
	Base         string                      `json:"base,omitempty" max:"255" doc:"The git branch that a change is compared with. Default: the pull request's base, else the default branch."`
	Providers    schema.Ordered[Provider]    `json:"providers,omitzero" doc:"The APIs that an agent can search and call."`
	Environments schema.Ordered[Environment] `json:"environments,omitzero" doc:"Sets of variables. The first is active until another is chosen."`
	Auth         schema.Ordered[Auth]        `json:"auth,omitzero" doc:"Auth providers: ways to get credentials, and the senders that they get them for."`
	Plugins      schema.Ordered[Plugin]      `json:"plugins,omitzero" doc:"Your own plugins. greenroom plugin add pins each in .greenroom/plugins.lock."`
	Agent        Agent                       `json:"agent,omitzero" doc:"Limits on what an agent reads and sends."`

	Database   *Database              `json:"database,omitzero" doc:"Where the masked copies of production come from."`
	Masking    Masking                `json:"masking,omitzero" doc:"What becomes of each column. One that no rule covers is masked by a guess."`
	Invariants schema.Ordered[string] `json:"invariants,omitzero" doc:"By name, a SELECT that must return no rows."`

	Services schema.Ordered[Service] `json:"services,omitzero" doc:"The application's processes, which a rehearsal runs sealed."`
	Runtime  Runtime                 `json:"runtime,omitzero" doc:"What runs them, and for how long."`
	Egress   Egress                  `json:"egress,omitzero" doc:"What they may reach. Default: nothing."`
	Webhooks schema.Ordered[Webhook] `json:"webhooks,omitzero" doc:"By provider, where the application takes its events."`
	Fidelity Fidelity                `json:"fidelity,omitzero" doc:"What must be production's own thing."`

	Load   *LoadTest `json:"load,omitzero" doc:"Production's traffic, and what the application must do under it."`
	Oracle Oracle    `json:"oracle,omitzero" doc:"How a change is compared with the previous release."`

	Browser   Browser                  `json:"browser,omitzero" doc:"How a browser reaches the application's pages."`
	Personas  schema.Ordered[Persona]  `json:"personas,omitzero" doc:"The people who use those pages, and how each signs in."`
	Workflows schema.Ordered[Workflow] `json:"workflows,omitzero" doc:"What they do there, and what they must see."`
	Explore   schema.Ordered[Goal]     `json:"explore,omitzero" doc:"Goals to pursue with no script, for the friction on the way."`

	Policy policy.Policy `json:"policy,omitzero" doc:"What makes a rehearsal fail."`
}

// A Provider is one API.
type Provider struct {
	Name      string         `json:"-"`
	Kind      string         `json:"kind" doc:"Which plugin reads the source, such as openapi, graphql, grpc or mcp."`
	Source    Value          `json:"source,omitzero" doc:"The API's description: a file or a URL. Leave it out to ask the server itself."`
	URL       string         `json:"url,omitempty" doc:"The base URL. Without it, the source's first server is used, and no secret is sent there."`
	Auth      string         `json:"auth,omitempty" doc:"The auth provider that its endpoints are called with."`
	AuthRules []AuthRule     `json:"auth_rules,omitempty" doc:"Exceptions, by path, method or tag. The first that fits applies."`
	Secrets   []string       `json:"secrets,omitempty" doc:"The secret variables that requests to this provider may use."`
	Service   string         `json:"service,omitempty" doc:"The service that answers it in the rehearsal environment. Default: the one at the port of its url, or the only web service where all providers share a server."`
	Settings  Settings       `json:"settings,omitzero" doc:"How requests reach this provider."`
	Config    jsontext.Value `json:"config,omitzero" doc:"Options of this kind of provider."`
	Publish   Publish        `json:"publish,omitzero" doc:"Offer its endpoints as tools of their own: true for all, or a scope."`
}

// Reach says how to connect to a server.
type Reach struct {
	Timeout Duration `json:"timeout,omitzero" doc:"The time allowed for one exchange, body included. Default: 30s."`
	Proxy   string   `json:"proxy,omitempty" doc:"An http, https or socks5 proxy, or none. Default: HTTP_PROXY, HTTPS_PROXY and NO_PROXY."`
	TLS     TLS      `json:"tls,omitzero" doc:"Your own certificate authority, and a client certificate."`
}

func (r *Reach) fillDefaults() {
	if r != nil {
		r.Timeout, r.TLS.Key = cmp.Or(r.Timeout, Duration(DefaultTimeout)), cmp.Or(r.TLS.Key, r.TLS.Cert)
	}
}

// Settings say how requests reach a provider.
type Settings struct {
	Reach

	Headers   schema.Ordered[string] `json:"headers,omitzero" doc:"Sent with each call to an endpoint, unless the call sets the same header."`
	Redirects *Redirects             `json:"redirects,omitzero" doc:"How many redirects to follow, or false for none. Default: 10."`
	Gateway   Gateway                `json:"gateway,omitzero" doc:"Send through an API gateway instead of to the provider's own origin."`
}

// TLS names PEM files.
type TLS struct {
	CA         string `json:"ca,omitempty" doc:"A PEM file of authorities to trust beside the system's."`
	Cert       string `json:"cert,omitempty" doc:"A PEM file with the client certificate."`
	Key        string `json:"key,omitempty" doc:"A PEM file with its key. Default: the cert file."`
	ServerName string `json:"server_name,omitempty" doc:"The name to expect in the server's certificate."`
	Insecure   bool   `json:"insecure,omitzero" doc:"Do not check the server's certificate."`
}

// A Gateway rewrites where a request goes.
type Gateway struct {
	URL         string                 `json:"url" doc:"Replaces the request's origin. Its path goes before the request's."`
	StripPrefix string                 `json:"strip_prefix,omitempty" doc:"Removed from the start of the request's path."`
	Headers     schema.Ordered[string] `json:"headers,omitzero" doc:"Added to each request that goes through the gateway."`
}

// An Approval is an environment's rule for asking a person.
type Approval string

// The rules.
const (
	ApprovalAsk    Approval = "ask"
	ApprovalNever  Approval = "never"
	ApprovalAlways Approval = "always"
)

// An Environment is one place that the providers run.
type Environment struct {
	Name     string                `json:"-"`
	Vars     schema.Ordered[Value] `json:"vars,omitzero" doc:"What {{name}} stands for. A value may be {secret: \"env:NAME\"}."`
	Approval Approval              `json:"approval,omitempty" enum:"ask,never,always" doc:"never skips the question for loopback providers; always wins over every --allow. Default: ask."`
	ReadOnly bool                  `json:"read_only,omitzero" doc:"Refuse every request that could change something."`

	AuthOverrides schema.Ordered[Auth] `json:"auth,omitzero" doc:"What differs about an auth provider here. With a kind, config replaces the provider's; without, it changes only the keys that it has."`
	// Auth is every auth provider as it is in this environment.
	Auth schema.Ordered[Auth] `json:"-"`
	// Stage is nil but in the rehearsal environment of a manifest with services.
	Stage *Stage `json:"-"`
	// Replay, if set, may put another value in place of a dynamic variable's fresh one.
	Replay func(name string, fresh jsontext.Value) jsontext.Value `json:"-"`
}

// Agent limits an agent.
type Agent struct {
	ResponseLimit Size     `json:"response_limit,omitzero" doc:"The most of a body that one result holds, up to 256KB. Default: 32KB."`
	SessionIdle   Duration `json:"session_idle,omitzero" doc:"How long a session may go unused before it ends. Default: 30m."`
	Budgets       Budgets  `json:"budgets,omitzero" doc:"What one session may send. Default: no limit."`
}

// Budgets are per session. Nil is no limit.
type Budgets struct {
	Sends  *int `json:"sends,omitzero" min:"0" doc:"Requests of any kind."`
	Writes *int `json:"writes,omitzero" min:"0" doc:"Requests that could change something."`
}

// Defaults and limits.
const (
	DefaultEnvironment = "default"
	DefaultTimeout     = 30 * time.Second
	DefaultRedirects   = 10

	defaultResponseLimit = 32 << 10
	maxResponseLimit     = 256 << 10
	defaultSessionIdle   = 30 * time.Minute
)

// Schema returns the manifest's JSON Schema.
func Schema() *schema.Schema {
	s := schema.For[Manifest]()
	s.Dialect, s.Description = "https://json-schema.org/draft/2020-12/schema", "A Greenroom manifest, greenroom.yaml."
	return s
}

// fillDefaults leaves nothing for later code to assume.
func (m *Manifest) fillDefaults() {
	m.settleServices()
	m.settleStage()
	if len(m.Environments) == 0 {
		m.Environments = schema.Ordered[Environment]{{Name: DefaultEnvironment}}
	}
	for i := range m.Environments {
		env := &m.Environments[i].Value
		env.Name, env.Approval = m.Environments[i].Name, cmp.Or(env.Approval, ApprovalAsk)
	}
	for i := range m.Providers {
		provider := &m.Providers[i].Value
		provider.Name = m.Providers[i].Name
		provider.Settings.fillDefaults()
		provider.Settings.Redirects = cmp.Or(provider.Settings.Redirects, new(Redirects(DefaultRedirects)))
	}
	m.settleAuth()
	m.Database.fillDefaults()
	m.Load.fillDefaults()
	m.Browser.fillDefaults()
	m.Egress.settle()
	m.settleIssuers()
	m.Policy.FillDefaults()
	m.Agent.ResponseLimit = cmp.Or(m.Agent.ResponseLimit, defaultResponseLimit)
	m.Agent.SessionIdle = cmp.Or(m.Agent.SessionIdle, Duration(defaultSessionIdle))
}
