package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func chainRoutes() []route {
	return []route{{"GET /chains", listChains}, {"GET /chains/{name}", showChain}, {"POST /chains/{name}", showChain}, {"GET /chains/{name}/{run}", showChainRun}}
}

func chainPath(name string) string { return "chains/" + url.PathEscape(name) }

func listChains(r *request) (*view, error) {
	const newest = 10
	saved, err := invoke[api.Chains](r, "list_chains", api.ListChains{Page: api.Page{Limit: rowsPerPage, Offset: r.skipped()}})
	if err != nil {
		return nil, err
	}
	list := ui.Table("Chains", []string{"Chain", "About", "Inputs", "Nodes#"}, g.Map(saved.Chains, func(row api.ChainRow) g.Node {
		return ui.Row(h.A(h.Href(chainPath(row.Name)), h.Strong(g.Text(row.Name))),
			g.Group{g.If(row.Error != "", ui.Badge(ui.Bad, "broken")), g.Text(" " + row.Description + row.Error)}, h.Small(g.Text(strings.Join(row.Inputs, ", "))), ui.Number(strconv.Itoa(row.NodeCount)))
	}))
	if saved.Total == 0 {
		list = ui.Empty("No chain is saved", ui.Prose("A chain is requests that use each other's answers. Ask an agent to save one, or write one in `.greenroom/chains`."))
	}
	runs, _, err := chainRunTable(r, "", 0, newest)
	return &view{title: "Chains", lead: g.Text("Saved flows of requests, and their latest runs by anyone."), body: g.Group{list, r.turnPages(rowsPerPage, saved.Total), runs}}, err
}

// chainRunTable is nil where there are no runs.
func chainRunTable(r *request, name string, offset, limit int) (table g.Node, total int, err error) {
	var runs []*store.ChainRun
	err = r.call.Store.View(func(tx *store.Tx) (err error) {
		runs, total, err = tx.ChainRuns(name, offset, limit)
		return err
	})
	rows := g.Map(runs, func(run *store.ChainRun) g.Node {
		return ui.Row(h.A(h.Href(chainPath(run.Chain)+"/"+run.ID), g.Text(run.Chain), ui.Unseen(", "+run.ID)), g.Group{chainVerdict(run), g.If(run.FailedNode != "", h.Small(g.Text(" at "+run.FailedNode)))},
			ui.When(run.At), g.Text(run.Environment), g.Text(run.Client), ui.Number(tookText(run.DurationMs)))
	})
	return g.If(len(runs) > 0, g.Group{h.H2(g.Text("Runs")), ui.Table("Runs", []string{"Run", "Result", "When", "Environment", "By", "Time#"}, rows)}), total, err
}

func chainVerdict(run *store.ChainRun) g.Node {
	switch run.Status {
	case chain.Passed:
		return ui.Badge(ui.Good, run.Status)
	case chain.TimedOut:
		return ui.Badge(ui.Bad, "timed out")
	}
	return ui.Badge(ui.Bad, run.Status)
}

func showChain(r *request) (*view, error) {
	const size = 10
	files := chain.Load(r.call.Dir)
	c, err := files.Find(r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	env, err := r.destination()
	if err != nil {
		return nil, err
	}
	var refusal g.Node
	shown := digestOfChains(files)
	if r.Method == http.MethodPost && r.PostFormValue("shown") != shown {
		refusal = ui.Notice(ui.Warn, g.Text("A chain changed after this page was shown, so nothing was sent."))
	} else if r.Method == http.MethodPost {
		result, err := r.server.app.API.RunChain(r.Context(), r.call, &api.RunChain{Name: c.Name, Inputs: chainInputs(r, c), Environment: env.Name})
		if err == nil {
			return goTo(chainPath(c.Name) + "/" + result.Record)
		}
		refusal = r.refusal(err)
	}
	runs, total, err := chainRunTable(r, c.Name, r.skipped(), size)
	return &view{
		title: c.Name, lead: g.If(c.Description != "", g.Text(c.Description)),
		body: g.Group{refusal, chainForm(r, c, env, shown), chainFigure(c.Outline(files, r.call.Host.Redactor), false), runs, r.turnPages(size, total)},
	}, err
}

// digestOfChains is of them all, since one may call another. An agent can rewrite any while the page is open.
func digestOfChains(files chain.Files) string {
	var written []string
	for _, file := range files {
		one, _ := text.Marshal(file.Chain) // it was decoded from JSON
		written = append(written, string(one))
	}
	return project.Digest(written...)
}

func chainForm(r *request, c *chain.Chain, env *project.Environment, shown string) g.Node {
	needed := c.Needs(env, nil)
	var fields g.Group
	for name, value := range c.Inputs.All() {
		label, hint := name, r.call.Host.Redactor.String(text.Plain(value))
		if slices.Contains(needed, name) {
			label, hint = name+" · required", ""
		} else if value.Kind() == 'n' {
			hint = "the environment's"
		}
		fields = append(fields, ui.Field(label, "input."+name, r.typed("input."+name, ""), h.Placeholder(hint)))
	}
	return ui.Post(chainPath(c.Name), h.Class("card"), ui.Hidden("shown", shown), g.If(len(fields) > 0, h.Div(h.Class("filters"), fields)), sendButton("Run", env))
}

// chainInputs leaves out a field that is empty, which then has its default.
func chainInputs(r *request, c *chain.Chain) (inputs send.Members) {
	for name := range c.Inputs.All() {
		if typed := r.typed("input."+name, ""); typed != "" {
			inputs = inputs.With(name, send.JSONOrText(typed))
		}
	}
	return inputs
}

func showChainRun(r *request) (*view, error) {
	var run *store.ChainRun
	err := r.call.Store.View(func(tx *store.Tx) (err error) {
		run, err = tx.ChainRun(r.PathValue("run"))
		return err
	})
	if run == nil || err != nil {
		return nil, cmp.Or[error](err, fault.NotFound.New("that run of a chain is not kept").Then("Choose a newer one under Chains."))
	}
	var outline chain.Outline
	err = json.Unmarshal(run.Outline, &outline, text.Lenient())
	by := g.Text(run.Client)
	if run.Session != "" {
		by = h.A(h.Href("activity/"+url.PathEscape(run.Session)), by)
	}
	return &view{
		title:   "A run of " + run.Chain,
		lead:    g.Group{chainVerdict(run), g.Text(" " + tookText(run.DurationMs) + " in " + run.Environment + ", by "), by, g.Text(", "), ui.When(run.At)},
		actions: h.A(h.Class("button"), h.Href(chainPath(run.Chain)), g.Text("Open the chain")),
		body:    g.Group{g.If(run.Error != "", ui.Notice(ui.Bad, h.Strong(g.Text(run.FailedNode+": ")), g.Text(run.Error))), chainFigure(&outline, true)},
	}, err
}
