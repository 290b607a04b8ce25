package api

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/api/collection"
	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/api/step"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (s *Service) requestTools() []*tool.Tool {
	return []*tool.Tool{
		tool.New(tool.Spec{
			Name: "list_requests", Title: "List saved requests",
			Description: "The team's saved requests. Send one by its id, as requestId.",
		}, listRequests),
		tool.New(tool.Spec{
			Name: "get_request", Title: "Read a saved request",
			Description: "One saved request in full.",
		}, getRequest),
		tool.New(tool.Spec{
			Name: "save_request", Title: "Save a request", Effect: tool.Sets, Asks: true,
			Description: "Save a request as a test, replacing one of its name. Asks first.",
		}, s.saveRequest),
	}
}

// ListRequests are the arguments of list_requests.
type ListRequests struct {
	Query string `json:"query,omitempty" max:"500"`
	Page
}

// A RequestRow is one saved request in a list.
type RequestRow struct {
	ID         string `json:"id"`
	Name       string `json:"name,omitempty"`
	EndpointID string `json:"endpointId,omitempty"`
	Method     string `json:"method,omitempty"`
	URL        string `json:"url,omitempty"`
}

// Requests is the result of list_requests.
type Requests struct {
	Requests []RequestRow `json:"requests"`
	Total    int          `json:"total"`
	// Warnings name the files that are left out.
	Warnings []string `json:"warnings,omitempty"`
}

func listRequests(_ context.Context, call *tool.Call, in *ListRequests) (*Requests, error) {
	out, library := &Requests{}, collection.Load(call.Dir)
	for _, file := range library.Files {
		if file.Err != nil {
			out.Warnings = append(out.Warnings, call.Host.Redactor.String(fault.From(file.Err).Detail))
		}
	}
	matching := slices.DeleteFunc(library.Entries(), func(entry *collection.Entry) bool {
		all := strings.ToLower(strings.Join([]string{entry.ID, entry.Name, entry.EndpointID, entry.Method, send.ScrubURL(call.Host.Redactor, entry.URL)}, " "))
		return slices.ContainsFunc(strings.Fields(strings.ToLower(in.Query)), func(word string) bool { return !strings.Contains(all, word) })
	})
	for _, entry := range paged(matching, in.Page) {
		out.Requests = append(out.Requests, RequestRow{entry.ID, text.Line(entry.Name, 200), entry.EndpointID, entry.Method, text.Line(send.ScrubURL(call.Host.Redactor, entry.URL), 300)})
	}
	out.Total = len(matching)
	return out, nil
}

// GetRequest are the arguments of get_request.
type GetRequest struct {
	RequestID string `json:"requestId" min:"1" max:"1000"`
}

// A SavedRequest is the result of get_request.
type SavedRequest struct {
	ID   string `json:"id"`
	File string `json:"file"`
	// Request is as save_request takes it.
	Request collection.Request `json:"request"`
	// Defaults are those of its collection and folders, from the outside in. Of their variables there are only the names.
	Defaults []collection.Defaults `json:"defaults,omitempty"`
	VarKeys  []string              `json:"varKeys,omitempty"`
}

func getRequest(_ context.Context, call *tool.Call, in *GetRequest) (*SavedRequest, error) {
	entry, err := collection.Load(call.Dir).Find(in.RequestID)
	if err != nil {
		return nil, fault.AtField(err, "requestId")
	}
	out, scrubber := &SavedRequest{ID: entry.ID, File: entry.File.Path, Request: entry.Distinct()}, &collection.Scrubber{Redactor: call.Host.Redactor}
	for _, defaults := range entry.Defaults {
		out.VarKeys, defaults.Vars = append(out.VarKeys, defaults.Vars.Names()...), nil
		scrubber.Values(new(string), &defaults.Query, &defaults.Headers, new(jsontext.Value))
		if written, _ := text.Marshal(defaults); string(written) != "{}" { // it was decoded from JSON
			out.Defaults = append(out.Defaults, *defaults)
		}
	}
	return out, scrubber.Request(&out.Request)
}

// SaveRequest are the arguments of save_request.
type SaveRequest struct {
	Request collection.Request `json:"request" fold:"true" doc:"name; endpointId and overrides, or method, url, headers, body; sender, expectStatus, expect, extract, prerunChain"`
	Folder  string             `json:"folder,omitempty" max:"500" doc:"collection/folder"`
	Overlay bool               `json:"overlay,omitzero" doc:"Save as the endpoint's own defaults"`
}

func (s *Service) saveRequest(ctx context.Context, call *tool.Call, in *SaveRequest) (*Saved, error) {
	request, scrubber := &in.Request, &collection.Scrubber{Redactor: call.Host.Redactor}
	if mistake := request.Mistake(); mistake != "" {
		return nil, fault.InvalidArgument.New("the request %s", mistake).At("request")
	}
	if err := cmp.Or(scrubber.Request(request), s.checkRequest(ctx, call, request)); err != nil {
		return nil, err
	}
	noun, work := "request", func() (*collection.Edit, error) { return collection.PutRequest(call.Dir, in.Folder, *request) }
	if in.Overlay {
		if request.EndpointID == "" || in.Folder != "" || len(request.ExpectStatus)+len(request.Expect)+len(request.Extract) > 0 {
			return nil, fault.InvalidArgument.New("an overlay has an endpointId, and no folder or checks").At("overlay").Then("Leave overlay out to save an ordinary request.")
		}
		overlay := collection.Overlay{Overrides: request.Values(), Settings: request.Settings}
		noun, work = "overlay of", func() (*collection.Edit, error) { return collection.PutOverlay(call.Dir, request.EndpointID, overlay) }
	}
	saved, err := save(ctx, call, noun, in, work)
	if err == nil && len(scrubber.Replaced) > 0 {
		saved.Notes = []string{"The file has a variable in place of each of these credentials: " + text.List(scrubber.Replaced) +
			". Any that the environment lacks needs a secret in greenroom.yaml; or use a sender instead."}
	}
	return saved, err
}

// checkRequest finds what would keep a request from ever being sent, and gives its endpoint the whole id.
func (s *Service) checkRequest(ctx context.Context, call *tool.Call, request *collection.Request) error {
	env, _, err := working(call)
	if err != nil {
		return err
	}
	built, err := step.NewSource(s.Survey(call.Access, env)).Build(ctx, step.Spec{Entry: &collection.Entry{Request: request}})
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Field != "" {
		return failure.At("request." + failure.Field)
	} else if err != nil {
		return err
	}
	if built.Endpoint != nil {
		request.EndpointID = built.Endpoint.ID()
	}
	if name := request.PrerunChain; name != "" && name != collection.None {
		_, err = chain.Load(call.Dir).Find(name)
	}
	return cmp.Or(fault.AtField(err, "request.prerunChain"), built.CheckHooks())
}
