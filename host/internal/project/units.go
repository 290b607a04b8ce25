package project

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
)

// A Duration is written with its unit.
type Duration = schema.Duration

// A Size is a number of bytes, written 32KB or 32768. A KB is 1024 bytes.
type Size int64

// Schema implements schema.Describer.
func (Size) Schema() *schema.Schema {
	return &schema.Schema{AnyOf: []*schema.Schema{{Type: "string"}, {Type: "integer"}}}
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Size) UnmarshalJSON(data []byte) error {
	written := strings.ToUpper(strings.Trim(string(data), `" `))
	number := strings.TrimRight(written, "KMGIB ")
	shift, known := map[string]int{"": 0, "K": 10, "M": 20, "G": 30}[strings.Trim(written[len(number):], "IB ")]
	n, err := strconv.ParseFloat(number, 64)
	if bytes := n * float64(int64(1)<<shift); known && err == nil && bytes >= 1 && bytes < 1<<60 {
		*s = Size(bytes)
		return nil
	}
	return errors.New("must be a size, such as 32KB")
}

// MarshalText implements encoding.TextMarshaler.
func (s Size) MarshalText() ([]byte, error) {
	units := []string{"B", "KB", "MB", "GB"}
	for len(units) > 1 && s > 0 && s%1024 == 0 {
		s, units = s>>10, units[1:]
	}
	return fmt.Appendf(nil, "%d%s", int64(s), units[0]), nil
}

// Redirects is how many to follow. It may be written true or false.
type Redirects int

// Schema implements schema.Describer.
func (Redirects) Schema() *schema.Schema {
	return &schema.Schema{AnyOf: []*schema.Schema{{Type: "integer", Minimum: new(0.0), Maximum: new(50.0)}, {Type: "boolean"}}}
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Redirects) UnmarshalJSON(data []byte) error {
	switch string(data) {
	case "true":
		*r = DefaultRedirects
	case "false":
		*r = 0
	default:
		return json.Unmarshal(data, (*int)(r))
	}
	return nil
}

type gatewayFields Gateway

// Schema implements schema.Describer: a gateway may be its URL alone.
func (Gateway) Schema() *schema.Schema { return orString[gatewayFields]() }

// UnmarshalJSON implements json.Unmarshaler.
func (g *Gateway) UnmarshalJSON(data []byte) error {
	return unmarshalShort(data, &g.URL, (*gatewayFields)(g))
}

// orString is the schema of a block that may be written as one string.
func orString[Fields any]() *schema.Schema {
	return &schema.Schema{AnyOf: []*schema.Schema{schema.For[Fields](), {Type: "string"}}}
}

func unmarshalShort[Fields any](data []byte, short *string, fields *Fields) error {
	if data[0] == '"' {
		return json.Unmarshal(data, short)
	}
	return json.Unmarshal(data, fields)
}
