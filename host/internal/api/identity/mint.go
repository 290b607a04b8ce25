package identity

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/auth"
)

type claims = schema.Ordered[jsontext.Value]

// A claimLayer is what the rule, or its entry for one sender, adds to a token.
type claimLayer struct {
	claims claims
	query  string
}

// planClaims fills in all of a minted token that does not take the database. It reads none of the config's secrets.
func (id *Identity) planClaims(ctx context.Context) ([]claimLayer, error) {
	user := cmp.Or(id.Details.User, id.Sender, project.SoleSender)
	defaults := claims{{Name: "sub", Value: text.Quote(user)}}
	for _, service := range id.scope.Services.All() { // what the application says that it expects, unless the config says more
		for name, value := range service.Env.All() {
			if strings.HasSuffix(strings.ToUpper(name), "AUDIENCE") && value.Text() != "" {
				defaults = defaults.With("aud", text.Quote(workspace.Display(id.scope.Env, value.Text())))
			}
		}
	}
	config := gjson.ParseBytes(id.Declared.Config)
	for claim, keys := range (schema.Ordered[string]{{Name: "aud", Value: "audience"}, {Name: "scope", Value: "scopes scope"}}).All() {
		var words []string
		for key := range strings.FieldsSeq(keys) {
			written, _ := template.JSON(jsontext.Value(config.Get(key).Raw), (&workspace.Variables{}).Public(id.scope.Env)) // a secret is left out
			for _, word := range gjson.ParseBytes(written).Array() {
				words = append(words, word.Str)
			}
		}
		if value := strings.TrimSpace(strings.Join(words, " ")); value != "" {
			defaults = defaults.With(claim, text.Quote(value))
		}
	}
	if id.Org != "" {
		defaults = defaults.With("org_id", text.Quote(id.Org))
	}

	layers, issuer, lookup := []claimLayer{{claims: defaults}}, id.Declared.Issuer, id.claimVariables(ctx, user)
	own, _ := issuer.Senders.Get(id.Sender)
	for _, written := range []project.Claims{issuer.Claims, own} {
		query, err := bindSQL(written.SQL, lookup)
		if err != nil {
			return nil, err
		}
		layer := claimLayer{query: query}
		for name, value := range written.Claims.All() {
			if value, err = template.JSON(value, lookup); err != nil {
				return nil, err
			}
			layer.claims = layer.claims.With(name, value)
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

// claimVariables are the sender's, and {{user}} for their name at the identity provider.
func (id *Identity) claimVariables(ctx context.Context, user string) template.Lookup {
	lookup := id.scope.Own(ctx)
	return func(name string) (jsontext.Value, error) {
		if _, defined := id.scope.Env.Vars.Get(name); name == "user" && !defined {
			return text.Quote(user), nil
		}
		return lookup(name)
	}
}

// sqlPart finds comments and quoted names, which stay as they are, and strings and bare {{variables}}.
var sqlPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`--[^\n]*|(?s:/\*.*?\*/)|"[^"]*"|'(?:[^']|'')*'|\{\{[^{}]*\}\}`)
})

// bindSQL makes a string constant of each variable, or of the string that it is in. Every byte
// is written as its number, so a value is no SQL even where the statement's quoting was misread.
func bindSQL(statement string, lookup template.Lookup) (bound string, err error) {
	bound = sqlPart().ReplaceAllStringFunc(statement, func(part string) string {
		if part[0] != '{' && part[0] != '\'' || len(template.Names(part)) == 0 {
			return part
		}
		if part[0] == '\'' {
			part = strings.ReplaceAll(part[1:len(part)-1], "''", "'")
		}
		value, failure := template.Text(part, lookup)
		err = cmp.Or(err, failure)
		constant := []byte(" E'")
		for _, b := range []byte(value) {
			constant = fmt.Appendf(constant, `\x%02x`, b)
		}
		return string(constant) + "'"
	})
	return strings.TrimRight(bound, "; \t\r\n"), err
}

// mint asks the database each time, since a request may have changed the sender's row, and signs only claims that are new.
func (k *Keeper) mint(ctx context.Context, id *Identity) (*Credential, error) {
	stage, err := id.access.Stage(ctx)
	if err != nil {
		return nil, err
	}
	rule := id.Declared.Issuer.Place(id.access.Egress)
	if rule < 0 {
		return nil, id.blame(fault.BadAuth.New("the egress rules that are enforced do not mock %s", id.Declared.Issuer.Host).Then("Add that rule to the base first."))
	}
	var all claims
	private := false
	for _, layer := range id.layers {
		row, err := id.queryClaims(ctx, stage, layer.query)
		if err != nil {
			return nil, id.blame(err)
		}
		for name, value := range slices.Concat(layer.claims, row).All() {
			if name == "sub" && value.Kind() == '0' {
				value = text.Quote(string(value)) // a verifier wants a string
			}
			all = all.With(name, value)
		}
		private = private || len(row) > 0 && stage.Production()
	}
	encoded, _ := text.Marshal(slices.DeleteFunc(all, func(claim schema.Entry[jsontext.Value]) bool { return claim.Value.Kind() == 'n' })) // each is JSON
	key := project.Digest(id.key, string(encoded))
	if credential := k.held(key); credential != nil {
		return credential, nil
	}
	token, err := stage.Mint(ctx, rule, json.RawMessage(encoded))
	if err != nil {
		return nil, id.blame(err)
	}
	credential := &Credential{Serial: rand.Text(), Private: private, key: key}
	credential.Fields, credential.Expires = []auth.Field{{In: auth.Header, Name: "Authorization", Value: "Bearer " + token.Token}}, token.Expires
	credential.settle(id.Org, time.Now())
	credential.listSecrets()
	id.access.Host.Redactor.Add(placeholder, token.Token)
	k.put(key, credential)
	return credential, nil
}

func (id *Identity) queryClaims(ctx context.Context, stage workspace.Stage, query string) (row claims, err error) {
	if query == "" {
		return nil, nil
	}
	rows, err := stage.Query(ctx, "SELECT to_json(claims.*) FROM (\n"+query+"\n) AS claims LIMIT 1")
	if err != nil {
		return nil, err
	}
	where := "the egress rule for " + id.Declared.Issuer.Host
	switch {
	case rows.Code != "" && id.access.Withholds(id.env):
		return nil, fault.BadAuth.New("the sql for its claims failed with %s; the message is withheld", text.Line(cmp.Or(rows.Condition, rows.Code), 60)).
			Then("Mend the sql in %s. `greenroom auth test` shows a person the message.", where)
	case rows.Code != "":
		return nil, fault.BadAuth.New("the sql for its claims failed: %s", text.Line(rows.Message, 300)).Then("Mend the sql in %s.", where)
	case len(rows.Rows) == 0:
		return nil, fault.BadAuth.New("the sql for its claims found no row").Then("Make the sql in %s fit a row of the branch, whose values may be masked.", where)
	case !gjson.Valid(rows.Rows[0].Values[0]):
		return nil, fault.BadAuth.New("the row for its claims has more than 4 KB").Then("Select fewer columns in %s.", where)
	}
	for name, value := range gjson.Parse(rows.Rows[0].Values[0]).ForEach {
		row = row.With(name.Str, jsontext.Value(value.Raw))
	}
	return row, nil
}
