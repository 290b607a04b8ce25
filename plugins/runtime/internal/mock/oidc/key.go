package oidc

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"math/big"
	"net/http"
	"time"
)

// A key never leaves memory. Some libraries read it only from a certificate.
type key struct {
	id          string
	private     *rsa.PrivateKey
	certificate []byte
}

func newKey() (*key, error) {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Greenroom mock"}, KeyUsage: x509.KeyUsageDigitalSignature,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &private.PublicKey, private)
	sum := sha256.Sum256(private.N.Bytes())
	return &key{id: hex.EncodeToString(sum[:10]), private: private, certificate: certificate}, err
}

type jwk struct {
	Type      string   `json:"kty"`
	Use       string   `json:"use"`
	Algorithm string   `json:"alg"`
	ID        string   `json:"kid"`
	Modulus   string   `json:"n"`
	Exponent  string   `json:"e"`
	Chain     [][]byte `json:"x5c"`
}

func (p *Provider) keySet(w http.ResponseWriter, _ *http.Request) bool {
	return publish(p, w, func(k *key) map[string][]jwk {
		encode := base64.RawURLEncoding.EncodeToString
		return map[string][]jwk{"keys": {{
			Type: "RSA", Use: "sig", Algorithm: "RS256", ID: k.id, Chain: [][]byte{k.certificate},
			Modulus: encode(k.private.N.Bytes()), Exponent: encode(big.NewInt(int64(k.private.E)).Bytes()),
		}}}
	})
}

func (p *Provider) certificates(w http.ResponseWriter, _ *http.Request) bool {
	return publish(p, w, func(k *key) map[string]string {
		return map[string]string{k.id: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: k.certificate}))}
	})
}

func publish[T any](p *Provider, w http.ResponseWriter, as func(*key) T) bool {
	k, err := p.key()
	if err != nil {
		return refuse(w, http.StatusInternalServerError, "server_error", err.Error())
	}
	// Google's libraries keep keys for as long as this says, and some need it.
	w.Header().Set("Cache-Control", "public, max-age=60")
	return write(w, http.StatusOK, as(k))
}
