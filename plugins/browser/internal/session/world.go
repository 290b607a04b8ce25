package session

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/cdp"
)

const worldName = "greenroom"

//go:embed scripts
var scripts embed.FS

// script joins files into one scope.
func script(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		file, _ := scripts.ReadFile("scripts/" + name + ".js")
		text.Write(file)
	}
	return "(() => {\n" + text.String() + "})()"
}

// A world is where the scripts run in one document. It shares the page's elements, and none of its JavaScript.
type world struct {
	tab *tab
	id  int
	// introduced has the closed shadow roots and the frames that its scripts know.
	introduced map[int]bool
	// stale is when it is worth looking for more of those.
	stale time.Time
}

type contextEvent struct {
	Context struct {
		ID      int
		Name    string
		AuxData struct{ FrameID string }
	}
}

func (t *tab) worldMade(p contextEvent) {
	if c := p.Context; c.Name == worldName {
		t.worlds[c.AuxData.FrameID] = &world{tab: t, id: c.ID, introduced: map[int]bool{}}
	}
}

// errMoved is for a document that has gone. Like any refusal of the browser's, it is a reason to look again.
var errMoved = &cdp.Error{Message: "the page has changed"}

func (t *tab) world(frame string) (w *world, err error) {
	t.session.locked(func() { w = t.worlds[frame] })
	if w == nil {
		return nil, errMoved
	}
	return w, nil
}

// invoke runs one of the scripts' functions. Its arguments travel as values, never as code.
func (w *world) invoke(ctx context.Context, name string, byValue bool, args []cdp.Args) (remote, error) {
	var reply struct {
		Result           remote
		ExceptionDetails *exception
	}
	err := w.tab.send("Runtime.callFunctionOn", cdp.Args{
		"functionDeclaration": "(...args) => greenroom." + name + "(...args)", "executionContextId": w.id,
		"arguments": args, "returnByValue": byValue, "awaitPromise": true,
	}).Wait(ctx, &reply)
	if err == nil && reply.ExceptionDetails != nil {
		err = &cdp.Error{Message: fmt.Sprintf("%s: %s", name, reply.ExceptionDetails.Exception)}
	}
	return reply.Result, err
}

func call[R any](ctx context.Context, w *world, name string, values ...any) (result R, err error) {
	args := []cdp.Args{}
	for _, value := range values {
		args = append(args, cdp.Args{"value": value})
	}
	returned, err := w.invoke(ctx, name, true, args)
	if err != nil || returned.Value == nil {
		return result, err
	}
	return result, json.Unmarshal(returned.Value, &result)
}

// A node is one of the browser's own account of a document, which has what scripts are not shown.
type node struct {
	BackendNodeID           int
	FrameID, ShadowRootType string
	Children, ShadowRoots   []node
	ContentDocument         *node
}

// reveal introduces closed shadow roots and frames to the scripts of the documents that they are in.
// That takes long on a large page, so it is not done at every try, unless nothing may be missed.
func (t *tab) reveal(ctx context.Context, top *world, thorough bool) error {
	began := time.Now()
	if !thorough && began.Before(top.stale) {
		return nil
	}
	defer func() { top.stale = time.Now().Add(min(10*time.Since(began), 2*time.Second)) }()
	var document struct{ Result remote }
	if err := t.send("Runtime.evaluate", cdp.Args{"expression": "document", "contextId": top.id}).Wait(ctx, &document); err != nil {
		return err
	}
	var raw json.RawMessage
	if err := t.send("DOM.describeNode", cdp.Args{"objectId": document.Result.ObjectID, "depth": maxDepth, "pierce": true}).Wait(ctx, &raw); err != nil {
		return err
	}
	if !bytes.Contains(raw, []byte(`"shadowRootType":"closed"`)) && !bytes.Contains(raw, []byte(`"contentDocument":`)) {
		return nil
	}
	var tree struct{ Node node }
	if err := json.Unmarshal(raw, &tree); err != nil {
		return err
	}
	top.introduce(ctx, &tree.Node)
	return ctx.Err()
}

// maxDepth keeps a reply within the nesting that the protocol can carry.
const maxDepth = 90

// introduce passes over a node that has gone meanwhile.
func (w *world) introduce(ctx context.Context, n *node) {
	if (n.ShadowRootType == "closed" || n.ContentDocument != nil) && !w.introduced[n.BackendNodeID] {
		var resolved struct{ Object remote }
		if w.tab.send("DOM.resolveNode", cdp.Args{"backendNodeId": n.BackendNodeID, "executionContextId": w.id}).Wait(ctx, &resolved) == nil {
			_, err := w.invoke(ctx, "introduce", true, []cdp.Args{{"objectId": resolved.Object.ObjectID}, {"value": n.FrameID}})
			w.introduced[n.BackendNodeID] = err == nil
		}
	}
	if n.ContentDocument != nil {
		if inner, err := w.tab.world(n.FrameID); err == nil {
			inner.introduce(ctx, n.ContentDocument)
		}
	}
	for _, nodes := range [][]node{n.ShadowRoots, n.Children} {
		for i := range nodes {
			w.introduce(ctx, &nodes[i])
		}
	}
}
