package diff

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
)

func ok(body string) *Answer { return &Answer{Status: new(200), Body: []byte(body)} }

func told(r *Report) string {
	var all []string
	for _, d := range r.Differences {
		all = append(all, strings.Join(strings.Fields(fmt.Sprint(d.Kind, " ", d.Noun, " ", d.Path, " ", d.Count)), " "))
	}
	return strings.Join(all, "; ")
}

func TestBodies(t *testing.T) {
	for _, c := range []struct{ name, before, after, again, want string }{
		{"another spelling", `{"a":1.50,"b":"é","c":100,"d":-0}`, `{"d":0.0, "c":1e2, "b":"\u00e9", "a":15E-1}`, "", ""},
		{"the last digit", `{"id":9007199254740993}`, `{"id":9007199254740992}`, "", "changed value $.id 1"},
		{"a sign", `[0.05]`, `[-0.05]`, "", "changed value $[] 1"},
		{"each direction", `{"a":1,"b":"x","c":"y","d":2,"e":null}`, `{"b":null,"c":"","d":"2","e":1,"f":1}`, "", "lost field $.a 1; emptied value $.b 1; emptied value $.c 1; retyped value $.d 1; filled value $.e 1; added field $.f 1"},
		{"a lost item", `[{"id":1,"n":"a"},{"id":2,"n":"b"},{"id":3,"n":"c"}]`, `[{"id":2,"n":"b"},{"id":3,"n":"c"}]`, "", "lost item $[] 1"},
		{"a page that shifts", `[{"id":1,"s":"x","n":1},{"id":2,"s":"x","n":2}]`, `[{"id":2,"s":"x","n":2},{"id":3,"s":"x","n":3}]`, "", "lost item $[] 1; added item $[] 1"},
		{"a lost item, and a lost field", `[{"sku":"a","n":1},{"sku":"b","n":2},{"sku":"c","n":3}]`, `[{"sku":"b"},{"sku":"c"}]`, "", "lost item $[] 1; lost field $[].n 2"},
		{"lost ids", `[{"id":1,"n":1},{"id":2,"n":2}]`, `[{"n":1},{"n":2}]`, "", "lost field $[].id 2"},
		{"one of some that repeat", `["x","y","x"]`, `["y","x"]`, "", "lost item $[] 1"},
		{"another order", `[1,2,3]`, `[3,1,2]`, "", "reordered list $ 1"},
		{"an order that is noise", `[1,2,3]`, `[3,1]`, `[2,1,3]`, "lost item $[] 1"},
		{"a length that is noise", `[1,2,3]`, `[1]`, `[1,2]`, ""},
		{"no items, where the length is noise", `[1,2,3]`, `[]`, `[1,2]`, "emptied value $ 1"},
		{"no items, as in a baseline", `[1,2,3]`, `[]`, `[]`, ""},
		{"another only item", `[{"id":1}]`, `[{"id":2}]`, "", "lost item $[] 1; added item $[] 1"},
		{"a value that is noise", `{"at":"1","n":1}`, `{"at":"2","n":2}`, `{"at":"3","n":1}`, "changed value $.n 1"},
		{"noise that vanishes", `{"at":"1","b":1}`, `{"b":1}`, `{"at":"3","b":1}`, "lost field $.at 1"},
		{"noise of another type", `{"at":"1"}`, `{"at":2}`, `{"at":"3"}`, "retyped value $.at 1"},
		{"random ids", `[{"id":"a","n":1},{"id":"b","n":2}]`, `[{"id":"c","n":2}]`, `[{"id":"d","n":1},{"id":"e","n":2}]`, "lost item $[] 1"},
		{"keys that are data", `{"ada@example.com":{"n":1},"bob@example.com":{"n":2}}`, `{"ada@example.com":{"n":3}}`, "", "changed value $.*.n 1; lost field $.* 1"},
		{"keys that are names of people", `{"ada":{"n":1},"bob":{"n":2}}`, `{"ada":{"n":1}}`, "", "lost field $.* 1"},
		{"random keys", `{"1a":{"n":1}}`, `{"2b":{"n":2}}`, `{"3c":{"n":1}}`, "changed value $.*.n 1"},
		{"no body", `{"a":1}`, ``, "", "lost body 1"},
		{"no JSON", `{"a":1}`, `<p>`, "", "lost body 1"},
		{"a word", "<p>Total 12</p>\n", "<p>Total 13</p>\n", "", "changed text 1"},
		{"other line ends", "a\nb\n", "a\r\nb", "", ""},
		{"a line", "a,1\nb,2\nc,3\n", "a,1\nc,3\n", "", "lost line 1"},
		{"a last line more", "a,1\n", "a,1\nc,3\n", "", "added text 1"},
		{"a word beside noise", `<a n="x1">Pay now</a>`, `<a n="y2">Buy now</a>`, `<a n="z3">Pay now</a>`, "changed text 1"},
		{"noise in text", `<a n="x/1=">Pay</a>`, `<a n="y2+">Pay</a>`, `<a n="z3==">Pay</a>`, ""},
		{"noise that leaves a text", `<a n="x1">`, `<a n="">`, `<a n="z3">`, "changed text 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.again == "" {
				c.again = c.before
			}
			if got := told(Answers(ok(c.before), ok(c.after), ok(c.again))); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestStatusesAndHeaders(t *testing.T) {
	status := func(code int) *Answer {
		return &Answer{Status: &code, Failed: code >= 400, Body: fmt.Append(nil, code/100)}
	}
	header := func(name, value string) *Answer {
		return &Answer{Status: new(200), Headers: map[string]string{name: value}}
	}
	for want, c := range map[string][3]*Answer{
		"broke status 1":            {status(200), status(500), status(200)},
		"broke status  1":           {status(200), {Failed: true}, status(200)},
		"mended status 1":           {status(404), status(200), status(404)},
		"changed status 1":          {status(201), status(200), status(201)},
		"":                          {status(200), status(503), status(503)},
		" ":                         {header("location", "/orders/1"), header("location", "/orders/2"), header("location", "/orders/3")},
		"changed header location 1": {header("location", "/orders/1"), header("location", "/order/2"), header("location", "/orders/3")},
		"lost header vary 1":        {header("vary", "Origin"), header("date", "now"), header("vary", "Origin")},
		"changed body 1":            {{Status: new(200), Digest: "a"}, {Status: new(200), Digest: "b"}, {Status: new(200), Digest: "a"}},
		"lost cookie csrf 1": {
			header("set-cookie", "sid=1; Expires=Thu, 01 Jan 2099, csrf=2"), header("set-cookie", "sid=3"), header("set-cookie", "sid=4, csrf=5"),
		},
	} {
		if got := told(Answers(c[0], c[1], c[2])); got != strings.Join(strings.Fields(want), " ") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

type record = map[string]any

// listing is the same records in each call, but for their order, random ids and times.
func listing(rng *rand.Rand, n int) []record {
	var all []record
	for i := range n {
		all = append(all, record{
			"id": uuid.NewString(), "at": rng.Int64(), "name": fmt.Sprint("canary", i), "state": []string{"new", "paid"}[i%2],
			"lines": []record{{"sku": fmt.Sprint("canary", i%3), "ref": uuid.NewString()}},
			"seen":  record{fmt.Sprintf("canary%d@example.com", i): i},
		})
	}
	rng.Shuffle(n, func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

func answerOf(t *testing.T, v any) *Answer {
	t.Helper()
	body, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return ok(string(body))
}

func TestOneFaultAmongNoiseIsFoundAlone(t *testing.T) {
	faults := map[string]func(all []record, i int) []record{
		"":                              func(all []record, _ int) []record { return all },
		"lost item $[] 1":               func(all []record, i int) []record { return slices.Delete(all, i, i+1) },
		"lost field $[].at 1":           func(all []record, i int) []record { delete(all[i], "at"); return all },
		"emptied value $[].id 1":        func(all []record, i int) []record { all[i]["id"] = nil; return all },
		"changed value $[].state 1":     func(all []record, i int) []record { all[i]["state"] = "canary"; return all },
		"lost item $[].lines[] 1":       func(all []record, i int) []record { all[i]["lines"] = []record{}; return all },
		"lost field $[].seen.* 1":       func(all []record, i int) []record { all[i]["seen"] = record{}; return all },
		"added field $[].description 1": func(all []record, i int) []record { all[i]["description"] = 1; return all },
	}
	for seed := range uint64(10) {
		for want, fault := range faults {
			rng := rand.New(rand.NewPCG(seed, 1))
			n := 15 + rng.IntN(120)
			r := Answers(answerOf(t, listing(rng, n)), answerOf(t, fault(listing(rng, n), rng.IntN(n))), answerOf(t, listing(rng, n)))
			if got := told(r); got != want {
				t.Fatalf("seed %d: got %q, want %q", seed, got, want)
			}
		}
	}
}

func TestALongPageWithNoiseInEachRow(t *testing.T) {
	for _, end := range []string{"\n", ""} {
		table := func(price int) *Answer {
			var page strings.Builder
			for i := range 2000 {
				fmt.Fprintf(&page, `<tr id="%s"><td>item %d</td><td> %d </td></tr>%s`, uuid.NewString(), i, map[bool]int{true: price}[i == 1234], end)
			}
			return ok(page.String())
		}
		for price, want := range []string{"", "changed text 1"} {
			if got := told(Answers(table(0), table(price), table(0))); got != want {
				t.Errorf("with rows that end in %q: got %q, want %q", end, got, want)
			}
		}
	}
}

func TestRepeatsTellChanceFromAChange(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 2))
		round := func() *Report {
			toss := func(price int) *Answer { return answerOf(t, record{"coin": rng.IntN(2) == 0, "price": price}) }
			return Answers(toss(1), toss(2), toss(1))
		}
		r := round()
		for range 8 {
			r.Confirm(round(), nil)
		}
		if got := told(r); got != "changed value $.price 1" {
			t.Fatalf("seed %d: got %q", seed, got)
		}
	}
}

func TestARepeatOnOtherDataRefutesNothing(t *testing.T) {
	first, later := ok(`{"deleted":3}`), ok(`{"deleted":0}`)
	r := Answers(first, ok(`{"deleted":2}`), first)
	if r.Confirm(Answers(later, later, later), Answers(first, later, first)); told(r) != "changed value $.deleted 1" {
		t.Errorf("got %q", told(r))
	}
}

func TestARepeatThatIsRefusedRefutesNothing(t *testing.T) {
	whole, less, limited := ok(`{"a":1}`), ok(`{}`), &Answer{Status: new(429), Failed: true}
	for name, later := range map[string]*Report{"all": Answers(limited, limited, limited), "the change": Answers(whole, limited, whole)} {
		r := Answers(whole, less, whole)
		if r.Confirm(later, nil); told(r) != "lost field $.a 1" {
			t.Errorf("after %s met a rate limit: got %q", name, told(r))
		}
	}
}

func TestAFailureThatMayBeNoiseIsNoPass(t *testing.T) {
	good, bad := ok(`{}`), &Answer{Status: new(500), Failed: true}
	repeated := Answers(good, bad, good)
	repeated.Confirm(Answers(good, bad, bad), nil)
	for _, r := range []*Report{Answers(good, bad, bad), repeated} {
		if told(r) != "" || r.Unread == "" {
			t.Errorf("got %q, with %q unread", told(r), r.Unread)
		}
	}
}

func FuzzAnswers(f *testing.F) {
	f.Add(`{"a":[1,{"id":2}],"a":1}`, `{"a":[{"id":3e999999999999}]}`, `{"1":[]}`)
	f.Add("a b\nc", "\n\n", "\xff a\r")
	f.Add(strings.Repeat("[", 200)+"1"+strings.Repeat("]", 200), strings.Repeat("[", 200)+strings.Repeat("]", 200), "1")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		Answers(ok(a), ok(b), ok(c))
		if got := told(Answers(ok(a), ok(b), ok(b))); got != "" && !strings.Contains(got, "$") {
			t.Errorf("a candidate that is the second baseline has %q", got)
		}
		if got := told(Answers(ok(a), ok(a), ok(c))); got != "" {
			t.Errorf("a candidate that is the baseline has %q", got)
		}
	})
}

func BenchmarkALargeListing(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	var sides [3]*Answer
	for i := range sides {
		body, _ := json.Marshal(listing(rng, 50_000-i%2)) //nolint:errchkjson // plain values
		sides[i] = ok(string(body))
	}
	b.SetBytes(int64(len(sides[0].Body)))
	for b.Loop() {
		Answers(sides[0], sides[1], sides[2])
	}
}
