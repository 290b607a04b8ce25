package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A server is one way to run one MCP server, with the requests that do each job on it.
type server struct {
	name    string
	command []string
	// dir is where it runs, and its home.
	dir string
	// checkout, if set, is where it runs instead.
	checkout string
	// manifest is Greenroom's.
	manifest string
	// env is added to its environment.
	env []string
	// cold servers start with no state.
	cold bool

	// before is sent once, ahead of the calls.
	before []request
	// search finds "create an issue".
	search request
	// learn is all that an agent reads to find that endpoint and see what it takes.
	learn []request
	call  request
}

const manifest = `name: bench
providers:
  github: {kind: openapi, source: %q, url: %q}
environments:
  local: {approval: never}
`

func (b *bench) greenroom(name string, cold bool) *server {
	search := toolCall("list_endpoints", `{"query":"create an issue"}`, `github:issues/create\"`)
	return &server{
		name: name, cold: cold, dir: filepath.Join(b.dir, name),
		command:  []string{filepath.Join(b.bin, "greenroom"), "mcp"},
		manifest: fmt.Sprintf(manifest, b.specFile(), b.api.URL),
		before:   []request{toolCall("start_session", `{"title":"bench"}`, "sessionId")},
		search:   search,
		learn:    []request{listTools("describe_endpoint"), search, toolCall("describe_endpoint", `{"endpointId":"github:issues/create"}`, "assignees")},
		call:     toolCall("send_request", `{"endpointId":"github:rate-limit/get"}`, callMark),
	}
}

// ours returns Greenroom with its catalogue cached, and with nothing cached.
func (b *bench) ours(ctx context.Context) (cached, cold *server, err error) {
	cached = b.greenroom("cached", false)
	c, err := cached.start(ctx)
	if err != nil {
		return nil, nil, err
	}
	_, err = c.do(cached.search)
	return cached, b.greenroom("cold", true), errors.Join(err, c.close())
}

// peers returns the peer in each of its modes. Every row is compared with the better one.
func (b *bench) peers() []*server {
	mode := func(tools string) *server {
		return &server{name: tools + " mode", dir: filepath.Join(b.dir, tools), command: []string{
			"node", filepath.Join(b.node, "node_modules", "@ivotoby", "openapi-mcp-server", "bin", "mcp-server.js"),
			"--api-base-url", b.api.URL, "--openapi-spec", b.specFile(), "--tools", tools, "--verbose", "false",
		}}
	}
	// It has no search: the agent reads the whole list.
	dynamic := mode("dynamic")
	dynamic.search = toolCall("list-api-endpoints", `{}`, `issues/create\"`)
	dynamic.learn = []request{
		listTools("get-api-endpoint-schema"), dynamic.search,
		toolCall("get-api-endpoint-schema", `{"endpoint":"/repos/{owner}/{repo}/issues"}`, "assignees"),
	}
	dynamic.call = toolCall("invoke-api-endpoint", `{"endpoint":"`+callPath+`","method":"GET"}`, callMark)

	all := mode("all")
	all.search = listTools("can create an issue")
	all.learn = []request{all.search}
	all.call = toolCall("rate-limit-get", `{}`, callMark)
	return []*server{dynamic, all}
}

// start runs the server, and shakes hands with it.
func (s *server) start(ctx context.Context) (*client, error) {
	if s.cold {
		if err := os.RemoveAll(s.dir); err != nil {
			return nil, err
		}
	}
	err := os.MkdirAll(s.dir, 0o755)
	if err == nil && s.manifest != "" {
		err = os.WriteFile(filepath.Join(s.dir, "greenroom.yaml"), []byte(s.manifest), 0o644)
	}
	if err != nil {
		return nil, err
	}
	return dial(s.name, s.commandFor(ctx, s.command[1:]...))
}

func (s *server) commandFor(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.command[0], args...)
	cmd.Dir = cmp.Or(s.checkout, s.dir)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "GREENROOM_HOME=" + filepath.Join(s.dir, "state"), "CLIENT_SECRET=a-secret-for-the-bench"}
	cmd.Env = append(cmd.Env, s.env...)
	return cmd
}
