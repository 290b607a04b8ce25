package runtime

import (
	"encoding/json"
	"time"
)

// A Mode is what a gateway does with a request.
type Mode string

// The modes.
const (
	Block Mode = "block"
	Allow Mode = "allow"
	// Sandbox allows it with the rule's credential in place of the application's.
	Sandbox Mode = "sandbox"
	// Capture keeps the message that it would send, and answers as the provider would.
	Capture Mode = "capture"
	Mocked  Mode = "mock"
)

// Egress is a gateway's policy. The first rule that fits decides. UDP, and TCP to an address that no name gave, are always blocked.
type Egress struct {
	// Default is Block or Allow.
	Default Mode
	Rules   []Rule
}

// A Rule fits a request by all of Host, Port, Methods and Paths that it has.
type Rule struct {
	// Host is a name in small letters. * is any part of a label, a leading "*." any number of labels, and "*" alone any name.
	Host string
	Port int
	// Methods are in capitals. In Paths, * is any part of a segment, and ** any number of segments.
	Methods []string
	Paths   []string
	Mode    Mode

	// Upstream, for Allow and Sandbox, is a host and port to connect to in place of the one asked for, or an http or https URL of one.
	Upstream string
	// CA has authorities to trust there, in PEM, beside the machine's.
	CA []byte
	// Credential is a Sandbox's, and never touches the disk. Without one, the request is blocked.
	Credential string
	// Header, if set, is the one that carries it.
	Header string
	// Provider, for Capture, is one of Providers, or "" to tell by the host and the protocol.
	Provider string
	Mock     Mock
}

// Providers returns those whose messages a gateway captures.
func Providers() []string {
	return []string{"smtp", "resend", "sendgrid", "postmark", "mailgun", "ses", "twilio", "slack"}
}

// A Mock answers from the first of Replies that fits, and otherwise from its Catalog or as its OIDC.
type Mock struct {
	Replies []Reply
	// Catalog is an API's, as protocol.Catalog's MarshalBinary gives it.
	Catalog []byte
	OIDC    *OIDC
}

// A Reply is a canned one. Method and Path are as in a Rule, and "" fits any.
type Reply struct {
	Method  string
	Path    string
	Status  int
	Headers map[string]string
	// Body is sent as JSON, unless it is a string, which is sent as its text.
	Body json.RawMessage
}

// OIDC stands in for an identity provider.
type OIDC struct {
	// Issuer is "" for the one that such a host would have.
	Issuer string
}

// A DecideRequest has a policy, whose mocks may be empty, and the requests to ask about.
type DecideRequest struct {
	Egress Egress
	Probes []Probe
}

// A Probe is a request that is not sent. A URL such as smtp://host:587 or tcp://host:6379 has no method.
type Probe struct {
	Method string
	URL    string
}

// Decisions has one for each Probe.
type Decisions struct {
	Decisions []Decision
}

// A Reason says why a request did not get what its rule's mode promises, or had no rule. Any other has "".
type Reason string

// The reasons.
const (
	ByDefault  Reason = "default"
	RawAddress Reason = "raw_address"
	UDP        Reason = "udp"
	// PrivateAddress is for a name that only a pattern or the default allows, and that leads to this machine or its network.
	PrivateAddress Reason = "private_address"
	// NoCredential is for a Sandbox rule that has none, or a request that has no place for it.
	NoCredential Reason = "no_credential"
	// NotHTTP is for traffic that its rule cannot read.
	NotHTTP Reason = "not_http"
	// Distrusted is for a client that broke off on seeing the gateway's certificate.
	Distrusted Reason = "certificate_refused"
	// Unreachable is for an upstream that did not answer.
	Unreachable Reason = "unreachable"
	// NoAnswer is for a request that a Capture or a Mocked rule does not know.
	NoAnswer Reason = "no_answer"
	// Ambiguous is for a request that only some servers would take for the method and path of a rule with a credential or an upstream.
	Ambiguous Reason = "ambiguous"
	// TooMany is for a connection or a request past those that a gateway holds at a time.
	TooMany Reason = "too_many"
)

// A Decision is what became of a request or, where it is not HTTP, of a connection or a datagram. The application chose its words.
type Decision struct {
	At time.Time
	// Host is a name, or an address that no name gave.
	Host string
	Port int
	// Protocol is http, https, smtp, tls, tcp or udp.
	Protocol string
	Method   string
	// Path has no query.
	Path string
	// Mode is what was done, which is Block where a rule's own could not be.
	Mode Mode
	// Rule counts the Egress's from 1, and is 0 for none.
	Rule   int
	Reason Reason
	// Status is that of an HTTP answer, or 0.
	Status int
}

// A TrafficRequest says how many of the last decisions to give.
type TrafficRequest struct {
	Environment Ref
	Tail        int
}

// Traffic is all that an environment has tried to reach.
type Traffic struct {
	// Tallies count every decision, however many the log has dropped. Past a limit of hosts, the rest are counted under the Host "".
	Tallies []Tally
	// Recent are oldest first.
	Recent []Decision
}

// A Tally counts the decisions that are alike in these.
type Tally struct {
	Host     string
	Port     int
	Protocol string
	Mode     Mode
	Reason   Reason
	Count    int64
}

// A MessagesRequest asks for the newest messages that fit.
type MessagesRequest struct {
	Environment Ref
	// To is a recipient, in any letter case, or "" for any.
	To string
	// After leaves out those whose ID is no greater.
	After int64
	Limit int
	// Wait is how long to wait while none fits.
	Wait time.Duration
}

// Messages are newest first.
type Messages struct {
	Messages []Message
	// Total counts those that fit and are kept.
	Total int
}

// A Message is one that the application tried to send. All its text is untrusted.
type Message struct {
	// ID counts from 1.
	ID       int64
	At       time.Time
	Provider string
	// Channel is email, sms or chat.
	Channel string
	From    string
	// To has every recipient: bare addresses, numbers or channels.
	To      []string
	Subject string
	// Text is made from HTML where there was none.
	Text string
	HTML string
	// Links and Codes are those found in it, the likeliest to be its point first.
	Links []string
	Codes []string
	// Attachments are their names.
	Attachments []string
}
