package scenario

import (
	"cmp"
	"net/http"
	"net/http/cookiejar"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// A Courier carries one arrival's requests.
type Courier interface {
	// Send sends a request for a step, and keeps that many bytes of the answer's body. Unless it fails by
	// itself, it has judge look at the answer. It counts the failure of either, and returns it.
	Send(step int, request *load.Request, keep int, judge func(*Answer) load.Failure) load.Failure
	Pause(time.Duration)
}

// An arrival has variables and cookies of its own.
type arrival struct {
	*Script

	courier Courier
	values  [][]byte
	jars    map[jarKey]*cookiejar.Jar
}

// Play takes one arrival through the script, and returns its first failure.
func (s *Script) Play(courier Courier) (first load.Failure) {
	a := &arrival{Script: s, courier: courier, values: make([][]byte, len(s.Variables))}
	for i := range s.Actions {
		action := &s.Actions[i]
		if failure := a.act(action); failure.Cause != "" {
			a.make(action.Spoils)
			failure.Where = action.Name + failure.Where
			first = cmp.Or(first, failure)
		}
	}
	return first
}

// unmet's words follow the action's name.
func unmet(what string) load.Failure { return load.Failure{Cause: load.Unmet, Where: ": " + what} }

func (a *arrival) act(action *load.Action) load.Failure {
	lacks := func(variable int) bool { return !a.has(variable) }
	if slices.ContainsFunc(action.Needs, lacks) || slices.ContainsFunc(action.Unless, a.has) {
		return load.Failure{}
	}
	if due, err := a.holds(action.When); err != nil {
		return unmet("when" + because(err))
	} else if !due {
		return load.Failure{}
	}
	a.make(action.Makes)
	if action.Send != nil {
		if failure := a.send(action); failure.Cause != "" {
			return failure
		}
	}
	if holds, err := a.holds(action.Assert); !holds {
		return unmet("assert" + because(err))
	}
	if action.Pause > 0 {
		a.courier.Pause(action.Pause)
	}
	return load.Failure{}
}

// holds is true of no condition.
func (a *arrival) holds(condition *load.Filter) (bool, error) {
	if condition == nil {
		return true, nil
	}
	outputs, err := a.filters[condition].run(a.scope(condition), nil, nil, nil)
	return len(outputs) > 0 && !slices.ContainsFunc(outputs, func(output []byte) bool { return output[0] == 'f' || output[0] == 'n' }), err
}

func (a *arrival) send(action *load.Action) load.Failure {
	send := action.Send
	request, trouble := a.request(send)
	if trouble != "" {
		return unmet(trouble)
	}
	a.addCookies(send, request)
	keep := 0
	if len(send.Extracts)+len(send.Expects) > 0 {
		keep = maxAnswer + 1
	}
	failure := a.courier.Send(send.Step, request, keep, func(answer *Answer) load.Failure {
		a.keepCookies(send, request, answer)
		failure := a.judge(send, answer)
		if failure.Cause != "" {
			failure.Status, failure.Where = answer.Status, action.Name+failure.Where
		}
		return failure
	})
	failure.Where = strings.TrimPrefix(failure.Where, action.Name) // Play puts it back, whoever failed
	return failure
}

// judge extracts what was made even if a check fails, so that a teardown can remove it. An error's "id" names something else.
func (a *arrival) judge(send *load.Send, answer *Answer) (first load.Failure) {
	listed := a.steps[send.Step].Statuses
	expected := slices.Contains(listed, answer.Status)
	succeeded := expected || answer.Status < http.StatusBadRequest
	if len(listed) > 0 && !expected || !succeeded && (!send.AnyStatus || len(send.Extracts) > 0) {
		first.Cause = load.BadStatus
	}
	if !succeeded && first.Cause != "" {
		return first
	}
	read := &reading{Answer: answer}
	for i := range send.Extracts {
		e := &send.Extracts[i]
		outputs, err := a.evaluate(&e.Filter, read)
		if value := join(outputs); len(outputs) > 0 && value[0] != 'n' && len(value) <= maxValue {
			a.values[e.Variable] = value
		} else {
			first = cmp.Or(first, unmet("extract "+a.Variables[e.Variable].Name+because(err)))
		}
	}
	for i := 0; i < len(send.Expects) && first.Cause == ""; i++ {
		e := &send.Expects[i]
		outputs, err := a.evaluate(&e.Filter, read)
		if wanted := a.render(e.Value); err != nil || wanted == nil || !equal(wanted, join(outputs)) {
			first = unmet("expect " + a.filters[&e.Filter].name + because(err))
		}
	}
	return first
}
