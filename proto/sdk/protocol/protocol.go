// Package protocol is the SDK for plugins of kind protocol, which catalogue
// one family of APIs and talk to it.
//
// The host does all that protocols share: search, describing, variables,
// secrets, approval, history and shaping. A plugin reads a source into the
// neutral Catalog, prepares a request without sending it, and exchanges it.
package protocol

import (
	"context"
	"encoding/json"
	"time"

	"google.golang.org/grpc"

	protocolv1 "github.com/greenroom-dev/greenroom/proto/greenroom/protocol/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// Kind is this plugin kind's name in a descriptor.
const Kind = "protocol"

// A Plugin is called concurrently. It may be restarted between any two calls,
// so Prepare must work from its request and from Provider.CacheDir alone.
type Plugin interface {
	// Catalog reads a provider's source. A source that cannot be read at all is
	// an *sdk.Error; one broken endpoint is a Problem, and the rest still load.
	Catalog(context.Context, *CatalogRequest) (*Catalog, error)
	// Document returns the source as one text. It is called only where
	// Traits.Document is set.
	Document(context.Context, *DocumentRequest) (*DocumentResponse, error)
	// Prepare builds the request that Exchange would send, and sends nothing.
	// The same call gives the same bytes, because an approval is bound to them.
	Prepare(context.Context, *PrepareRequest) (*PrepareResponse, error)
	// Exchange sends the request once. A refusal by the server is a Response;
	// an error means that there was no answer.
	Exchange(context.Context, *ExchangeRequest) (*Response, error)
}

// An Offer is one provider kind that the plugin serves.
type Offer struct {
	// Name is the provider's `kind:` in a manifest, such as "openapi".
	Name string
	// Config is the JSON Schema of the provider's `config:`. Nil allows none.
	Config json.RawMessage
	Traits Traits
}

// Traits tell the host how to treat an Offer without starting the plugin.
type Traits struct {
	// Protocols lists the `protocol` values of the ad-hoc requests that the plugin
	// takes. The first is what this kind's endpoints speak.
	Protocols []string `json:"protocols"`
	// Schemes has the URL schemes that imply one of Protocols, such as grpc.
	Schemes map[string]Scheme `json:"schemes,omitempty"`
	// Runs lists the config keys that name a program. The host uses a provider that has
	// one only under an accepted manifest, which covers the checkout's files that it names.
	Runs []string `json:"runs,omitempty"`
	// Checks says that Prepare checks an ad-hoc call against a provider's source, given the Provider.
	Checks bool `json:"checks,omitempty"`
	// Routes says that it keeps to a Connection's Routes, as all that goes through package
	// transport does. Without it the host will not use the plugin in a rehearsal.
	Routes bool `json:"routes,omitempty"`
	// URL is where such a server usually listens, for `greenroom init` to guess.
	URL string `json:"url,omitempty"`
	// Selects says that a caller can choose the fields of an answer, with a Selection.
	Selects bool `json:"selects,omitempty"`
	// ListsStatuses says that an endpoint's Outcomes are all the ways in which it may answer.
	// Without it they describe success alone, and a failure is never drift.
	ListsStatuses bool `json:"listsStatuses,omitempty"`
	// OmitsDefaults says that an answer may leave out a field that its schema requires.
	OmitsDefaults bool `json:"omitsDefaults,omitempty"`
	// NeedsSource says that a provider must have a `source:`.
	NeedsSource bool `json:"needsSource,omitempty"`
	// Bare says that a provider is only a url. It has no endpoints, so listing them takes no login.
	Bare bool `json:"bare,omitempty"`
	// Document says that the source can be offered as a resource.
	Document bool `json:"document,omitempty"`
	// Extensions and Pattern let `greenroom init` find sources: a file whose name has one
	// of these endings, and whose text matches this regular expression, is tried.
	Extensions []string `json:"extensions,omitempty"`
	Pattern    string   `json:"pattern,omitempty"`
}

// A Scheme says what a URL's scheme means.
type Scheme struct {
	Protocol string `json:"protocol"`
	// As is the scheme that the host writes in its place in an ad-hoc URL, if it shares
	// that one's origins, as ws does with http.
	As string `json:"as,omitempty"`
}

// Service wraps an implementation for sdk.Serve.
func Service(impl Plugin, offers ...Offer) sdk.Service {
	service := sdk.Service{Register: func(s grpc.ServiceRegistrar) {
		protocolv1.RegisterProtocolServiceServer(s, &server{impl: impl})
	}}
	for _, offer := range offers {
		traits, _ := json.Marshal(offer.Traits) //nolint:errchkjson // strings and booleans always encode
		service.Offers = append(service.Offers, sdk.Offer{Kind: Kind, Name: offer.Name, Config: offer.Config, Traits: traits})
	}
	return service
}

// A Provider is one entry of the manifest's `providers:`, with its variables
// and secrets filled in. It is zero for most ad-hoc requests.
type Provider struct {
	Name string
	Kind string
	// Source is an absolute path or a URL. It is empty for a live catalogue.
	Source string
	// URL is the base that an endpoint's path joins. It may have a path of its own.
	URL string
	// Config matches Offer.Config.
	Config json.RawMessage
	// ProjectDir is the manifest's folder, which paths in Config are relative to.
	ProjectDir string
	// CacheDir is a private folder in which Catalog may leave files for Prepare
	// and Exchange. Other processes share it, so replace files atomically.
	CacheDir string
}

// A Header is one header or metadata entry. A name may repeat.
type Header struct {
	Name  string
	Value string
}

// A Connection says how to reach a server.
type Connection struct {
	// Timeout bounds a whole exchange or fetch, body included.
	Timeout time.Duration
	// Proxy is a proxy's URL, "none" for a direct connection, or empty to follow
	// HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
	Proxy string
	// CA holds PEM certificates to trust beside the system's.
	CA []byte
	// ClientCert and ClientKey are PEM. They are shown to the request's own origin only.
	ClientCert []byte
	ClientKey  []byte
	// ServerName replaces the name that the origin's certificate is checked against.
	ServerName string
	// Insecure skips that check.
	Insecure bool
	// MaxRedirects is how many redirects to follow. At the limit, the redirect is the response.
	MaxRedirects int
	// Routes, where there are any, are the only servers that may be reached, by a redirect too. No proxy is used.
	Routes []Route
}

// A Route leads from the host and port that a URL names, in small letters, to those that are dialled.
type Route struct {
	From string
	To   string
}
