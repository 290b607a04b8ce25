// Package stack is the SDK for plugins of kind stack, which read another tool's
// description of an application, such as a Compose file, for `greenroom init`.
package stack

import (
	"context"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Kind is this plugin kind's name in a descriptor.
const Kind = "stack"

// A Reader runs nothing, and puts no secret's value in a result or an error.
type Reader interface {
	Read(context.Context, *ReadRequest) (*Stack, error)
}

// A ReadRequest has absolute paths.
type ReadRequest struct {
	// Dir is the manifest's folder, which the paths of a Stack start from.
	Dir string
	// Top is the checkout's. No path of a Stack leads out of it.
	Top string
	// File is the one that the user named. Without it the reader looks for its own.
	File string
}

// A Stack is what a manifest can say of an application.
type Stack struct {
	// Files are those that were read, the main one first. With none, there is no stack.
	Files    []string
	Services []Service
	Database *Database
	// Captured are the names of mail servers that the gateway stands in for.
	Captured []string
	// Refused is what would break the seal, and LeftOut whatever else was not carried over.
	Refused []Omission
	LeftOut []Omission
	// Notes say what was changed or guessed.
	Notes []string
}

// A Service has the manifest's keys.
type Service struct {
	Name       string
	Kind       runtime.ServiceKind
	Image      string
	Dockerfile string
	Dir        string
	Target     string
	BuildArgs  []Variable
	Entrypoint []string
	Args       []string
	User       string
	Workdir    string
	Port       int
	// Published is where the developer's machine reaches Port, or 0.
	Published     int
	HealthPath    string
	HealthCommand string
	HealthTimeout time.Duration
	DependsOn     []string
	Env           []Variable
	Files         []File
}

// A Variable of Env has a template for its Value, such as {{database.host}}.
type Variable struct {
	Name  string
	Value string
	// Unset says that it has no value until the user gives it one.
	Unset bool
	// Source is where the developer's own value is, as a secret is written, if that was withheld.
	Source string
}

// A File of the checkout, or a folder, is copied into a container.
type File struct {
	Target string
	Source string
	// Private says that it may hold a key.
	Private bool
}

// A Database is the Postgres that a golden's branch replaces.
type Database struct {
	// Version is 0 where it is unknown.
	Version int
	Image   string
	// Extended says that Image has an extension which a plain Postgres lacks.
	Extended   bool
	Seed       Step
	Migrations Step
	// Runner is what applies Migrations.Path, where that is known.
	Runner string
	// Scripts is a folder of SQL files that the server ran when it was new.
	Scripts string
}

// A Step is SQL at a path, or a shell line that runs in a service's image.
type Step struct {
	Path    string
	Command string
	Service string
}

// An Omission is a service's key or, with no Key, all of the service.
type Omission struct {
	Service string `json:"service"`
	Key     string `json:"key,omitempty"`
	Reason  string `json:"reason"`
}
