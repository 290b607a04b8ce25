package mock

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

func orders(tb testing.TB) client {
	tb.Helper()
	return mockOf(tb, catalogOf(tb, "testdata/orders.yaml"))
}

func TestWhatIsCreatedIsFoundChangedAndDeleted(t *testing.T) {
	api := orders(t)
	api.do("GET /v2/orders", "").is("", `{"orders":[],"total":0}`)
	made := api.do("POST /v2/orders", `{"cents": 9007199254740993, "pin": "1234", "unknown": 1}`).status(201).
		is("id", "ord_000001", "status", "pending", "cents", "9007199254740993", "pin", "null", "unknown", "null", "code", "BAA-0000")
	path := made.Header().Get("Location")
	api.do("GET "+path, "").is("", made.get(""))
	api.do("PATCH "+path, `{"id": "other", "gift": true}`).is("id", "ord_000001", "gift", "true", "cents", "9007199254740993")
	api.do("POST "+path+":ship", "").status(204)
	api.do("GET "+path, "").is("status", "shipped")
	api.do("POST "+path+"/refund", "").status(200)
	api.do("GET "+path, "").is("status", "refunded")
	api.do("POST "+path+"/cancel", "").is("status", "cancelled", "gift", "true")

	api.do("POST "+path+"/notes.json", `{"note": {"slug": "a b", "text": "Ring first"}}`).status(201).is("note.orderId", "ord_000001")
	api.do("GET "+path+"/notes/a%20b.json", "").is("note.text", "Ring first")
	api.do("GET "+path+"/notes.json", "").is("#.slug", `["a b"]`)
	api.do("GET "+api.do("POST /v2/orders", "").Header().Get("Location")+"/notes.json", "").is("", "[]")

	api.do("DELETE "+path, "").status(204)
	for _, request := range []string{"GET " + path, "DELETE " + path, "POST " + path + "/cancel", "GET " + path + "/notes.json"} {
		if r := api.do(request, "").status(404).is("status", "404"); !r.known || r.Header().Get("Content-Type") != "application/problem+json" {
			t.Errorf("%s: known %t, with %v", request, r.known, r.Header())
		}
	}
	api.do("POST /v2/orders", `{"id": "ord_000001"}`)
	api.do("GET "+path+"/notes.json", "").is("", "[]")
}

func TestFormsAreNestedAndTyped(t *testing.T) {
	api := orders(t)
	for form, want := range map[string][]string{
		"cents=150&gift=true&tags=007":                          {"cents", "150", "gift", "true", "tags", `["007"]`},
		"tags[]=a&tags[]=b":                                     {"tags", `["a","b"]`},
		"tags=a&tags=b+c":                                       {"tags", `["a","b c"]`},
		"tags[10]=c&tags[2]=b&tags[99999999999]=d":              {"tags", `["b","c","d"]`},
		"lines%5B0%5D%5Bsku%5D=1&lines[0][count]=2":             {"lines", `[{"count":2,"sku":"1"}]`},
		"lines[][sku]=a&lines[][count]=1&lines[][sku]=b":        {"lines.#.sku", `["a","b"]`},
		"cents=lots&status=unheard&gift=&replaces[cents]=1e400": {"cents", "0", "status", "pending", "gift", "false"},
	} {
		api.do("POST /v2/orders", form).status(201).is(want...)
	}
	api.do("POST /v2/orders", "--b\r\nContent-Disposition: form-data; name=\"cents\"\r\n\r\n5\r\n--b--\r\n", "Content-Type", "multipart/form-data; boundary=b").is("cents", "5")
}

func TestListsAreFilteredAndPaged(t *testing.T) {
	api := orders(t)
	for i := range 5 {
		api.do("POST /v2/orders", fmt.Sprintf("cents=%d&gift=%t", i, i%2 == 0))
	}
	api.do("GET /v2/orders?gift=true", "").is("orders.#.cents", "[0,2,4]", "total", "3")
	api.do("GET /v2/orders?per_page=2&page=2", "").is("orders.#.cents", "[2,3]", "total", "5", "next", "https://api.example/v2/orders?page=3&per_page=2")
	api.do("GET /v2/orders?per_page=2&page=3", "").is("orders.#.cents", "[4]", "next", "null")
	api.do("GET /v2/orders?per_page=-1&page=9223372036854775807", "").is("orders", "[]")
}

