package webhook

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

const mostDepth = 20

// lay sets each field in a payload, in order.
func lay(payload jsontext.Value, fields Fields) (jsontext.Value, error) {
	for path, value := range fields.All() {
		steps := strings.Split(strings.NewReplacer("[", ".", "]", "").Replace(strings.TrimPrefix(path, ".")), ".")
		var err error
		switch {
		case len(payload)+len(path)+len(value) > mostPayload:
			err = errors.New("would take the payload past 64 KB")
		case slices.Contains(steps, "") || len(steps) > mostDepth:
			err = fmt.Errorf("is not a path of 1 to %d names, as data.object.id is", mostDepth)
		default:
			payload, err = set(payload, steps, value)
		}
		if err != nil {
			return nil, fault.InvalidArgument.New("the field %q %v", text.Line(path, 200), err).At("fields").
				Then("`list_webhook_events` shows an event's payload, and so its paths.")
		}
	}
	return payload, nil
}

// set makes the objects on the way that are missing. An object is merged into an object, and any other value replaces.
func set(into jsontext.Value, steps []string, value jsontext.Value) (jsontext.Value, error) {
	var changes Fields
	switch {
	case len(steps) == 0 && (into.Kind() != '{' || value.Kind() != '{'):
		return value, nil
	case len(steps) == 0:
		if err := json.Unmarshal(value, &changes); err != nil {
			return nil, errors.New("has a value that is not valid JSON")
		}
	case into.Kind() == '[':
		return setItem(into, steps, value)
	default:
		changes, steps = changes.With(steps[0], value), steps[1:]
	}
	var members Fields
	if len(into) > 0 && into.Kind() != 'n' && json.Unmarshal(into, &members) != nil {
		return nil, fmt.Errorf("goes through %s, which is no object", text.Line(string(into), 60))
	}
	for name, change := range changes.All() {
		old, _ := members.Get(name)
		changed, err := set(old, steps, change)
		if err != nil {
			return nil, err
		}
		members = members.With(name, changed)
	}
	return text.Marshal(members)
}

// setItem also takes the place just past the end.
func setItem(list jsontext.Value, steps []string, value jsontext.Value) (jsontext.Value, error) {
	var items []jsontext.Value
	if err := json.Unmarshal(list, &items); err != nil {
		return nil, err
	}
	i, err := strconv.Atoi(steps[0])
	if err != nil || i < 0 || i > len(items) {
		return nil, fmt.Errorf("goes through a list, and needs a place from 0 to %d there", len(items))
	}
	if i == len(items) {
		items = append(items, nil)
	}
	if items[i], err = set(items[i], steps[1:], value); err != nil {
		return nil, err
	}
	return text.Marshal(items)
}
