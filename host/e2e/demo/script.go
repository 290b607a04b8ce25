package main

import (
	"slices"
	"strconv"
)

// A step is one tool call.
type step struct {
	title      string
	tool, args string
	// migration is what the agent writes to a new one first.
	migration string
	// show holds the gjson paths to print from the result, a line each.
	show []string
	// want is the text that the result must have at some gjson paths.
	want map[string]string
	// asks is how many questions the person must get.
	asks int
}

// script leaves out the steps that run the shop where the machine cannot seal it.
func script(seals bool) []step {
	if !seals {
		return slices.Concat(calling(), []step{report(4, 1)})
	}
	return slices.Concat(calling(), running(), []step{report(5, 2)})
}

func calling() []step {
	return []step{
		{
			title: "The agent says what it is here for",
			tool:  "start_session", args: `{"title": "Order two mugs"}`,
			show: []string{"{id,status}"},
			want: map[string]string{"status": "open"},
		},
		{
			title: "It searches in plain words",
			tool:  "list_endpoints", args: `{"query": "create a new order"}`,
			show: []string{"endpoints.#.{id,method,path,summary}"},
			want: map[string]string{"endpoints.0.id": "shop:createOrder"},
		},
		{
			title: "It reads what the endpoint takes",
			tool:  "describe_endpoint", args: `{"endpointId": "shop:createOrder"}`,
			show: []string{"bodySchema.properties.{sku}", "bodySchema.properties.{quantity}", "{exampleBody}"},
			want: map[string]string{"bodySchema.required.0": "sku"},
		},
		{
			title: "It sends, and nothing goes out until the person agrees",
			tool:  "send_request", args: `{"endpointId": "shop:createOrder", "overrides": {"body": {"sku": "A1", "quantity": 2}}}`,
			show: []string{"{status,runId}", "body.@fromstr"},
			want: map[string]string{"status": "201"},
			asks: 2,
		},
		{
			title: "It reads only what it needs",
			tool:  "send_request", args: `{"endpointId": "shop:listProducts", "select": ".items[] | select(.priceCents < 800) | .name"}`,
			show: []string{"{status,body}"},
			want: map[string]string{"status": "200", "body.#": "3"},
		},
		{
			tool: "send_request", args: `{"endpointId": "shop:listOrders", "expect": {".total": 1, ".items[0].quantity": 2}}`,
			show: []string{"{status,expect}"},
			want: map[string]string{"expect.passed": "2"},
		},
		{
			title: "It never sees the key, even when the server says it back",
			tool:  "send_request", args: `{"endpointId": "shop:getProduct", "overrides": {"pathVars": {"sku": "{{apiKey}}"}}}`,
			show: []string{"{status}", "body.@fromstr"},
			want: map[string]string{"body.@fromstr.message": `product "****": not found`},
		},
		{
			title: "It needs data like production's, and asks what masking would do",
			tool:  "inspect_data_masking", args: `{"project_id": "shop", "question": "plan", "table": "users"}`,
			show: []string{"{verdict,summary}", `columns.#(transform!="keep")#.{column,transform}`},
			want: map[string]string{"verdict": "PASS", `columns.#(column=="public.users.email").transform`: "email"},
		},
		{
			title: "It makes a golden: a copy that is masked on its way in, with every row verified",
			tool:  "prepare_golden", args: `{"project_id": "shop", "action": "refresh", "wait_seconds": 45}`,
			show: []string{"{verdict,golden}", "{summary}"},
			want: map[string]string{"verdict": "PASS"},
		},
		{
			title: "It checks the shop's invariants on a branch of that, and is shown no row",
			tool:  "check_data_invariants", args: `{"project_id": "shop"}`,
			show: []string{"{verdict,summary}", "invariants"},
			want: map[string]string{"verdict": "PASS", "invariants.#": "2"},
		},
		{
			title:     "It writes a migration, and rehearses it: at production's size it would stop every order",
			migration: "CREATE INDEX orders_created_at_idx ON orders (created_at);",
			tool:      "rehearse_migration_safety", args: `{"project_id": "shop", "wait_seconds": 45}`,
			show: []string{"{verdict}", "findings.items.0.{rule,where}", "findings.items.0.{title}", "findings.items.0.{fix}"},
			want: map[string]string{"verdict": "FAIL", "findings.items.0.rule": "lock_held"},
		},
		{
			title:     "It writes it the safe way",
			migration: "SET lock_timeout = '5s';\nCREATE INDEX CONCURRENTLY orders_created_at_idx ON orders (created_at);",
			tool:      "rehearse_migration_safety", args: `{"project_id": "shop", "wait_seconds": 45}`,
			show: []string{"{verdict,summary}", `evidence.items.#(kind=="lock").{detail}`},
			want: map[string]string{"verdict": "PASS", "findings.total": "0"},
		},
	}
}

func running() []step {
	return []step{
		{
			title: "It runs the shop on that copy, sealed, with the migration applied",
			tool:  "start_environment", args: `{"project_id": "shop", "wait_seconds": 45}`,
			show: []string{"{verdict,summary}"},
			want: map[string]string{"verdict": "PASS"},
		},
		{
			title: "It orders there, unasked, and gets the answer's shape and none of its values",
			tool:  "send_request", args: `{"endpointId": "shop:createOrder", "environment": "rehearsal", "overrides": {"body": {"sku": "A1"}}}`,
			show: []string{"{status}", "body"},
			want: map[string]string{"status": "201", "body.keys.totalCents": "number"},
		},
		{
			title: "The shop mailed a receipt, which reached nobody",
			tool:  "read_captured_messages", args: `{"project_id": "shop", "wait_seconds": 10}`,
			show: []string{"messages.#.{provider,subject,link}"},
			want: map[string]string{"messages.0.link": "https://shop.example/orders/2001"},
		},
		{
			tool: "inspect_egress_firewall", args: `{"project_id": "shop"}`,
			show: []string{"{verdict,summary}", "hosts"},
			want: map[string]string{"verdict": "PASS", "counts.capture": "1"},
		},
		{
			tool: "teardown_environment", args: `{"project_id": "shop", "branch": "default"}`,
			show: []string{"{verdict,summary}"},
			want: map[string]string{"verdict": "PASS"},
		},
	}
}

func report(sends, writes int) step {
	return step{
		title: "It reports back, and the session stays in the history",
		tool:  "end_session", args: `{"summary": "Ordered two enamel mugs, made a golden, and rehearsed an index."}`,
		show: []string{"{status,totals}", "runs.#.{id,method,path,status}"},
		want: map[string]string{"status": "ended", "totals.sends": strconv.Itoa(sends), "totals.writes": strconv.Itoa(writes)},
	}
}
