package gateway

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"sync"
	"time"
)

const maxCertificates = 256

// An authority vouches for any name. Its key is in memory alone.
type authority struct {
	pem          []byte
	certificate  *x509.Certificate
	key, leafKey *ecdsa.PrivateKey

	mu     sync.Mutex
	issued map[string]*tls.Certificate
}

func newAuthority() (a *authority, err error) {
	a = &authority{issued: map[string]*tls.Certificate{}}
	if a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	if a.leafKey, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	template := template("Greenroom gateway " + rand.Text()[:8])
	template.IsCA, template.MaxPathLenZero, template.KeyUsage = true, true, x509.KeyUsageCertSign|x509.KeyUsageCRLSign
	der, err := x509.CreateCertificate(rand.Reader, template, template, &a.key.PublicKey, a.key)
	if err != nil {
		return nil, err
	}
	a.pem = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	a.certificate, err = x509.ParseCertificate(der)
	return a, err
}

// template lasts less than the 398 days that browsers accept.
func template(commonName string) *x509.Certificate {
	return &x509.Certificate{
		Subject:   pkix.Name{Organization: []string{"Greenroom"}, CommonName: commonName},
		NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(1, 0, 0),
		BasicConstraintsValid: true,
	}
}

// issue gives a certificate for a name or an address, with the key identifiers and usages that strict clients ask for.
func (a *authority) issue(host string) (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if certificate := a.issued[host]; certificate != nil {
		return certificate, nil
	}
	leaf := template(host[:min(len(host), 64)])
	leaf.KeyUsage, leaf.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	id := sha256.Sum256(a.certificate.SubjectKeyId)
	leaf.SubjectKeyId = id[:20]
	if ip := net.ParseIP(host); ip != nil {
		leaf.IPAddresses = []net.IP{ip}
	} else {
		leaf.DNSNames = []string{host}
	}
	der, err := x509.CreateCertificate(rand.Reader, leaf, a.certificate, &a.leafKey.PublicKey, a.key)
	if err != nil {
		return nil, err
	}
	if len(a.issued) >= maxCertificates {
		clear(a.issued)
	}
	a.issued[host] = &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.leafKey}
	return a.issued[host], nil
}

// config serves the name that a client asks for, or else host.
func (a *authority) config(host string) *tls.Config {
	return &tls.Config{
		SessionTicketsDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if t := newTarget(hello.ServerName, 0); t.named {
				return a.issue(t.host)
			}
			return a.issue(host)
		},
	}
}
