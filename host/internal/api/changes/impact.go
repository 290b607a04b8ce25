package changes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/api/collection"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A call is a saved request, a chain's node or an overlay.
type call struct {
	// One of these three says which.
	request, overlay string
	node             ChainNode

	endpointID  string
	pathVars    []string
	method, url string
	body        jsontext.Value
}

// A use is a call that goes to some operation.
type use struct {
	*call

	// names is its id for the endpoint, without the provider. It is empty for an ad-hoc request.
	names string
}

// loadCalls returns all that a project has saved, and why any file of it could not be read.
func loadCalls(projectDir string) (calls []*call, problems []string) {
	note := func(err error) {
		if err != nil {
			problems = append(problems, "impact leaves out a file: "+text.Line(fault.From(err).Detail, 200))
		}
	}
	library := collection.Load(projectDir)
	for _, file := range library.Files {
		note(file.Err)
		for _, entry := range file.Entries {
			calls = append(calls, savedCall(entry))
		}
	}
	for _, file := range chain.Load(projectDir) {
		note(file.Err)
		for node := range file.All() {
			c, err := nodeCall(node, library)
			if err != nil {
				problems = append(problems, text.Line("impact leaves out the node "+node.ID+" of "+file.Name+": "+fault.From(err).Detail, 250))
				continue
			}
			c.request, c.node = "", ChainNode{file.Name, node.ID}
			c.pathVars = append(c.pathVars, node.Overrides.PathVars.Names()...)
			calls = append(calls, c)
		}
	}
	overlays, err := collection.LoadOverlays(projectDir)
	note(err)
	for id, overlay := range overlays.All() {
		calls = append(calls, &call{overlay: id, endpointID: id, pathVars: overlay.Overrides.PathVars.Names()})
	}
	return calls, problems
}

var leadingVariable = regexp.MustCompile(`^\{\{[^{}]*\}\}`)

func savedCall(entry *collection.Entry) *call {
	return &call{request: entry.ID, endpointID: entry.EndpointID, pathVars: entry.Overrides.PathVars.Names(), method: entry.Method, url: entry.URL, body: entry.Body}
}

func nodeCall(node *chain.Node, library *collection.Library) (*call, error) {
	switch {
	case node.Saved != "":
		entry, err := library.Find(node.Saved)
		if err != nil {
			return nil, err
		}
		return savedCall(entry), nil
	case node.Request != nil:
		return &call{method: node.Request.Method, url: node.Request.URL, body: node.Request.Body}, nil
	}
	return &call{endpointID: node.EndpointID}, nil
}

// A directory finds the operations of one provider that a call goes to, in either version.
type directory struct {
	*workspace.Workspace

	provider *project.Provider
	catalogs []*catalog.Catalog
	byName   map[string][]*operation
	// byWord has the operations that share one address, by the name that a body gives them.
	byWord map[string][]*operation
}

// attach gives each operation its uses.
func attach(ws *workspace.Workspace, provider *project.Provider, catalogs []*catalog.Catalog, operations []*operation, calls []*call) {
	d := directory{ws, provider, catalogs, map[string][]*operation{}, map[string][]*operation{}}
	for _, o := range operations {
		for _, e := range []*protocol.Endpoint{o.before, o.after} {
			if e == nil {
				continue
			}
			for _, name := range []string{e.ID, e.Method + " " + e.Path} {
				d.byName[name] = append(d.byName[name], o)
			}
			if !strings.HasPrefix(e.Path, "/") {
				d.byWord[e.Path] = append(d.byWord[e.Path], o)
			}
		}
	}
	for _, c := range calls {
		u := use{call: c, names: d.ownName(c.endpointID)}
		for _, o := range slices.Concat(d.byName[u.names], d.adHoc(c)) {
			if len(o.uses) == 0 || o.uses[len(o.uses)-1] != u {
				o.uses = append(o.uses, u)
			}
		}
	}
}

// ownName returns an id without its provider, or "" if that is another.
func (d *directory) ownName(id string) string {
	name, bare, _ := strings.Cut(id, ":")
	if _, isProvider := d.Providers.Get(name); !isProvider || bare == "" {
		return id
	} else if name != d.provider.Name {
		return ""
	}
	return bare
}

var word = regexp.MustCompile(`[\w.-]+`)

func (d *directory) adHoc(c *call) (operations []*operation) {
	for _, path := range d.paths(c.url) {
		for _, version := range d.catalogs {
			// Where the method is the protocol's own, the path alone is the id.
			operations = append(operations, d.byName[cmp.Or(version.Match(c.method, path), strings.Trim(path, "/"))]...)
		}
		if strings.Trim(path, "/") == "" {
			for _, name := range word.FindAllString(strings.NewReplacer(`\n`, " ", `\t`, " ", `\r`, " ").Replace(string(c.body)), -1) {
				operations = append(operations, d.byWord[name]...)
			}
		}
	}
	return operations
}

// paths returns what follows the provider's base in an ad-hoc URL, in any environment.
func (d *directory) paths(written string) (paths []string) {
	written, _, _ = strings.Cut(strings.TrimSpace(written), "?")
	if written == "" {
		return nil
	}
	for _, env := range d.Environments.All() {
		bases := []string{d.Peek(&env, env.URL(d.provider))}
		if d.provider.URL == "" {
			for _, version := range d.catalogs {
				bases = append(bases, version.Servers...)
			}
		}
		for _, base := range bases {
			paths = append(paths, below(strings.TrimSuffix(base, "/"), d.Peek(&env, written))...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// below returns the ways to read an address as a path below a base. A variable that
// the manifest lacks, such as a collection's own, may stand for the base or for its origin.
func below(base, address string) []string {
	if rest, ok := strings.CutPrefix(address, base); ok && base != "" && (rest == "" || rest[0] == '/') {
		return []string{rest}
	}
	rest := leadingVariable.ReplaceAllString(address, "")
	if rest != "" && rest[0] != '/' {
		return nil
	}
	_, hostAndPath, _ := strings.Cut(base, "://")
	_, prefix, _ := strings.Cut(hostAndPath, "/")
	return []string{rest, strings.TrimPrefix(rest, "/"+prefix)}
}
