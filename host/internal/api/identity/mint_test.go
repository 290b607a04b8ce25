package identity

import (
	"encoding/hex"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/text"
)

func FuzzAValueInSQLIsOnlyText(f *testing.F) {
	for _, seed := range []string{"ann", "", "x' OR '1'='1", `\'; DROP TABLE users; --`, "$$ {{sender}} */ é"} {
		f.Add(seed)
	}
	shape := regexp.MustCompile(`^-- it's \{\{v\}\}\nSELECT "a'b", 'c' WHERE x =  E'((?:\\x\w\w)*)' AND y =  E'((?:\\x\w\w)*)'$`)
	f.Fuzz(func(t *testing.T, value string) {
		value = strings.ToValidUTF8(value, "")
		bound, err := bindSQL("-- it's {{v}}\nSELECT \"a'b\", 'c' WHERE x = {{v}} AND y = 'o''{{v}}%';\n", func(string) (jsontext.Value, error) { return text.Quote(value), nil })
		parts := shape.FindStringSubmatch(bound)
		if err != nil || parts == nil {
			t.Fatalf("the statement became %q, %v", bound, err)
		}
		for i, want := range []string{value, "o'" + value + "%"} {
			if got, _ := hex.DecodeString(strings.ReplaceAll(parts[i+1], `\x`, "")); string(got) != want {
				t.Errorf("a constant is %q, want %q", got, want)
			}
		}
	})
}
