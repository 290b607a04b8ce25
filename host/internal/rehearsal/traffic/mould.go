package traffic

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// A mould is a request with holes. Only the road of every send knows how a value is written where it lands, so the
// request is taken along it with trial values, and the holes are read off what comes out.
type mould struct {
	request load.Request
	target  int
	send    load.Send
}

// awkward comes out differently under each escape.
const awkward = ` /"<&+:;?#%41`

var (
	trialText   = regexp.MustCompile(`zqxj(\d+)a(.*?)zqxjz`)
	trialNumber = regexp.MustCompile(`73915826\d{6}`)
)

func asText(variable int) jsontext.Value {
	return text.Quote(fmt.Sprint("zqxj", variable, "a", awkward, "zqxjz"))
}
func asNumber(variable int) jsontext.Value { return fmt.Appendf(nil, "73915826%06d", variable) }
func asDigits(variable int) jsontext.Value { return text.Quote(string(asNumber(variable))) }

var (
	errShifts = &Obstacle{
		"more of its request changes with a variable than the variable's own text, as a signature or a multipart boundary does",
		"Send it with fixed values, or with a credential that signs nothing. Give a multipart body, or one that is a single variable, a full Content-Type.",
	}
	errSteers = &Obstacle{"a variable would choose its server, its method, or the name of a header or a parameter", "Use variables only in values, and write the path out."}
)

// A trial is a request as it came out for some values.
type trial struct {
	mould

	value func(variable int) jsontext.Value
}

// texts are the places that a value can go: the path, the body and each header's value.
func (m *mould) texts() []string {
	texts := []string{m.request.Path, string(m.request.Body)}
	for _, header := range m.request.Headers {
		texts = append(texts, header.Value)
	}
	return texts
}

func (c *Compiler) try(ctx context.Context, d *chain.Draft, value func(int) jsontext.Value) (t trial, err error) {
	prepared, err := c.Trip.Prepare(ctx, d.With(value))
	if err != nil {
		return t, err
	}
	t.value, t.send.Jar = value, prepared.Jar()
	t.request, t.target, err = c.WirePrepared(ctx, prepared)
	return t, err
}

func (c *Compiler) mould(ctx context.Context, d *chain.Draft) (*mould, error) {
	if protocol := c.protocolOf(d); protocol != workspace.DefaultProtocol {
		return nil, &Obstacle{"it is sent by " + text.Line(protocol, 40) + ", and load is plain HTTP", "If it can be written as an ad-hoc HTTP request, do that, with an expect for its errors."}
	}
	if steers(c.Trip, d) {
		return nil, errSteers
	}
	first, err := c.try(ctx, d, asText)
	if err != nil {
		return nil, err
	}
	m := first.mould
	m.send.Headers = make([]load.HeaderHoles, len(m.request.Headers))
	if !d.Varies() {
		return &m, nil
	}
	trials := []trial{first}
	for _, value := range []func(int) jsontext.Value{asNumber, asDigits} {
		t, err := c.try(ctx, d, value)
		if err != nil {
			return nil, err
		}
		sameName := func(a, b load.Header) bool { return a.Name == b.Name }
		if t.target != m.target || t.send.Jar != m.send.Jar || !slices.EqualFunc(t.request.Headers, m.request.Headers, sameName) {
			return nil, errSteers
		}
		trials = append(trials, t)
	}
	return &m, m.cut(trials)
}

func (c *Compiler) protocolOf(d *chain.Draft) string {
	if d.Endpoint != nil {
		return c.Trip.Protocol(d.Endpoint.Declared).Traits.Protocols[0]
	}
	return cmp.Or(strings.ToLower(d.Request.AdHoc.Protocol), workspace.DefaultProtocol)
}

// cut takes the first trial's values out of each text, and holds the holes to every trial.
func (m *mould) cut(trials []trial) error {
	m.request.Headers = slices.Clone(m.request.Headers)
	for i, whole := range m.texts() {
		rest, holes := findHoles(whole, trials[1].texts()[i], trials[2].texts()[i])
		for _, t := range trials {
			if fill(rest, holes, func(h *load.Hole) string { return h.Write(t.value(h.Variable)) }) != t.texts()[i] {
				return errShifts
			}
		}
		switch i {
		case 0:
			m.request.Path, m.send.Path = rest, holes
		case 1:
			m.request.Body, m.send.Body = []byte(rest), holes
		default:
			m.request.Headers[i-2].Value, m.send.Headers[i-2].Holes = rest, holes
		}
	}
	if m.steered() {
		return errSteers
	}
	return nil
}

// spellings are what a value may go through last. Before it, it may have been put in JSON.
var spellings = [][]load.Escape{nil, {load.Percent}, {load.InForm}, {load.InSegment}, {load.InReserved}, {load.InCookie}, {load.InMarkup}, {load.InString}}

// findHoles takes one text as it came out for asText, asNumber and asDigits. A hole whose escape is unknown gets none, and so fits no trial.
func findHoles(texts, numbers, digits string) (rest string, holes []load.Hole) {
	done, numbersAt, digitsAt := 0, trialNumber.FindAllStringIndex(numbers, -1), trialNumber.FindAllStringIndex(digits, -1)
	found := trialText.FindAllStringSubmatchIndex(texts, -1)
	if len(found) != len(numbersAt) || len(found) != len(digitsAt) {
		return texts, nil
	}
	for n, at := range found {
		start, end, hole := at[0], at[1], load.Hole{}
		hole.Variable, _ = strconv.Atoi(texts[at[2]:at[3]]) // it is digits
		hole.Escapes = escapesOf(texts[at[4]:at[5]])
		if len(hole.Escapes) > 0 && hole.Escapes[0] == load.InString {
			quote := (&load.Hole{Escapes: hole.Escapes[1:]}).Write(text.Quote(`"`))
			if strings.HasSuffix(texts[done:start], quote) && strings.HasPrefix(texts[end:], quote) && !strings.HasSuffix(numbers[:numbersAt[n][0]], quote) {
				start, end, hole.Escapes[0] = start-len(quote), end+len(quote), load.AsJSON
				if !strings.HasSuffix(digits[:digitsAt[n][0]], quote) {
					hole.Escapes[0] = load.AsNumber
				}
			}
		}
		rest += texts[done:start]
		done, hole.At = end, len(rest)
		holes = append(holes, hole)
	}
	return rest + texts[done:], holes
}

func escapesOf(written string) []load.Escape {
	for _, before := range [][]load.Escape{nil, {load.InString}} {
		for _, last := range spellings {
			if hole := (load.Hole{Escapes: slices.Concat(before, last)}); hole.Write(text.Quote(awkward)) == written {
				return hole.Escapes
			}
		}
	}
	return nil
}

func fill(rest string, holes []load.Hole, value func(*load.Hole) string) string {
	for _, hole := range slices.Backward(holes) {
		rest = rest[:hole.At] + value(&hole) + rest[hole.At:]
	}
	return rest
}

// template returns the path, without its query, with a {name} for each hole.
func (m *mould) template(d *chain.Draft) string {
	named := fill(m.request.Path, m.send.Path, func(h *load.Hole) string { return "{" + strings.TrimPrefix(d.Name(h.Variable), "$") + "}" })
	path, _, _ := strings.Cut(named, "?")
	return path
}
