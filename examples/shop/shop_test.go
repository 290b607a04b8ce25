package main

import (
	"bufio"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest/pgtest"
)

func newDatabase(t *testing.T) string {
	t.Helper()
	return pgtest.Shared(t).NewDatabase(t).URL
}

func start(t *testing.T) string {
	t.Helper()
	return startOn(t, newDatabase(t))
}

// startOn runs the shop until the test ends, and returns the URL that it printed.
func startOn(t *testing.T, database string) string {
	t.Helper()
	printed, stdout := io.Pipe()
	done := make(chan error, 1)
	go func() {
		defer stdout.Close()
		done <- run(t.Context(), "0", database, stdout)
	}()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	line, _ := bufio.NewReader(printed).ReadString('\n')
	if !regexp.MustCompile(`^shop listening on http://127\.0\.0\.1:\d+\n$`).MatchString(line) {
		t.Fatalf("the shop printed %q", line)
	}
	return strings.Fields(line)[3]
}

func newRequest(t *testing.T, base, route, body string) *http.Request {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(t.Context(), method, base+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	return req
}

// A step is a request, and the status and pattern that its answer must match.
type step struct {
	route, body string
	status      int
	want        string
}

func play(t *testing.T, base string, steps ...step) {
	t.Helper()
	for _, s := range steps {
		resp, err := http.DefaultClient.Do(newRequest(t, base, s.route, s.body))
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if resp.StatusCode != s.status || !regexp.MustCompile(s.want).Match(got) {
			t.Errorf("%s %.50s: got %d %s, want %d %s", s.route, s.body, resp.StatusCode, got, s.status, s.want)
		}
	}
}

func TestProductsCanBeSearchedAndPaged(t *testing.T) {
	play(t, start(t),
		step{"GET /products", "", 200, `"A1".*"E2".*"total":12`},
		step{"GET /products?q=MUG&limit=1&offset=1", "", 200, `^{"items":\[{"sku":"A3"[^{]*\],"total":2}`},
		step{"GET /products?offset=99", "", 200, `{"items":\[\],"total":12}`},
		step{"GET /products?limit=0", "", 400, `"field":"limit"`},
		step{"GET /products/A1", "", 200, `"name":"Enamel mug"`},
		step{"GET /products?q=%25", "", 200, `"total":0`},
		step{"GET /products?q=%00", "", 200, `{"items":\[\],"total":0}`},
		step{"GET /products/%FF", "", 404, `"code":"not_found"`},
		step{"GET /products/Z9", "", 404, `"code":"not_found"`},
	)
}

func TestAnOrderFromPlacingToCancelling(t *testing.T) {
	play(t, start(t),
		step{"POST /orders", `{"sku":"A1","quantity":2}`, 201, `"id":1,.*"totalCents":2400,"state":"new","createdAt":"[-\d]+T[:\d]+Z"`},
		step{"POST /orders", `{"sku":"B1"}`, 201, `"id":2,.*"quantity":1,`},
		step{"GET /orders/1", "", 200, `"sku":"A1"`},
		step{"DELETE /orders/1", "", 204, `^$`},
		step{"DELETE /orders/1", "", 404, `order 1: not found`},
		step{"GET /orders/1", "", 404, `order 1: not found`},
		step{"GET /orders/first", "", 404, `not_found`},
		step{"GET /orders", "", 200, `^{"items":\[{"id":2,.*"total":1}`},
		step{"GET /users/1/orders", "", 200, `^{"items":\[{"id":2,.*"total":1}`},
		step{"GET /users/2/orders", "", 200, `"total":0}`},
	)
}

func TestASecondShopMigratesNothingAndHasTheFirstOnesOrders(t *testing.T) {
	database := newDatabase(t)
	play(t, startOn(t, database), step{"POST /orders", `{"sku":"A1"}`, 201, ""})
	play(t, startOn(t, database), step{"GET /orders", "", 200, `"total":1}`}, step{"GET /products", "", 200, `"total":12}`})
}

func TestNoDatabaseSaysWhatToDo(t *testing.T) {
	if err := run(t.Context(), "0", "", io.Discard); err == nil || !strings.Contains(err.Error(), "make shop") {
		t.Errorf("got %v, want advice to run make shop", err)
	}
}

func TestABadOrderNamesItsFaultAndIsNotKept(t *testing.T) {
	play(t, start(t),
		step{"POST /orders", ``, 400, `empty`},
		step{"POST /orders", `[]`, 400, `JSON object`},
		step{"POST /orders", `{"sku":"A1"} {}`, 400, `nothing after`},
		step{"POST /orders", `{"sku":"A1","qty":2}`, 400, `unknown field.*qty`},
		step{"POST /orders", `{"sku":"` + strings.Repeat("A", maxBody), 400, `too large`},
		step{"POST /orders", `{}`, 422, `"field":"sku"`},
		step{"POST /orders", `{"sku":"Z9"}`, 422, `no product.*Z9`},
		step{"POST /orders", `{"sku":"A1","quantity":0}`, 422, `"field":"quantity"`},
		step{"POST /orders", `{"sku":"A1","quantity":"2"}`, 422, `"field":"quantity"`},
		step{"GET /orders", "", 200, `"total":0`},
	)
}

func TestWatcherGetsMissedEventsThenNewOnes(t *testing.T) {
	base, place := start(t), step{"POST /orders", `{"sku":"A1"}`, 201, ""}
	play(t, base, place, place)
	req := newRequest(t, base, "GET /orders/events", "")
	req.Header.Set("Last-Event-ID", "1")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	play(t, base, step{"DELETE /orders/1", "", 204, ""})

	lines := bufio.NewScanner(resp.Body)
	for _, want := range []string{"id: 2", "event: order.created", `"id":2`, "", "id: 3", "event: order.cancelled", `"state":"cancelled"`} {
		if !lines.Scan() || !strings.Contains(lines.Text(), want) {
			t.Fatalf("got the line %q, want %q in it", lines.Text(), want)
		}
	}
}

func TestFeedKeepsOnlyItsLatestEvents(t *testing.T) {
	f := newFeed()
	for range feedLength + 5 {
		f.publish("order.created", order{})
	}
	for _, seen := range []int{0, 9999} {
		if events, _ := f.after(seen); len(events) != feedLength || events[0].id != 6 {
			t.Errorf("after %d: got %d events, want %d from id 6", seen, len(events), feedLength)
		}
	}
}

func TestSpecIsServedAndEachOfItsOperationsIsRouted(t *testing.T) {
	play(t, start(t), step{"GET /openapi.yaml", "", 200, `^openapi: 3\.1`}, step{"GET /healthz", "", 200, `"ok"`})

	mux, path, operations := newShop(nil).routes(), "", 0
	for _, match := range regexp.MustCompile(`(?m)^  (/\S+):|^    (get|post|put|patch|delete):`).FindAllStringSubmatch(spec, -1) {
		if match[1] != "" {
			path = match[1]
			continue
		}
		operations++
		route := strings.ToUpper(match[2]) + " " + path
		if _, pattern := mux.Handler(newRequest(t, "", route, "")); pattern != route {
			t.Errorf("%s is routed to %q", route, pattern)
		}
	}
	if operations != 9 {
		t.Errorf("the spec has %d operations, want 9", operations)
	}
}

func TestBusyPortSaysWhatToDo(t *testing.T) {
	port := strings.TrimPrefix(start(t), "http://127.0.0.1:")
	if err := run(t.Context(), port, newDatabase(t), io.Discard); err == nil || !strings.Contains(err.Error(), "set PORT") {
		t.Errorf("got %v, want advice to set PORT", err)
	}
}
