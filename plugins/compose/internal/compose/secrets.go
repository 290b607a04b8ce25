package compose

import (
	"regexp"
	"slices"
	"strings"
)

// placeholder stands for every secret, so a server and its clients still agree. Many keys must have 32 characters.
const placeholder = "greenroom-placeholder-0123456789"

var (
	secretName = regexp.MustCompile(`(?i)SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|(^|[_.-])(PASS|PW|PWD|TOKEN|KEYS?|SALT|PEPPER|PAT)($|[_.-])|(TOKEN|PASS|_AUTH|AUTHORIZATION)$`)
	// aboutSecret is a setting of one, such as where it is or how long it lasts.
	aboutSecret = regexp.MustCompile(`(?i)[_.-](FILE|PATH|DIR|UR[LI]|HOST|PORT|TTL|EXPIR[A-Z_]*|LIFETIME|TIMEOUT|MINUTES|SECONDS|HOURS|DAYS|LENGTH|ROUNDS|ALGORITHM|METHOD|MODE|TYPE|ENABLED?|DISABLED?|REQUIRED|HEADER|PREFIX|PROVIDER|ISSUER|AUDIENCE|DOMAIN|NAME|USER(NAME)?|(DE)?SERIALIZER|CONVERTER)$`)
	accountName = regexp.MustCompile(`(?i)(^|_)(USER(NAME)?|DATABASE|DB_?NAME)$|(MYSQL|MARIADB|MONGO|POSTGRES)_DB$`)
	liveKey     = regexp.MustCompile(`\b([sr]k_(live|test)_|whsec_|sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|AIza|SG\.|eyJ)[\w.+/=-]{16,}|(?s:-----BEGIN [A-Z ]*PRIVATE KEY.*)|\bT\w{8,}/B\w{8,}/\w{20,}`)
	urlPassword = regexp.MustCompile(`(://[^\s:/@]*:)([^\s/]+)(@)|(://)(\w{20,})(@)`)
	secretFlag  = regexp.MustCompile(`(?i)^--?[\w.-]*(pass|password|secret|token|masterauth|api-?key|master-?key)$`)
	assignment  = regexp.MustCompile(`(?i)((?:pass|password|pwd|secret|token|api[_-]?key|[_-]key)=["']?|\bbearer +|--[\w-]*(?:pass|password|secret|token) +["']?)([^\s"';&$][^\s"';&]*)`)
	// These are servers' own defaults, or a setting or a path and no secret.
	wellKnown = regexp.MustCompile(`(?i)^(|guest|admin|root|minioadmin|test|true|false|yes|no|on|off|none|\d{1,3}|(?-i:\.?(/[a-z\d_.-]+){2,}))$`)
)

func isSecret(name string) bool {
	return secretName.MatchString(name) && !aboutSecret.MatchString(name)
}

// standIn returns what a variable is given where its value is withheld, or "" if nothing would do.
func standIn(name string) string {
	switch {
	case isSecret(name):
		return placeholder
	case accountName.MatchString(name):
		return "greenroom"
	}
	return ""
}

// conceal replaces a secret, unless the Compose file offers it as a default or as a server's user.
func (r *reading) conceal(secret string) string {
	for _, s := range r.services {
		if s.role == server && slices.ContainsFunc(s.env, func(v variable) bool { return v.written == secret && accountName.MatchString(v.name) }) {
			return secret
		}
	}
	if password, found := strings.CutPrefix(secret, "neo4j/"); found { // its server takes both in one
		return "neo4j/" + r.conceal(password)
	}
	if wellKnown.MatchString(secret) || strings.Contains(r.text, "-"+secret+"}") && !liveKey.MatchString(secret) {
		return secret
	}
	r.learn(secret)
	return placeholder
}

// learn has a secret known wherever else it stands.
func (r *reading) learn(secret string) {
	if secret != placeholder && !wellKnown.MatchString(secret) && !slices.Contains(r.secrets, secret) {
		r.secrets = append(r.secrets, secret)
	}
}

// scrub replaces the secrets within a text.
func (r *reading) scrub(text string) string {
	text = liveKey.ReplaceAllString(text, placeholder)
	text = urlPassword.ReplaceAllStringFunc(text, func(found string) string {
		m := urlPassword.FindStringSubmatch(found)
		return m[1] + m[4] + r.conceal(m[2]+m[5]) + "@"
	})
	text = assignment.ReplaceAllStringFunc(text, func(found string) string {
		m := assignment.FindStringSubmatch(found)
		return m[1] + r.conceal(m[2])
	})
	// A client's password flag is known by its value, which the server was given.
	for _, secret := range r.secrets {
		text = regexp.MustCompile(`((?:^|\s)(?:-a\s+|-p\s*|-P\s*|-u\s+\w+:)["']?)`+regexp.QuoteMeta(strings.ToValidUTF8(secret, ""))+`(["']?(?:\s|$))`).ReplaceAllString(text, "${1}"+strings.ReplaceAll(r.conceal(secret), "$", "$$")+"${2}")
	}
	return text
}
