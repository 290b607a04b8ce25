package traffic_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// says is a node that the server answers with this status and body.
func says(id string, status int, body, rest string) string {
	return fmt.Sprintf("\n- {id: %s, endpointId: 'app:say', overrides: {query: {status: %d, body: '%s'}}, %s}", id, status, body, rest)
}

func removes(id, variable string) string {
	return fmt.Sprintf("\n- {id: %s, endpointId: 'app:remove', overrides: {pathVars: {id: '{{%s}}'}}}", id, variable)
}

func TestAChainSendsAndFailsAlikeAsAScenario(t *testing.T) {
	made, broken, fine := says("make", 201, `{"id": 7}`, "extract: {id: .id}"), says("broken", 500, "", ""), says("fine", 200, "", "")
	teardown := "\nteardown:" + removes("remove", "id")
	cases := []struct {
		name, chain, fails string
		requests           int
	}{
		{"maker", "inputs: {n: 5, own: mine}\nnodes:" + says("make", 201, `{"id": {{n}}}`, "extract: {id: .id}") + teardown, "", 2},
		{"faulty", "nodes:" + made + broken + fine + teardown, "broken", 3},
		{"never-made", "nodes:" + broken + made + teardown, "broken", 1},
		{"id-of-an-error", "nodes:" + says("make", 409, `{"id": 7}`, "extract: {id: .id}") + teardown, "make", 1},
		{"made-with-another-status", "nodes:" + says("make", 200, `{"id": 7}`, "expectStatus: 201, extract: {id: .id}") + teardown, "make", 2},
		{"made-but-wrong", "nodes:" + says("make", 200, `{"id": 7}`, "expect: {.id: 8}, extract: {id: .id}") + fine + teardown, "make: expect .id", 2},
		{"listed-error", "nodes:" + says("make", 409, `{"id": 7}`, "expectStatus: [201, 409], extract: {id: .id}") + teardown, "", 2},
		{"status-left-to-jq", "nodes:" + says("a", 404, "", "expect: {$status: 404}") + says("b", 500, "", "expect: {'$status < 500': true}"), "b: expect $status < 500", 2},
		{"nothing-there", "nodes:" + says("make", 200, `{"id": null}`, "extract: {id: .id}") + teardown, "make: extract id", 1},
		{"jq-error", "nodes:" + says("a", 200, `"private"`, "expect: {.id: null}"), "a: expect .id (the filter failed)", 1},
		{"goes-on", "nodes:" + says("a", 500, "", "onError: continue, extract: {id: .id}") + fine + removes("b", "id") + says("c", 200, "", ""), "a", 2},
		{"teardown-goes-on", "nodes:" + made + "\nteardown:" + broken + removes("a", "id") + says("b", 500, "", "onError: stop") + fine, "broken", 4},
		{"input-until-extracted", "inputs: {id: first}\nnodes:" + removes("a", "id") + broken + made + teardown, "broken", 3},
		{"numbers", "nodes:" + says("a", 200, `{"id": 9007199254740993, "p": 1.50, "o": {"b": 1, "a": [2]}}`,
			"extract: {id: .id, next: .id + 1, p: .p, o: .o, all: '.o[]'}, expect: {.p: 1.5, .o: {a: [2], b: 1}, '$vars.next - .id': 1, .id: '{{id}}'}") +
			"\n- {id: b, endpointId: 'app:post', overrides: {body: {n: '{{next}}', p: '{{p}}', o: '{{o}}', all: '{{all}}', text: 'o is {{o}}'}}}" +
			"\n- {id: c, endpointId: 'app:post', overrides: {body: '{{o}}'}}" + teardown, "", 4},
		{"asserts", "inputs: {least: 7}\nnodes:" + made + "\n- {id: a, kind: assert, that: '.id >= .least'}\n- {id: w, kind: wait, seconds: 0.01}" +
			"\n- {id: b, kind: assert, that: '(1, .least) < .id'}" + fine, "b: assert", 1},
		{"when", "nodes:" + made + says("a", 500, "", "when: .id == 8") + says("b", 200, "", "when: .id == 7"), "", 2},
		{"not-json", "nodes:\n- {id: a, endpointId: 'app:say', overrides: {query: {body: 'token=abc', type: text/html, gzip: 1, said: [x, y]}}, " +
			`extract: {id: '.[6:]'}, expect: {'$headers["x-said"]': 'x, y', '$vars.baseUrl | type': string}}` + teardown, "", 2},
		{"text-stays-text", "nodes:" + says("a", 200, `{"id": "\{{trace}}"}`, "extract: {id: .id}") + teardown, "", 2},
		{"cookies", "nodes:\n- {id: in, endpointId: 'app:say', sender: alice, overrides: {query: {cookie: [a=1, b=2, 'c=3; Path=/things']}}}" +
			says("same", 200, "", "sender: alice") + says("other", 200, "", "sender: bob") + says("nobody", 200, "", "sender: anonymous") +
			"\n- {id: own, endpointId: 'app:thing', sender: alice, overrides: {pathVars: {id: 1}, headers: {Cookie: a=mine}}}", "", 5},
		{"caller", "nodes:\n- {id: one, kind: chain, chain: maker}" + removes("a", "id") + "\n- {id: two, kind: chain, chain: maker, inputs: {n: '1{{id}}'}}" +
			"\nteardown:" + removes("b", "id") + removes("c", "own"), "", 7},
		{"callee-fails", "nodes:\n- {id: one, kind: chain, chain: faulty}\n- {id: two, kind: chain, chain: maker}\nteardown:" + removes("a", "own"), "one/broken", 3},
		{"caller-goes-on", "inputs: {id: kept}\nnodes:\n- {id: one, kind: chain, chain: never-made, onError: continue}" + removes("a", "id"), "one/broken", 2},
		{"call-in-teardown", "nodes:" + broken + made + "\nteardown:\n- {id: a, kind: chain, chain: maker, inputs: {n: '{{id}}'}}\n- {id: b, kind: chain, chain: maker, inputs: {n: 6}}", "broken", 3},
		{"prerun", "inputs: {id: kept}\nnodes:\n- {id: a, endpointId: 'app:thing', prerunChain: maker, overrides: {pathVars: {id: '{{id}}'}}}" + removes("b", "id"), "", 4},
		{"prerun-fails", "nodes:" + says("a", 200, "", "prerunChain: faulty") + says("b", 200, "", ""), "a/broken", 3},
	}
	var chains [][2]string
	for _, c := range cases {
		chains = append(chains, [2]string{c.name, c.chain})
	}
	th := newTheatre(t, chains...)
	plan := th.plan()
	for _, c := range cases {
		node, want := th.asChain(c.name), th.next("")
		where, got := whereFailed(th.asScenario(plan, c.name, 1)), th.next("")
		if failed, _, _ := strings.Cut(where, ":"); failed != node || where != c.fails || len(got) != c.requests {
			t.Errorf("%s failed at %q as a chain, and at %q after %d requests as a scenario; want %q after %d", c.name, node, where, len(got), c.fails, c.requests)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-chain +scenario):\n%s", c.name, diff)
		}
	}
}

