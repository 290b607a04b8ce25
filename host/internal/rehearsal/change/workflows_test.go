package change

import (
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
)

func TestAChangeMayEditAWorkflowAndNotDropIt(t *testing.T) {
	const manifest = `name: demo
services: {web: {command: serve}}
policy: {workflows_unverified: fail}
workflows:
  buy: {steps: [upload: {label: Photo, file: me.png}, expect: Thanks]}
  look: {steps: [goto: /, expect: Mugs]}
`
	c := onMain(t, "greenroom.yaml", manifest)
	for _, row := range [][3]string{
		{"expect: Thanks", "expect: Thank you", ""},
		{"look:", "browse:", ""},
		{"  look: {steps: [goto: /, expect: Mugs]}\n", "", "workflows.look"},
		{", expect: Thanks", "", "workflows.buy"},
		{"unverified: fail", "unverified: warn", "policy.workflows_unverified"},
	} {
		c.write("greenroom.yaml", strings.Replace(manifest, row[0], row[1], 1))
		if level := c.loosens(row[2], Options{}).Project.Policy.Level(policy.NoneVerified); level != policy.Fail {
			t.Errorf("%s: it enforces %s", row[1], level)
		}
	}
	c.write("greenroom.yaml", manifest)
	for _, row := range []struct {
		file    string
		selects bool
	}{{"logo.png", false}, {"me.png", true}} {
		if c.write(row.file, "a picture"); c.loosens("", Options{}).selected(workflowsCheck()) != row.selects {
			t.Errorf("%s selects the workflows: %t", row.file, !row.selects)
		}
	}
}
