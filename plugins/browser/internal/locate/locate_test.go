package locate

import (
	"math/rand/v2"
	"net/url"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

func TestTextCountsOnlyAsWholeWords(t *testing.T) {
	const text = "Unpaid orders: 12, total $1,050.50. ご注文ありがとう"
	for words, want := range map[string]bool{
		"Unpaid": true, "orders:\n 12": true, "$1,050.50": true, "注文": true,
		"paid": false, "unpaid": false, "order": false, "2": false, "$1": false, "50": false, "1,050.": false, "Unpaid total": false, " ": false,
	} {
		if HasWords(text, words) != want {
			t.Errorf("%q: want %v", words, want)
		}
	}
}

func TestAURLIsComparedInThePartsThatAreWritten(t *testing.T) {
	for pattern, want := range map[string]bool{
		"/orders/7": true, "/orders/*": true, "orders/7": true, "/orders/7?to=/a&b=*": true, "http://app.test:80/orders/7#top": true,
		"/orders": false, "/*": false, "/orders/7*": false, "/orders/7/": false, "/orders/[7]": false, "/orders/7?b=2": false,
		"https://app.test/orders/7": false, "/orders/7#end": false,
	} {
		parsed, err := url.Parse(pattern)
		if err != nil || AtURL("http://app.test/orders/7?b=2&to=%2Fa#top", parsed) != want {
			t.Errorf("%s: want %v (%v)", pattern, want, err)
		}
	}
}

func TestEachControlsTargetLeadsToItUnderEveryAction(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	one := func(of ...string) string { return of[random.IntN(len(of))] }
	name := func() string { return one("", "Save", "save", "Save *", "Save draft", "*") }
	for range 500 {
		var page []*Element
		for range 12 {
			page = append(page, &Element{
				Role: one("button", "combobox", "generic"), Name: name(), Aliases: []string{name()},
				TakesText: random.IntN(2) == 0, Hidden: random.IntN(8) == 0,
			})
		}
		for _, e := range page {
			action := browser.Action(one("click", "fill", "select", "check", "upload", "press"))
			target := Target(page, e)
			found, _ := Find(page, action, target)
			if !e.Hidden && (target.Nth == 0 && len(found) != 1 || found[max(target.Nth, 1)-1] != e) {
				t.Fatalf("%s %+v does not lead to %+v", action, target, e)
			}
		}
	}
}
