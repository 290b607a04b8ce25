package identity

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// Integration returns the identity provider's product, for a kind that serves several.
func (id *Identity) Integration() string {
	if key := id.Kind.Traits.Integration; key != "" {
		return text.Line(strings.ToLower(gjson.GetBytes(id.Declared.Config, gjson.Escape(key)).Str), 40)
	}
	return ""
}

// HasSenderSecrets reports whether any sender of the auth provider has a secret of their own.
func (id *Identity) HasSenderSecrets() bool {
	for _, sender := range id.Declared.Senders.All() {
		for _, value := range sender.Vars.All() {
			if value.IsSecret() {
				return true
			}
		}
	}
	return false
}

// Issue returns a sentence that says why the identity could not authenticate, or "".
// It asks nobody: under a manifest that is not accepted it runs nothing, and may miss a cause.
func (id *Identity) Issue(ctx context.Context) string {
	var err error
	if id.access.TrustedWith(id.access.AuthTerms(id.variables(), id.Declared)) {
		err = id.Check(ctx)
	} else if id.Declared.Issuer == nil {
		err = id.access.Lacks(id.variables(), id.Declared.Config)
	}
	if fault.LoginRequired.Is(err) {
		return fmt.Sprintf("A person must log in first, with `%s`.", id.command("login"))
	}
	return Sentence(err)
}

// Sentence returns an identity's failure for a list, where no secret is named. It is "" for nil.
func Sentence(err error) string {
	switch {
	case err == nil:
		return ""
	case fault.SecretMissing.Is(err):
		return "A secret that it needs has no value."
	case fault.SecretSource.Is(err):
		return "A secret that it needs could not be read."
	case fault.SecretForbidden.Is(err):
		return "A secret that it needs is not named under environments.rehearsal."
	case fault.UndefinedVariable.Is(err):
		return "A variable that it needs is not defined."
	}
	_, cause, blamed := strings.Cut(fault.From(err).Detail, blameWords)
	if !blamed {
		cause = fault.From(err).Detail
	}
	cause, _, _ = strings.Cut(text.Line(cause, 300), configWords)
	return text.Sentence(cause)
}

// Halts reports whether err stops a whole call, rather than one of the identities in it.
func Halts(err error) bool {
	_, asks := errors.AsType[*approval.Question](err)
	return asks || fault.NotAccepted.Is(err) || fault.NotRunning.Is(err) || fault.Denied.Is(err) || fault.BudgetExceeded.Is(err) || err != nil && fault.From(err).ID == fault.Cancelled
}

// Unnamed returns a failure without who it is about, unless that is for a person.
func Unnamed(failure *fault.Error, person bool) *fault.Error {
	if person || !strings.Contains(failure.Detail, blameWords) {
		return failure
	}
	unnamed := failure.Then("Ask a person to run `greenroom endpoints --published` and `greenroom auth`.")
	unnamed.Detail = "this tool cannot authenticate"
	return unnamed
}
