package shape

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
)

func TestAnOutlineFoldsKeysThatCouldBeValues(t *testing.T) {
	for _, test := range []struct{ body, schema, shown, hidden string }{
		{`{"id": 1, "first_name": "a", "addressLine1": "b"}`, `{}`, "id first_name addressLine1", ""},
		{`{"ID": 1, "Name": "a"}`, `{}`, "ID Name", ""},
		{`{"total": 2, "page": 1, "ann@shop.example": 1, "2026-01-02": 3, "cus_NffrFe": "x", "4711": 1}`, `{}`, "total page", "ann 2026 cus_ 4711"},
		{`{"byCity": {"Lisbon": 3}, "n": 1}`, `{}`, "byCity", "Lisbon"},
		{`[{"ann": {"age": 1}, "bob": {"age": 2}}]`, `{}`, "age", "ann bob"},
		{`{"ann": {"login": "ann"}}`, `{}`, "login", "ann"},
		{`{"roles": {"ann": "owner"}}`, `{"properties": {"roles": {"additionalProperties": {"type": "string"}}}}`, "roles", "ann"},
		{`[{"From": {"x": 1}, "ship-to": {"x": 1}}]`, `{"items": {"oneOf": [{"properties": {"From": {}, "ship-to": {}}}]}}`, "From ship-to", ""},
	} {
		got := string(Outline([]byte(test.body), Contract{catalog.NewSchemas(func(string) []byte { return nil }), []gjson.Result{gjson.Parse(test.schema)}}))
		for name := range strings.FieldsSeq(test.shown) {
			if !strings.Contains(got, `"`+name+`":`) {
				t.Errorf("the outline of %s lacks %s: %s", test.body, name, got)
			}
		}
		for name := range strings.FieldsSeq(test.hidden) {
			if strings.Contains(got, name) {
				t.Errorf("the outline of %s has %s: %s", test.body, name, got)
			}
		}
	}
}
