package oidc

import "strings"

func defaultIssuer(host string) string {
	for _, okta := range []string{".okta.com", ".oktapreview.com", ".okta-emea.com"} {
		if strings.HasSuffix(host, okta) {
			return issuerAt(host, "/oauth2/default")
		}
	}
	return issuerAt(host, "")
}

// issuerAt adds the final slash that Auth0's and authentik's issuers have. Nothing in
// a request shows that slash, so Auth0 on a custom domain needs its issuer given.
func issuerAt(host, path string) string {
	if strings.HasSuffix(host, ".auth0.com") || strings.HasPrefix(path, "/application/o/") {
		path += "/"
	} else if path == "/oauth2" {
		path = "" // the keys of an Okta organization's own server are below this
	}
	return "https://" + host + path
}

// settle takes the issuer's path, such as a realm or a user pool, from where the application first looks.
func (p *Provider) settle(path string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.settled {
		p.issuer, p.settled = issuerAt(p.host, path), true
	}
}

func (p *Provider) currentIssuer() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.issuer
}

// issuerFor knows that Google's keys are at a host that issues nothing, and that Firebase's issuer ends in the audience.
func (p *Provider) issuerFor(audience string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.settled || p.host != "www.googleapis.com":
		return p.issuer
	case audience == "" || strings.HasSuffix(audience, ".apps.googleusercontent.com"):
		return "https://accounts.google.com"
	}
	return "https://securetoken.google.com/" + audience
}
