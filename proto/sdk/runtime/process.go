package runtime

import "time"

// A Tree is the files that code runs among. What the code writes never reaches them.
type Tree struct {
	// Dir is the checkout, by its absolute path.
	Dir string
	// Over, if set, is a folder whose files stand in place of Dir's. It is needed only during the Build.
	Over string
	// Hide has the absolute paths of files and folders that no code may see, in Dir or anywhere else.
	Hide []string
}

// A BuildRequest has what to build, which may be nothing. A build has the machine's network, and no link, secret or home folder.
type BuildRequest struct {
	Environment Ref
	Tree        Tree
	// Steps run in order, and each sees what those before it wrote. So does every later process. Their log is named BuildLog.
	Steps []Step
	// Cache is a private folder that the checkout keeps from one environment to the next.
	Cache string
	// Stamp stands for the tree and the steps. A build that succeeded under the same one need not run again.
	Stamp   string
	Timeout time.Duration
	// Images has one for each service, where the runtime's Traits ask for them. They are made before the Steps,
	// and a Step is then seen by the services whose Images differ from that of its own only in Service.
	Images []Image
}

// An Image says what a service's processes run in. Its paths are from the Tree's Dir, and it has nothing that the Tree hides.
type Image struct {
	// Service is "" for a command that has none.
	Service string
	// Name is that of one which the engine has, or can pull. Otherwise Dockerfile builds it, from Context.
	Name       string
	Dockerfile string
	Context    string
	Target     string
	Args       map[string]string
	// Checkout puts a copy of the Tree in it. A Process's Dir counts only then.
	Checkout bool
	// Files has, by an absolute path in it, a file or a folder of the Tree to copy there.
	Files map[string]string
	// User and Workdir, if set, replace the image's own.
	User    string
	Workdir string
}

// BuildLog is the name of the builds' log.
const BuildLog = "build"

// A Step is one command of a build.
type Step struct {
	Service string
	Command string
	Dir     string
}

// A Process is a command, and all that it is given.
type Process struct {
	// Name is that of its log. It has only letters, digits, dots, dashes and underscores.
	Name string
	// Command is a line for sh. In an Image, one of plain words needs no sh there.
	Command string
	// Dir is where it runs, from the Tree's Dir.
	Dir string
	// Env is all that it gets, but for what the runtime itself needs to set, such as PATH, HOME and where the gateway's authority is.
	Env []Variable
	// Entrypoint and Args are for a Process with no Command, which runs what its Image does. Each that is set replaces the image's own.
	Entrypoint []string
	Args       []string
}

// A Variable is one of a process's environment.
type Variable struct {
	Name  string
	Value string
	// Secret says that the runtime must not write it to disk, and that the host masks it.
	Secret bool
}

// An ExecRequest is for an environment that has been built.
type ExecRequest struct {
	Environment Ref
	Process     Process
	// Service is the one whose files it runs among, where services differ in that.
	Service string
	Timeout time.Duration
}

// An Exit is how a process or a build ended.
type Exit struct {
	// Code is 128 and its number, for a signal.
	Code     int
	TimedOut bool
	Took     time.Duration
	// Service is the one whose Step or Image failed a build. Cached says that the build did not have to run.
	Service string
	Cached  bool
}

// A ServiceKind says how a service is run, and when it is ready unless its Health has a Command.
type ServiceKind string

// The kinds.
const (
	// Web is ready when a GET of Health.Path gives a status below 400 or, with no path, when a GET of / gives any.
	Web ServiceKind = "web"
	// TCP is ready when its port takes a connection.
	TCP ServiceKind = "tcp"
	// Worker is ready when it has not exited at once.
	Worker ServiceKind = "worker"
	// Cron runs on its Schedule, never twice at a time, and is ready at once.
	Cron ServiceKind = "cron"
)

// A StartRequest is for an environment that has been built.
type StartRequest struct {
	Environment Ref
	Process     Process
	Kind        ServiceKind
	// Port is the one that it listens on inside, or 0.
	Port   int
	Health Health
	// Schedule is a crontab's five fields, or a word such as @hourly or "@every 30s".
	Schedule string
	// Stamp is only remembered.
	Stamp string
}

// Health says how to tell that a service is ready.
type Health struct {
	Path string
	// Command runs as the service does, and says so by exiting with 0.
	Command string
	Timeout time.Duration
}

// A Phase is how far a service has got.
type Phase string

// The phases. A service that exits is not started again.
const (
	Starting Phase = "starting"
	Ready    Phase = "ready"
	// Unanswered is for one that runs, and was not ready in time.
	Unanswered Phase = "unanswered"
	Exited     Phase = "exited"
	// Stopped is for one that ended with its environment.
	Stopped Phase = "stopped"
)

// A Status is that of a service.
type Status struct {
	Name  string
	Kind  ServiceKind
	Phase Phase
	Stamp string
	// Address is a loopback host and port of the host's machine that leads to its Port, or "". A restart keeps it.
	Address string
	// Direct, if set, is for DialDirect: the path of a unix socket that answers each connection with one byte and,
	// by SCM_RIGHTS, a TCP socket that is connected to its Port. So nothing relays the bytes.
	Direct  string
	Started time.Time
	// Took is how long it was in getting ready.
	Took time.Duration
	// Code is its exit's or, for a Cron, that of the last run that failed.
	Code int
	// Answer is the HTTP status of its last health check, or 0.
	Answer int
	// Runs and Failures count a Cron's.
	Runs     int
	Failures int
	// Env is its Process's, while the environment is alive.
	Env []Variable
}

// A StopRequest names a service.
type StopRequest struct {
	Environment Ref
	Name        string
}

// A LogsRequest names a log, or all of them with "".
type LogsRequest struct {
	Environment Ref
	Name        string
	// Tail is how many of the last lines to give.
	Tail int
	// After, if set, leaves out those that are no later.
	After time.Time
}

// Logs are oldest first. The text is untrusted, and may hold secrets.
type Logs struct {
	Lines []Line
	// Names are those of every log that there is.
	Names []string
	// Total counts the lines that are kept, and Dropped says that older ones are not.
	Total   int
	Dropped bool
}

// A Line is one that a process wrote.
type Line struct {
	Name string
	At   time.Time
	// Stream is "stdout" or "stderr", or "runtime" for a note such as that of an exit.
	Stream string
	Text   string
	// Cut says that the rest of it was left out.
	Cut bool
}
