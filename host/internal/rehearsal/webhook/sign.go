package webhook

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"strconv"
	"strings"
)

// Sign returns the headers that the provider would send with the event's Body.
// An error says what is wrong with the secret, and has no part of it.
func (e *Event) Sign(secret string) (map[string]string, error) {
	body, mediaType := e.Body()
	at, headers := strconv.FormatInt(e.At.Unix(), 10), map[string]string{"Content-Type": mediaType}
	inHex := func(h func() hash.Hash, signed string) string {
		return hex.EncodeToString(mac(h, []byte(secret), signed))
	}
	switch e.Provider {
	case "stripe":
		headers["Stripe-Signature"] = "t=" + at + ",v1=" + inHex(sha256.New, at+"."+body)
		headers["User-Agent"] = "Stripe/1.0 (+https://stripe.com/docs/webhooks)"
	case "github":
		headers["X-Hub-Signature-256"], headers["X-Hub-Signature"] = "sha256="+inHex(sha256.New, body), "sha1="+inHex(sha1.New, body)
		headers["X-GitHub-Event"], _, _ = strings.Cut(e.Name, ".")
		headers["X-GitHub-Delivery"], headers["User-Agent"] = uuid(), "GitHub-Hookshot/greenroom"
	case "slack":
		headers["X-Slack-Request-Timestamp"], headers["X-Slack-Signature"] = at, "v0="+inHex(sha256.New, "v0:"+at+":"+body)
		headers["User-Agent"] = "Slackbot 1.0 (+https://api.slack.com/robots)"
	default:
		key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(secret, "whsec_"), "="))
		if err != nil || len(key) == 0 {
			return nil, errors.New("is not base64, after any whsec_, as a Standard Webhooks secret must be")
		}
		id := "msg_" + rand.Text()
		signature := "v1," + base64.StdEncoding.EncodeToString(mac(sha256.New, key, id+"."+at+"."+body))
		for _, prefix := range []string{"webhook-", "svix-"} {
			headers[prefix+"id"], headers[prefix+"timestamp"], headers[prefix+"signature"] = id, at, signature
		}
	}
	return headers, nil
}

func mac(h func() hash.Hash, key []byte, signed string) []byte {
	m := hmac.New(h, key)
	m.Write([]byte(signed))
	return m.Sum(nil)
}
