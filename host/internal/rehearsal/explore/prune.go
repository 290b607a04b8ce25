package explore

import (
	"reflect"
	"slices"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// Routes returns ways to do again what reached the goal, shortest first. Only a replay can tell which of them works:
// the first drops every loop, and the next keeps those in which something was sent.
func (r *Result) Routes() (routes [][]Act) {
	for _, route := range [][]Act{shorten(r.legs, false), shorten(r.legs, true)} {
		if len(routes) == 0 || !reflect.DeepEqual(routes[0], route) {
			routes = append(routes, route)
		}
	}
	return routes
}

// shorten skips from each page to the last move that could have been made on it.
func shorten(legs []leg, keepWrites bool) (acts []Act) {
	for i := 0; i < len(legs); i++ {
		here, wrote := legs[i].from, false
		for j := i + 1; j < len(legs); j++ {
			if wrote = wrote || legs[j-1].wrote; wrote && keepWrites {
				break
			}
			there, c := legs[j].from, legs[j].Control
			same := there.URL == here.URL && there.Text == here.Text
			linked := !wrote && (legs[j].Verb == Back || legs[j].Verb == Restart || leadsAway(c) && slices.ContainsFunc(here.Controls, sameLink(c)))
			if same || linked {
				i = j
			}
		}
		if goesBack := legs[i].Verb == Back || legs[i].Verb == Restart; !goesBack || len(legs[i].acts) > 0 && legs[i].acts[0].Value != here.URL {
			acts = append(acts, legs[i].acts...)
		}
	}
	return acts
}

func sameLink(c browser.Control) func(browser.Control) bool {
	return func(other browser.Control) bool { return other.Target == c.Target && other.Link == c.Link }
}