const everywhere = `nodes:
- {id: get, endpointId: 'app:value', extract: {v: .v, p: .p}}
- {id: json, endpointId: 'app:post', overrides: {query: {q: '{{v}}', r: 'a {{v}}'}, body: {whole: '{{v}}', part: '"{{v}}"', 'k{{v}}': ['{{v}}', '{{p}}{{v}}']}}}
- {id: raw, endpointId: 'app:post', overrides: {body: '{"bare": {{v}}, "quoted": "{{v}}"}'}}
- {id: form, endpointId: 'app:form', overrides: {body: {a: '{{v}}', b: {c: '{{v}}'}}}}
- {id: text-form, endpointId: 'app:form', overrides: {body: 'a={{v}}&b=1'}}
- {id: xml, request: {method: POST, url: '{{baseUrl}}/say?q={{v}}', headers: {Content-Type: text/xml}, body: '<a>{{v}}</a>'}}
- {id: ad-hoc, request: {method: PUT, url: '{{baseUrl}}/things/{{p}}/x', body: 'just {{v}}'}}
- {id: styles, endpointId: 'app:thing', overrides: {pathVars: {id: '{{p}}'}, query: {next: '{{v}}', session: '{{v}}'}}}
- {id: headers, endpointId: 'app:thing', overrides: {pathVars: {id: 'n-{{p}}'}, headers: {X-Declared: '{{v}}', X-Own: 'Is {{v}}'}}}
`

