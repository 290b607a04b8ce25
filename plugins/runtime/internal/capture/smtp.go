package capture

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"io"
	"log"
	"net"
	"sync"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// ServeSMTP answers as the mail server host until the client leaves, and closes conn. startTLS is nil where conn is TLS already.
func (b *Box) ServeSMTP(conn net.Conn, host string, startTLS *tls.Config) {
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{box: b, host: host}, nil }))
	server.Domain, server.TLSConfig, server.ErrorLog = host, startTLS, log.New(io.Discard, "", 0)
	server.AllowInsecureAuth, server.EnableSMTPUTF8, server.EnableDSN = true, true, true
	// Applications send HTML on one line, and providers take it.
	server.MaxMessageBytes, server.MaxRecipients, server.MaxLineLength = mostRequest, mostRecipients, mostSearched
	server.ReadTimeout, server.WriteTimeout = 10*time.Minute, time.Minute
	_ = server.Serve(&single{Conn: conn, closed: make(chan struct{})}) // says only that conn has closed
}

// A single is a connection, and the listener that gives only it, since go-smtp serves nothing but listeners.
type single struct {
	net.Conn
	given  bool
	once   sync.Once
	closed chan struct{}
}

func (s *single) Accept() (net.Conn, error) {
	if !s.given {
		s.given = true
		return s, nil
	}
	<-s.closed
	return nil, net.ErrClosed
}

func (s *single) Addr() net.Addr { return s.LocalAddr() }

func (s *single) Close() error {
	defer s.once.Do(func() { close(s.closed) })
	return s.Conn.Close()
}

type session struct {
	box  *Box
	host string
	from string
	to   []string
}

func (s *session) Reset()        { s.from, s.to = "", nil }
func (s *session) Logout() error { return nil }

func (s *session) Mail(from string, _ *smtp.MailOptions) error {
	s.from = from
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.to = append(s.to, to)
	return nil
}

func (s *session) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	// The envelope says who gets it, which covers Bcc.
	l := readMIME(raw)
	l.from, l.to = cmp.Or(l.from, s.from), s.to
	if s.box.keep("smtp", l) != nil {
		return &smtp.SMTPError{Code: 451, EnhancedCode: smtp.EnhancedCode{4, 3, 0}, Message: notKept}
	}
	return nil
}

func (s *session) AuthMechanisms() []string { return []string{"PLAIN", "LOGIN", "CRAM-MD5", "XOAUTH2"} }

func (s *session) Auth(mechanism string) (sasl.Server, error) {
	switch mechanism {
	case "PLAIN", "XOAUTH2":
		return &prompts{""}, nil
	case "LOGIN":
		return &prompts{"Username:", "Password:"}, nil
	case "CRAM-MD5":
		return &prompts{"<" + rand.Text() + "@" + s.host + ">"}, nil
	}
	return nil, smtp.ErrAuthUnknownMechanism
}

// prompts are those of a mechanism that have no answer yet. Any answer will do, and the first may come unasked.
type prompts []string

func (p *prompts) Next(response []byte) (challenge []byte, done bool, err error) {
	if response != nil {
		*p = (*p)[1:]
	}
	if len(*p) == 0 {
		return nil, true, nil
	}
	return []byte((*p)[0]), false, nil
}
