package console

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	g "maragu.dev/gomponents"

	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

// A request is one of a person's, inside the registry's frame.
type request struct {
	*http.Request

	server *Server
	call   *tool.Call
	// accepted says that the manifest is as a person has accepted it.
	accepted bool
}

// A view is the answer to one: a page, the place to go next, or a file.
type view struct {
	title string
	// lead is a sentence under the title, and actions are beside it.
	lead, actions, body g.Node
	status              int

	next string
	file http.HandlerFunc
}

func goTo(next string) (*view, error) { return &view{next: next}, nil }

// invoke runs a tool as the person.
func invoke[Out, In any](r *request, name string, in In) (*Out, error) {
	args, err := text.Marshal(in)
	if err == nil {
		args, err = r.server.app.Run(r.Context(), r.call, name, r.server.app.WithProject(name, args))
	}
	if err != nil {
		return nil, err
	}
	out := new(Out)
	return out, json.Unmarshal(args, out, text.Lenient())
}

func (s *Server) handler(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, asked *http.Request) {
		frame, r, v := s.app.Look, &request{Request: asked, server: s}, &view{}
		if asked.Method == http.MethodPost {
			frame = s.app.Do
		}
		page := ui.Page{Root: s.root, Menu: menu(), Path: strings.TrimPrefix(asked.URL.Path, "/")}
		caller := &approval.Caller{Front: "console", Client: "greenroom-console", Connection: "console", Person: true}
		err := frame(caller, strings.TrimPrefix(route.pattern, "POST /"), func(call *tool.Call) (err error) {
			if r.call = call; call.ProjectErr != nil {
				return call.ProjectErr
			}
			// A page that is left open must not run what an agent has since written in the manifest.
			if r.accepted = call.Ledger.Accepted(call.Terms()); !r.accepted {
				call.Barred = fault.NotAccepted.New("this needs the manifest's secrets, commands or plugins, and you have not accepted it as it is now").Then("Review it under Approvals.")
			}
			v, err = route.serve(r)
			r.describe(&page)
			return err
		})
		if err != nil {
			v = failed(fault.From(err), page.Current())
		}
		switch {
		case v.file != nil:
			v.file(w, asked)
		case v.next != "":
			http.Redirect(w, asked, s.root+v.next, http.StatusSeeOther)
		default:
			page.Title, page.Lead, page.Actions, page.Body = v.title, v.lead, v.actions, v.body
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.WriteHeader(cmp.Or(v.status, http.StatusOK))
			_ = page.Render(w) // the tab may have been closed
		}
	}
}

// describe fills in what every page says of the project.
func (r *request) describe(page *ui.Page) {
	page.Project, page.Waiting, page.Aside = r.call.Name, len(r.call.Pending()), r.picker()
}

// failed is a page like any other, since most failures say what to set up next.
func failed(failure *fault.Error, section string) *view {
	v := &view{title: cmp.Or(section, "That did not work"), body: ui.Problem(failure.Detail, fault.ForAPerson(failure.Next), string(failure.ID))}
	if failure.ID == fault.Internal {
		v.status = http.StatusInternalServerError
	}
	return v
}
