package rest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"strconv"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
)

const maxNesting = 20

var errTooDeep = errors.New("it is nested more than 20 deep")

// read decodes JSON and forms. Any other body is taken and not looked at.
func (c *call) read(contentType string, body []byte) (err error) {
	mediaType, parameters, _ := mime.ParseMediaType(contentType)
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	var fields []field
	switch text := bytes.TrimSpace(body); {
	case len(text) == 0:
		return nil
	case (text[0] == '{' || text[0] == '[') && json.Valid(text):
		// Clients such as curl call it a form unless told otherwise.
		if err := shape.Decode(text, &c.body); err != nil || nesting(c.body) <= maxNesting {
			return err
		}
		return errTooDeep
	case mediaType == "application/json" && !json.Valid(text):
		return errors.New("it is not JSON")
	case mediaType == "application/x-www-form-urlencoded":
		fields, err = formFields(string(text))
	case mediaType == "multipart/form-data":
		fields, err = partFields(multipart.NewReader(bytes.NewReader(body), parameters["boundary"]))
	default:
		return nil
	}
	if err != nil {
		return err
	}
	if c.body, err = nest(fields); err != nil {
		return err
	}
	for _, accepted := range c.endpoint.Bodies {
		if strings.HasPrefix(accepted.MediaType, mediaType) {
			c.body = c.schemas.Coerce(shape.Parse(accepted.Schema), c.body)
		}
	}
	return nil
}

func nesting(value any) (deepest int) {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			deepest = max(deepest, nesting(member))
		}
	case []any:
		for _, item := range value {
			deepest = max(deepest, nesting(item))
		}
	default:
		return 0
	}
	return deepest + 1
}

type field struct{ name, value string }

// formFields keeps the order, which url.ParseQuery loses and a[][b] depends on.
func formFields(text string) (fields []field, err error) {
	for pair := range strings.SplitSeq(text, "&") {
		name, value, _ := strings.Cut(pair, "=")
		name, badName := url.QueryUnescape(name)
		value, badValue := url.QueryUnescape(value)
		if badName != nil || badValue != nil {
			return nil, errors.New("a % in the form starts no escape")
		}
		fields = append(fields, field{name, value})
	}
	return fields, nil
}

// partFields keeps a file's name and not its content.
func partFields(parts *multipart.Reader) (fields []field, err error) {
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a body cut short
			return fields, nil
		} else if err != nil {
			return nil, err
		}
		if part.FileName() != "" {
			fields = append(fields, field{"filename", part.FileName()})
			continue
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		fields = append(fields, field{part.FormName(), string(value)})
	}
}

// nest reads a[b][0] as objects, whose indexes the schema later turns into arrays. An empty value is a form's null.
func nest(fields []field) (map[string]any, error) {
	root := map[string]any{}
	for _, f := range fields {
		keys := strings.Split(strings.ReplaceAll(f.name, "]", ""), "[")
		if len(keys) > maxNesting {
			return nil, errTooDeep
		}
		var value any
		if f.value != "" {
			value = f.value
		}
		if keys[0] != "" {
			put(root, keys, value)
		}
	}
	return root, nil
}

func put(object map[string]any, keys []string, value any) {
	key := keys[0]
	if key == "" {
		// a[][b] fills the last item until that has b.
		key = strconv.Itoa(len(object))
		if last, ok := object[strconv.Itoa(len(object)-1)].(map[string]any); ok && len(keys) > 1 && last[keys[1]] == nil {
			key = strconv.Itoa(len(object) - 1)
		}
	}
	if len(keys) > 1 {
		inner, ok := object[key].(map[string]any)
		if !ok {
			inner = map[string]any{}
			object[key] = inner
		}
		put(inner, keys[1:], value)
		return
	}
	switch earlier := object[key].(type) {
	case string:
		object[key] = []any{earlier, value}
	case []any:
		object[key] = append(earlier, value)
	default:
		object[key] = value
	}
}
