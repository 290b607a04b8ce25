//go:build acceptance

package capture

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func TestTheProvidersOwnClientsAreAnswered(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") == "" {
		t.Skip("node is not installed; install it to run this test")
	}
	box, dir := open(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		provider, path, _ := strings.Cut(r.URL.Path[1:], "/")
		if r.URL.Path = "/" + path; !box.Answer(provider, w, r) {
			t.Errorf("%s does not know %s", provider, path)
		}
	}))
	defer server.Close()
	smtp, _, authority := listenSMTP(t, box)
	_, port, _ := strings.Cut(smtp, ":")
	cmd := exec.CommandContext(t.Context(), "node", "../../../../acceptance/senders.js")
	cmd.Env = []string{"HTTP=" + server.Listener.Addr().String(), "SMTP=" + port, "KEY=" + credential, "NODE_EXTRA_CA_CERTS=" + authority}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	var got []string
	for _, m := range slices.Backward(read(t, dir, runtime.MessagesRequest{}).Messages) {
		to := strings.TrimSuffix(m.To[len(m.To)-1], "@example.test")
		got = append(got, to)
		if !slices.Equal(m.Codes, []string{"481516"}) || to != "+15005550002" && !slices.Equal(m.Links, []string{"https://shop.example/verify?a=1&b=2"}) {
			t.Errorf("to %s: the codes are %q and the links %q in %q", to, m.Codes, m.Links, m.Text)
		}
		if m.Subject != "" && m.Subject != "Raw" && m.Subject != "Bestätigen" || (m.Provider == "smtp" || to == "mailgun") != slices.Equal(m.Attachments, []string{"a.pdf"}) {
			t.Errorf("to %s: the subject is %q and the attachments %q", to, m.Subject, m.Attachments)
		}
	}
	same(t, "the recipients", got, strings.Fields(`PLAIN LOGIN CRAM-MD5 resend resend-template resend-batch sendgrid sendgrid-1 sendgrid-2
		postmark postmark-template postmark-templates postmark-batch mailgun mailgun-template mailgun-mime mailgun-1 mailgun-2
		ses ses-raw ses-template ses-bulk sesv2 header sesv2-bulk +15005550001 +15005550002 #sales webhook`))
	holdsNoCredential(t, dir)
}
