// Package runtime is the SDK for plugins of kind runtime, which run a checkout's
// untrusted code in a sealed environment whose only way out is a gateway.
//
// A host seals an environment, builds the checkout for it, and then runs commands and
// starts services in it. The environment outlives both the host and the plugin.
package runtime

import (
	"context"
	"encoding/json"
	"time"
)

// Kind is this plugin kind's name in a descriptor.
const Kind = "runtime"

// A Plugin is called concurrently, by several hosts at once, and keeps no state in its own process.
// Code that fails is no error: an error says that the runtime could not do its part.
type Plugin interface {
	// Check says whether this machine can seal an environment, by trying.
	Check(context.Context, *CheckRequest) (*Readiness, error)

	// Seal makes an environment in which nothing runs yet or, if it cannot be sealed, nothing. Of one that
	// is alive it replaces the links and the egress, and moves no expiry. One that has ended is made anew.
	Seal(context.Context, *SealRequest) (*Environment, error)
	// Build settles the files that the environment's later processes see.
	Build(context.Context, *BuildRequest) (*Exit, error)
	// Exec runs a process to its end. When the call ends, so do the process and its children.
	Exec(context.Context, *ExecRequest) (*Exit, error)
	// Start replaces the service of that name, if there is one, and returns once it is ready, has exited or is out of time.
	Start(context.Context, *StartRequest) (*Status, error)
	// Stop ends a service and forgets it. Its log stays. It takes one that is absent as done.
	Stop(context.Context, *StopRequest) (*Done, error)

	// Inspect reports an environment as it is now. One that is absent is no error.
	Inspect(context.Context, *InspectRequest) (*Environment, error)
	// List is Inspect for all of a home's, without their variables.
	List(context.Context, *ListRequest) (*Environments, error)
	// Logs also reads those of an environment that has ended.
	Logs(context.Context, *LogsRequest) (*Logs, error)
	// Extend moves the expiry of an environment that is alive.
	Extend(context.Context, *ExtendRequest) (*Environment, error)
	// Remove ends all that an environment has, however little of it was made, and goes on after a failure.
	Remove(context.Context, *RemoveRequest) (*Removal, error)

	// Decide says what a gateway would do with some requests. It needs no environment.
	Decide(context.Context, *DecideRequest) (*Decisions, error)
	// Traffic reads the gateway's log, also of an environment that has ended.
	Traffic(context.Context, *TrafficRequest) (*Traffic, error)
	// Messages reads what the gateway has captured, also in an environment that has ended.
	Messages(context.Context, *MessagesRequest) (*Messages, error)
	// Mint signs a token as a mocked identity provider.
	Mint(context.Context, *MintRequest) (*Token, error)
}

// Traits are an offer's.
type Traits struct {
	// Images says that it runs each process in one of a BuildRequest's Images, and not among the machine's own programs.
	Images bool `json:"images,omitzero"`
}

// Done is the result of a call that has none.
type Done struct{}

// A CheckRequest names the folder and the runtime of a Ref.
type CheckRequest struct {
	Home    string
	Runtime string
}

// Readiness has what sealing takes.
type Readiness struct {
	Needs []Need
}

// A Need is one such thing. Fix is "" where the machine has it.
type Need struct {
	Name   string
	Detail string
	Fix    string
}

// A Ref names an environment.
type Ref struct {
	// Home is a private folder, which all of a user's environments share.
	Home string
	// ID has at most 32 small letters, digits and hyphens.
	ID string
	// Runtime is the offer that is meant, where the plugin has several. "" is its first.
	Runtime string
}

// A SealRequest describes an environment's edges.
type SealRequest struct {
	Environment Ref
	// Expires is when its processes are ended. Its logs stay until Remove.
	Expires time.Time
	// Throwaway ends and removes it with the plugin's process, if that is sooner.
	Throwaway bool
	// Names are those of its services. Inside, each resolves to the loopback address that they share.
	Names  []string
	Links  []Link
	Egress Egress
}

// A Link leads from a loopback port inside to a server outside, such as the database.
type Link struct {
	Port int
	// Network is "unix" or "tcp", and Address is as the host would dial it.
	Network string
	Address string
}

// A State is that of an environment.
type State string

// The states.
const (
	Absent State = "absent"
	// Alive says that it is sealed, and that its gateway is deciding.
	Alive   State = "alive"
	Expired State = "expired"
	// Dead is for one that ended in any other way. Nothing of it runs.
	Dead State = "dead"
)

// An Environment is one as the runtime holds it.
type Environment struct {
	ID      string
	State   State
	Created time.Time
	Expires time.Time
	// Services are in the order of their first start.
	Services []Status
}

// An InspectRequest names an environment.
type InspectRequest struct {
	Environment Ref
}

// A ListRequest names the folder and the runtime of a Ref.
type ListRequest struct {
	Home    string
	Runtime string
}

// Environments are those that are not absent.
type Environments struct {
	Environments []Environment
}

// An ExtendRequest has the new expiry.
type ExtendRequest struct {
	Environment Ref
	Expires     time.Time
}

// A RemoveRequest names an environment, which may be absent.
type RemoveRequest struct {
	Environment Ref
}

// A Removal says what became of it.
type Removal struct {
	// Existed is false where there was nothing of it.
	Existed bool
	// Left has a few words for each thing that could not be removed.
	Left []string
}

// A MintRequest is for an environment that is alive.
type MintRequest struct {
	Environment Ref
	// Rule is the place, among the Egress's, of one whose Mock has OIDC.
	Rule int
	// Claims are a JSON object. The gateway adds iss, iat and exp where it lacks them.
	Claims json.RawMessage
}

// A Token is a signed JWT.
type Token struct {
	Token   string
	Expires time.Time
}
