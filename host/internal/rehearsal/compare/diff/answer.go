package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/api/shape"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// An Answer is what one side said to one request.
type Answer struct {
	// Status is nil where nothing came.
	Status *int
	Failed bool
	// Headers are by their names in lower case.
	Headers   map[string]string
	MediaType string
	Body      []byte
	// Digest stands for a body that is not text.
	Digest string
	// Partial says that Body is not all of it.
	Partial  bool
	Contract shape.Contract
	// Unmet says that it is a chain's step, and failed. NotRun says that the chain went another way.
	Unmet, NotRun bool
	// Why is what failed, for a person.
	Why string
}

const (
	status = "status"
	// unsteady is why a failure is neither a difference nor a pass.
	unsteady = "the change failed it, and so at times does the previous release"
)

// headers are those that tell a client what to do. The rest describe the connection, or the moment.
var headers = []string{
	"location", "link", "allow", "www-authenticate", "content-disposition", "content-language", "cache-control", "vary",
	"access-control-allow-origin", "access-control-allow-credentials", "content-security-policy", "strict-transport-security", "x-frame-options",
}

// Answers compares the candidate's, after, with those of the two baselines.
func Answers(before, after, again *Answer) *Report {
	return report(after, again, func(r *Report, other *Answer) {
		r.statuses = [2]string{before.status(), other.status()}
		if r.step(before, other) && r.status(before, other) {
			r.headers(before, other)
			r.body(before, other)
		}
	})
}

// Values compares three JSON documents of the host's own making, whose keys are never data.
func Values(before, after, again []byte) *Report {
	return report(after, again, func(r *Report, other []byte) {
		r.value(&place{before: gjson.ParseBytes(before), after: gjson.ParseBytes(other)})
	})
}

// step reports whether both sides ran it.
func (r *Report) step(a, b *Answer) bool {
	var kind Kind
	switch {
	case a.NotRun != b.NotRun:
		kind = map[bool]Kind{true: Added, false: Lost}[a.NotRun]
	case a.Unmet != b.Unmet && a.Failed == b.Failed: // else the status says it
		kind = map[bool]Kind{true: Mended, false: Broke}[a.Unmet]
	default:
		return true
	}
	r.note(trail(0).to("step"), kind, func() (Difference, Sample) { return Difference{Noun: "step"}, Sample{Before: a.Why, After: b.Why} })
	return a.NotRun == b.NotRun
}

func (a *Answer) hasBody() bool { return len(a.Body) > 0 || a.Digest != "" }

func (a *Answer) status() string {
	if a.Status == nil {
		return "no answer"
	}
	return strconv.Itoa(*a.Status)
}

// status reports whether the rest is worth comparing. All of an error differs from a success.
func (r *Report) status(a, b *Answer) bool {
	kind := Changed
	switch {
	case !a.Failed && b.Failed:
		kind = Broke
	case a.Failed && !b.Failed:
		kind = Mended
	case a.status() == b.status():
		return a.Status != nil
	}
	r.note(trail(0).to(status), kind, func() (Difference, Sample) {
		return Difference{Noun: status, Detail: "from " + a.status() + " to " + b.status()}, Sample{Before: a.status(), After: b.status()}
	})
	if kind == Broke && !r.learning && r.noise[spot{trail(0).to(status), kind}] {
		r.Unread = unsteady
	}
	return !a.Failed && !b.Failed && *a.Status/100 == *b.Status/100
}

// plain compares one thing that is text, and is "" where it is absent.
func (r *Report) plain(noun, path, a, b string) {
	if a == b {
		return
	}
	kind := Changed
	if a == "" {
		kind = Added
	} else if b == "" {
		kind = Lost
	}
	r.note(trail(0).to(noun).to(path), kind, func() (Difference, Sample) { return Difference{Noun: noun, Path: path}, Sample{Before: a, After: b} })
}

func (r *Report) headers(a, b *Answer) {
	if a.hasBody() == b.hasBody() { // else the body says it
		r.plain("content type", "", a.MediaType, b.MediaType)
	}
	for _, name := range headers {
		was, is := a.Headers[name], b.Headers[name]
		if was == "" || is == "" {
			r.plain("header", name, was, is)
		} else if at := trail(0).to("header").to(name); len(r.edits(at, segments(was), segments(is))) > 0 {
			r.note(at, Changed, func() (Difference, Sample) {
				return Difference{Noun: "header", Path: name}, Sample{Before: was, After: is}
			})
		}
	}
	r.cookies(Lost, a, b)
	r.cookies(Added, b, a)
}

// segments lets one part of a URL be noise, and not the rest.
func segments(value string) []string { return strings.SplitAfter(value, "/") }

var cookieName = regexp.MustCompile(`(?:^|, )([^\s=;,]+)=`)

// cookies notes those that only the first answer sets.
func (r *Report) cookies(kind Kind, has, lacks *Answer) {
	others := cookieName.FindAllStringSubmatch(lacks.Headers["set-cookie"], -1)
	for _, found := range cookieName.FindAllStringSubmatch(has.Headers["set-cookie"], -1) {
		name, path := found[1], anyKey
		if slices.ContainsFunc(others, func(other []string) bool { return other[1] == name }) {
			continue
		}
		if shape.IsFieldName(strings.NewReplacer("-", "", ".", "").Replace(name)) {
			path = verdict.Name(name)
		}
		r.note(trail(0).to("cookie").to(path), kind, func() (Difference, Sample) { return Difference{Noun: "cookie", Path: path}, Sample{At: name} })
	}
}

func (r *Report) body(a, b *Answer) {
	isJSON := func(body []byte) bool { return jsontext.Value(body).IsValid(text.Lenient()) }
	switch {
	case a.Partial || b.Partial:
		r.Unread = "its body is too large, or did not end"
	case a.Digest == b.Digest && string(a.Body) == string(b.Body):
	case a.Digest != "" || b.Digest != "" || len(a.Body) == 0 || len(b.Body) == 0:
		r.plain("body", "", cmp.Or(a.Digest, string(a.Body)), cmp.Or(b.Digest, string(b.Body)))
	case isJSON(a.Body) && isJSON(b.Body):
		r.value(&place{before: gjson.ParseBytes(a.Body), after: gjson.ParseBytes(b.Body), contracts: contracts{&a.Contract, &b.Contract}})
	case isJSON(a.Body) && gjson.ParseBytes(a.Body).Type == gjson.JSON:
		r.note(0, Lost, func() (Difference, Sample) {
			return Difference{Noun: "body", Detail: "it is no longer JSON"}, Sample{Before: string(a.Body), After: string(b.Body)}
		})
	case max(len(a.Body), len(b.Body)) <= longestText:
		r.text(string(a.Body), string(b.Body))
	case r.learning:
		r.Unread = "its text has noise, and is longer than " + text.Bytes(longestText)
	case r.Unread == "":
		r.plain("body", "", string(a.Body), string(b.Body))
	}
}
