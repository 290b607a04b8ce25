package environment

import (
	"fmt"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/internal/project"
)

func TestTheBaseNamesNoSecretOfItsOwn(t *testing.T) {
	parse := func(env string) *project.Project {
		p, err := project.Parse("greenroom.yaml", []byte("name: demo\ndatabase: {seed: seed.sql}\nservices:\n  web:\n    command: serve\n    env: "+env))
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	theirs := parse(`{PLAIN: old, DB: "{{database.url}}", KEY: {secret: "env:THEIRS"}, GONE: {secret: "command:echo"}, VAR: "a{{token}}"}`)
	ours := parse(`{PLAIN: new, KEY: ours, NEW: {secret: "env:OURS"}}`)
	var got []string
	for name, value := range withOurSecrets(theirs.Services, ours.Services)[0].Value.Env.All() {
		got = append(got, fmt.Sprint(name, "=", value.Text(), " ", value.IsSecret()))
	}
	if want := "PLAIN=old false, DB={{database.url}} false, KEY=ours false"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