func TestWhatCannotBeCreatedComesFromExamples(t *testing.T) {
	api := orders(t)
	api.do("GET /v2/countries/DE", "").is("", `{"code":"DE","name":"France","people":1}`)
	api.do("DELETE /v2/countries/DE", "").status(204)
	api.do("GET /v2/countries/DE", "").status(404)
	api.do("GET /settings/", "").is("theme", "light")
	api.do("PUT /v2/settings", `{"theme": "dark"}`)
	api.do("GET /v2/settings", "").is("theme", "dark")
	if got := api.do("GET /v2/health", "").Body.String(); got != "fine" {
		t.Errorf("got %q", got)
	}
}

func TestAnIdempotencyKeyCreatesOnce(t *testing.T) {
	api := orders(t)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			api.do("POST /v2/orders", "cents=1&gift=true", "Idempotency-Key", "k").status(201).is("id", "ord_000001")
		})
	}
	all.Wait()
	api.do("POST /v2/orders", "gift=true&cents=1", "Idempotency-Key", "k").is("id", "ord_000001")
	api.do("POST /v2/orders", "cents=2", "Idempotency-Key", "k").status(400)
	api.do("GET /v2/orders", "").is("total", "1")
}

func TestBadRequestsAreRefusedInTheDocumentsShape(t *testing.T) {
	api := orders(t)
	for body, status := range map[string]int{
		`{"cents":`: 400, "a=%zz": 400, "a" + strings.Repeat("[a]", 30) + "=1": 400, strings.Repeat(`{"a":`, 30) + "1" + strings.Repeat("}", 30): 400,
		strings.Repeat("a", 1<<20+1): 413,
	} {
		api.do("POST /v2/orders", body).status(status).is("status", fmt.Sprint(status))
	}
	if api.do("GET /v2/invoices", "").status(404).known || api.do("PUT /v2/health", "").status(405).known {
		t.Error("a request that the document lacks is known")
	}
}

func TestMemoryForgetsTheOldest(t *testing.T) {
	api := orders(t)
	for range 10 {
		api.do("POST /v2/orders", "tags="+strings.Repeat("a", 1_000_000)).status(201)
	}
	api.do("GET /v2/orders/ord_000002", "").status(404)
	api.do("GET /v2/orders/ord_000003", "").status(200)
	for range 10_001 {
		api.do("POST /v2/orders", "")
	}
	api.do("GET /v2/orders?limit=1", "").is("total", "10000", "orders.0.id", "ord_000012")
}

func TestAnAnswerIsBoundedHoweverOftenItNamesALargeThing(t *testing.T) {
	api := orders(t)
	api.do("POST /v2/orders", "tags="+strings.Repeat("a", 1_000_000))
	if r := api.do("POST /v2/orders", strings.Repeat("merges[]=ord_000001&", 200)); r.Body.Len() < 1<<20 || r.Body.Len() > 17<<20 {
		t.Errorf("the answer has %d bytes", r.Body.Len())
	}
}

func TestAListHasWhatWasCreatedAndNotDeleted(t *testing.T) {
	api, random := orders(t), rand.New(rand.NewPCG(1, 2))
	var ids []string
	for range 150 {
		if i := random.IntN(3*len(ids) + 1); i < len(ids) {
			api.do("DELETE /v2/orders/"+ids[i], "").status(204)
			ids = slices.Delete(ids, i, i+1)
		} else {
			ids = append(ids, api.do("POST /v2/orders", "").get("id"))
		}
		api.do("GET /v2/orders", "").is("orders.#.id", strings.ReplaceAll(fmt.Sprintf("%q", ids), " ", ","))
	}
}

func FuzzAnyBodyGetsAConformingAnswer(f *testing.F) {
	catalog := catalogOf(f, "testdata/orders.yaml")
	j := newJudge(catalog)
	for _, seed := range []string{"lines[0][sku]=a&lines[0]=b", "tags[][]=1&[=2&]=3", `{"replaces": {"replaces": [], "id": 1}, "tags": {"0": null}}`, `{"id": {}, "expand": ["replaces.replaces", 1]}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if _, err := j.check(catalog.Endpoints[1], mockOf(t, catalog).do("POST /v2/orders", body)); err != nil {
			t.Error(err)
		}
	})
}