func TestAnyValueIsWrittenAsAChainWritesIt(t *testing.T) {
	th := newTheatre(t, [2]string{"everywhere", everywhere})
	plan := th.plan()
	words := func(more ...string) *rapid.Generator[string] {
		pieces := slices.Concat(more, strings.Fields(`a Z 0 1.5 . " ' < & = ? # + ; : , @ $ % %41 { } [ {{p}} é 😀`))
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5), func(s []string) string { return strings.Join(s, "") })
	}
	answers := rapid.Custom(func(t *rapid.T) []byte {
		v := rapid.OneOf(words(" ", "/", `\`, "\t", "\r\n", "\x00", "\u2028").AsAny(), rapid.Int64().AsAny(), rapid.Float64Range(-9, 9).AsAny(), rapid.Bool().AsAny()).Draw(t, "v")
		answer, _ := json.Marshal(map[string]any{"v": v, "p": "x" + words(" ").Draw(t, "p")})
		return answer
	})
	for seed := range 30 {
		answer := answers.Example(seed)
		th.next(string(answer))
		node, want := th.asChain("everywhere"), th.next(string(answer))
		failed, _, _ := strings.Cut(whereFailed(th.asScenario(plan, "everywhere", 1)), ":")
		if diff := cmp.Diff(want, th.next("")); diff != "" || failed != node || len(want) < 8 {
			t.Fatalf("with %s it failed at %q as a chain, and at %q as a scenario (-chain +scenario):\n%s", answer, node, failed, diff)
		}
	}
}

func TestAValueCannotMoveItsRequest(t *testing.T) {
	th := newTheatre(t, [2]string{"use", `nodes:
- {id: get, endpointId: 'app:value', extract: {v: .}}
- {id: use, endpointId: 'app:thing', overrides: {pathVars: {id: '{{v}}'}}}`})
	plan := th.plan()
	for want, values := range map[string][]string{
		"use: {{v}} is not one segment of a path":         {`""`, `".."`, `"1/refund"`, `"a\\b"`, `"%2e%2e"`, `"a%252Fb"`, `"..;x"`, `"a\r\nHost: b"`},
		"use: its values make the path another route's":   {`"export"`, `"EXPORT"`},
		"use: {{v}} is a list or an object, outside JSON": {`[1, 2]`},
	} {
		for _, value := range values {
			th.next(value)
			if got, heard := whereFailed(th.asScenario(plan, "use", 1)), th.next(""); got != want || len(heard) != 1 {
				t.Errorf("with %s it sent %q and failed at %q; want %q", value, heard, got, want)
			}
		}
	}
}

func TestEachArrivalHasValuesAndCookiesOfItsOwn(t *testing.T) {
	th := newTheatre(t, [2]string{"fresh", `inputs: {name: 'u-{{$unique}}', user: {name: '{{name}}'}}
nodes:
- id: a
  endpointId: app:post
  overrides:
    query: {cookie: 'seen=1', body: '"{{name}}"'}
    body: {user: '{{user}}', ids: ['{{$uuid}}', '{{$guid}}', '{{$uuid}}'], trace: ['{{trace}}', '{{trace}}'], at: ['{{$timestamp}}', '{{$isoTimestamp}}', '{{$randomInt}}']}
  expect: {.: '{{name}}'}
- {id: b, kind: assert, that: .user.name == .name}
- {id: c, request: {method: GET, url: '{{baseUrl}}/things/{{name}}'}}
- {id: d, request: {method: GET, url: '{{baseUrl}}/things/{{name}}/{{$uuid}}'}}`}, [2]string{"short", "nodes:" + says("a", 200, "", "")})
	plan := th.plan()
	if plan.Rate != 30 {
		t.Errorf("journeys of 3 requests and of 1 come %v times a second, for 60 requests", plan.Rate)
	}
	m, heard := th.asScenario(plan, "fresh", 3), th.next("")
	var routes, values []string
	for _, route := range m.Routes {
		routes = append(routes, fmt.Sprint(route.Name, " ", route.Count))
	}
	if want := []string{"POST /say 3", "GET /things/{id} 3", "GET /things/u-{unique}/{uuid} 3"}; !slices.Equal(routes, want) || whereFailed(m) != "" {
		t.Fatalf("it counted %q, and failed at %q", routes, whereFailed(m))
	}
	body := regexp.MustCompile(`\{"user":\{"name":"(u-\w{8})"\},"ids":\["(.{36})","(.{36})","(.{36})"\],"trace":\["(t-\w{8})","(t-\w{8})"\],"at":\[\d{10},"20.{21}Z",\d+\]\}$`)
	for arrival := range slices.Chunk(heard, 3) {
		made := body.FindStringSubmatch(arrival[0])
		if made == nil || made[5] != made[6] || !strings.Contains(arrival[1], made[1]) || strings.Contains(arrival[0], "Cookie") {
			t.Fatalf("an arrival sent %q", arrival)
		}
		values = append(values, made[1:6]...)
	}
	if slices.Sort(values); len(slices.Compact(values)) != 15 {
		t.Errorf("a value came twice: %q", values)
	}
}

func TestAScenarioThatIsNotSentSaysWhy(t *testing.T) {
	get := "nodes:\n- {id: get, endpointId: 'app:value', extract: {v: .v}}\n- "
	const steers = "at the node n, a variable would choose"
	cases := [][3]string{
		{"branch", get + "{id: n, kind: branch, if: .v, then: end}", "at the node n, it branches"},
		{"inner", "nodes: [{id: call, kind: chain, chain: branch}]", "at the node call/n, it branches"},
		{"loop", get + "{id: n, kind: loop, times: 2, nodes: [{id: m, endpointId: 'app:say'}]}", "at the node n, it loops"},
		{"goto", get + "{id: n, endpointId: 'app:say', onError: {goto: end}}" + says("m", 200, "", ""), "at the node n, it jumps"},
		{"hook", get + "{id: n, endpointId: 'app:say', hooks: {post: '1'}}", "at the node n, a hook runs"},
		{"poll", get + "{id: n, kind: wait, endpointId: 'app:say', waitUntil: .done}", "at the node n, it polls"},
		{"stream", get + "{id: n, endpointId: 'app:events'}", "at the node n, its answer is a stream"},
		{"graphql", get + "{id: n, endpointId: 'graph:query.me'}", "at the node n, it is sent by graphql"},
		{"signed", get + "{id: n, endpointId: 'app:signed', overrides: {body: {v: '{{v}}'}}}", "at the node n, more of its request changes"},
		{"url", get + "{id: n, request: {method: GET, url: '{{v}}'}}", steers},
		{"after-host", get + "{id: n, request: {method: GET, url: '{{baseUrl}}{{v}}'}}", steers},
		{"header-name", get + "{id: n, endpointId: 'app:say', overrides: {headers: {'X-{{v}}': a}}}", steers},
		{"query-name", get + "{id: n, endpointId: 'app:say', overrides: {query: {'{{v}}': a}}}", steers},
		{"method", get + "{id: n, endpointId: 'app:post', overrides: {headers: {X-HTTP-Method-Override: '{{v}}'}}}", steers},
		{"form-method", get + "{id: n, endpointId: 'app:form', overrides: {body: {_method: '{{v}}'}}}", steers},
		{"borrows", "nodes: [{id: a, kind: chain, chain: signed-once, inputs: {w: 2}}]\nteardown: [{id: n, kind: chain, chain: signed-once}]", "at the node n, its input w"},
		{"idle", get + "{id: n, kind: wait, seconds: 1}", "60 arrivals would be in its waits"},
		{"slow", get + "{id: n, kind: wait, seconds: 31}", "more than 30s"},
		{"silent", "nodes: [{id: n, kind: assert, that: 'true'}]", "it sends no request"},
		{"wanting", "inputs: {n: null}\nnodes:" + says("a", 200, "", ""), "it needs the input n"},
		{"absent", "", `there is no chain "absent"`},
		{
			"unsafe", "nodes:" + says("a", 200, "1", "extract: {v: .}") + "\nteardown: [{id: n, endpointId: 'app:purge', overrides: {pathVars: {id: '{{v}}'}}}]",
			"load.safe_routes does not name POST /purge/{id}, which the node n sends",
		},
		{"any-route", get + "{id: n, request: {method: GET, url: '{{baseUrl}}/{{v}}'}}", "does not name GET /{v}"},
	}
	chains := [][2]string{{"signed-once", "inputs: {w: 1}\n" + get + "{id: n, endpointId: 'app:signed', overrides: {body: {v: '{{w}}'}}}"}}
	for _, c := range cases {
		chains = append(chains, [2]string{c[0], c[1]})
	}
	th := newTheatre(t, chains...)
	plan := th.plan()
	omitted := slices.Concat(plan.Unsendable, plan.Unsafe)
	if len(omitted) != len(cases) || len(plan.Unsafe) != 2 || len(plan.Journeys) != 1 || len(th.next("")) > 0 {
		t.Fatalf("it left out %v as unsendable, and %v as unsafe", plan.Unsendable, plan.Unsafe)
	}
	for i, c := range cases {
		if o := omitted[i]; o.Name != c[0] || !strings.Contains(o.Why, c[2]) || o.Fix == "" {
			t.Errorf("%s: got %+v, want %q", c[0], o, c[2])
		}
	}
}

func TestAFailureIsCountedUnderItsRouteAndItsJourney(t *testing.T) {
	th := newTheatre(t, [2]string{"long", "nodes: [{id: get, endpointId: 'app:value', expect: {length: 3}}]"})
	plan := th.plan()
	for value, where := range map[string]string{`"private"`: "get: expect length", strings.Repeat("1", 2<<20): "get: expect length (the answer has more than 1 MiB)"} {
		th.next(value)
		m, want := th.asScenario(plan, "long", 2), []load.Failure{{Cause: load.Unmet, Status: 200, Where: where, Count: 2}}
		if !slices.Equal(m.Routes[0].Failures, want) || !slices.Equal(m.Journeys[0].Failures, want) {
			t.Errorf("got %v and %v, want %v", m.Routes[0].Failures, m.Journeys[0].Failures, want)
		}
	}
}
