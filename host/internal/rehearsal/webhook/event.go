package webhook

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	mathrand "math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

const mostPayload = 64 << 10

// An Event is one that has been made, and not signed.
type Event struct {
	Provider, Name string
	At             time.Time
	Payload        jsontext.Value

	form string
}

// Make returns an event with fresh ids, and with fields laid over it. Those are taken as they are, {{braces}} and all.
func (c *Catalogue) Make(name string, fields Fields, now time.Time) (*Event, error) {
	recipe, known := c.Events.Get(name)
	if !known {
		return nil, fault.UnknownEvent.New("%s has no event %q here; the nearest is %s", c.Provider, text.Line(name, 100), text.Nearest(name, c.Events.Names())).At("event")
	}
	var own Fields
	for _, part := range recipe.Parts {
		own = append(own, c.Parts[part]...)
	}
	payload, err := lay(jsontext.Value("{}"), slices.Concat(own, recipe.Set))
	if err == nil {
		payload, err = template.JSON(payload, fresh(name, now))
	}
	if err == nil {
		payload, err = lay(payload, fields)
	}
	if err != nil {
		return nil, err
	}
	return &Event{Provider: c.Provider, Name: name, At: now, Payload: payload, form: recipe.Form}, nil
}

// fresh fills a catalogue's placeholders. One that is used twice has the same value twice.
func fresh(event string, now time.Time) template.Lookup {
	number := func(n int64) jsontext.Value { return strconv.AppendInt(nil, n, 10) }
	made := map[string]jsontext.Value{
		"event": text.Quote(event), "uuid": text.Quote(uuid()),
		"now": number(now.Unix()), "later": number(now.AddDate(0, 1, 0).Unix()),
		"time": text.Quote(now.UTC().Format(time.RFC3339)), "ts": text.Quote(fmt.Sprintf("%d.%06d", now.Unix(), now.Nanosecond()/1000)),
	}
	return func(name string) (jsontext.Value, error) {
		switch kind, label, _ := strings.Cut(name, "."); {
		case made[name] != nil:
		case kind == "id":
			made[name] = text.Quote(label + "_" + rand.Text()[:24])
		case kind == "sha":
			made[name] = text.Quote(randomHex(20))
		case kind == "number":
			made[name] = number(1e9 + mathrand.Int64N(1e9))
		default:
			return nil, fmt.Errorf("the event %s has the unknown placeholder %s", event, name)
		}
		return made[name], nil
	}
}

// Body returns the bytes to sign and send, and their media type.
func (e *Event) Body() (body, mediaType string) {
	if e.form == "" {
		// Two braces can meet only in a string. Spelled so, they are not taken for a {{variable}} after the signing.
		return strings.ReplaceAll(string(e.Payload), "{{", `{\u007b`), "application/json"
	}
	form := url.Values{}
	var members Fields
	if e.form == "fields" && json.Unmarshal(e.Payload, &members) == nil {
		for name, value := range members.All() {
			form.Set(name, text.Plain(value))
		}
	} else {
		form.Set("payload", string(e.Payload))
	}
	return form.Encode(), "application/x-www-form-urlencoded"
}

func randomHex(bytes int) string {
	random := make([]byte, bytes)
	rand.Read(random)
	return hex.EncodeToString(random)
}

func uuid() string {
	return fmt.Sprintf("%s-%s-4%s-a%s-%s", randomHex(4), randomHex(2), randomHex(2)[1:], randomHex(2)[1:], randomHex(6))
}
