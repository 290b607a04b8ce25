package capture

import (
	"crypto/tls"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// listenSMTP returns its address, and how to trust it: for Go, and as a file. The test ends only once every ServeSMTP has.
func listenSMTP(t *testing.T, box *Box) (address string, trust *tls.Config, authority string) {
	t.Helper()
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	authority = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	t.Cleanup(func() { listener.Close(); serving.Wait() })
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serving.Go(func() { box.ServeSMTP(conn, "smtp.example", &tls.Config{Certificates: certified.TLS.Certificates}) })
		}
	})
	trust = certified.Client().Transport.(*http.Transport).TLSClientConfig
	trust.ServerName = "127.0.0.1"
	return listener.Addr().String(), trust, authority
}

const mimeMessage = `From: =?UTF-8?Q?Caf=C3=A9?= <shop@example.test>
To: ann@example.test
Subject: =?ISO-8859-1?Q?Best=E4tigen?=
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/html; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

<p>Gr=FC=DFe</p><a href=3D"https://shop.example/v?a=3D1&amp;=
b=3D2">Go</a>
--b
Content-Type: application/pdf
Content-Disposition: attachment; filename="receipt.pdf"

x
--b--
`

func TestSMTPTakesAnyLoginAndKeepsTheEnvelopesRecipients(t *testing.T) {
	box, dir := open(t)
	address, trust, _ := listenSMTP(t, box)
	for _, login := range []sasl.Client{nil, sasl.NewPlainClient("", "u", credential), sasl.NewLoginClient("u", credential)} {
		client, err := smtp.DialStartTLS(address, trust)
		if err == nil && login != nil {
			err = client.Auth(login)
		}
		if err == nil {
			err = client.SendMail("bounces@example.test", []string{"ann@example.test", "blind@example.test"}, strings.NewReader(mimeMessage))
		}
		if err != nil {
			t.Fatal(err)
		}
		client.Close()
	}
	found := read(t, dir, runtime.MessagesRequest{To: "blind@example.test"})
	m := found.Messages[0]
	same(t, "the message", [][]string{{m.From, m.Subject, m.Text}, m.Links, m.Attachments},
		[][]string{{"shop@example.test", "Bestätigen", "Grüße\nGo"}, {"https://shop.example/v?a=1&b=2"}, {"receipt.pdf"}})
	same(t, "how many", found.Total, 3)
	holdsNoCredential(t, dir)
}

func TestSMTPTakesOneLongLineAndSaysWhenItCannotKeep(t *testing.T) {
	box, dir := open(t)
	address, _, _ := listenSMTP(t, box)
	client, err := smtp.Dial(address)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	send := func() error {
		return client.SendMail("a@example.test", []string{"b@example.test"}, strings.NewReader(strings.Repeat("no headers ", 1000)+"https://shop.example/x"))
	}
	same(t, "the error", send(), nil)
	same(t, "the links", read(t, dir, runtime.MessagesRequest{}).Messages[0].Links, []string{"https://shop.example/x"})
	box.Close()
	if err := send(); err == nil || !strings.Contains(err.Error(), "451") {
		t.Errorf("a closed box gave %v", err)
	}
}
