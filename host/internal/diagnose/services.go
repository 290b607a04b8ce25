package diagnose

import (
	"context"
	"crypto/x509"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/seal"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// checkServices runs none of the checkout's code.
func (v *visit) checkServices(ctx context.Context) {
	if !v.RunsCode() {
		return
	}
	if v.checkSeal(ctx) {
		v.checkPrograms()
	}
	for name, service := range v.Services.All() {
		for _, source := range append(slices.Collect(maps.Values(maps.Collect(service.Files.All()))), service.Dockerfile) {
			if _, err := os.Stat(v.Path(source)); err != nil && source != "" {
				v.fail("files of "+name, fault.BadService.New("there is no %s", source))
			}
		}
		if err := seal.CheckVariables(ctx, v.Access, &service); err != nil {
			v.fail("variables of "+name, withKeychainFix(err, secretsOf(&service)))
		} else if len(service.Env) > 0 {
			v.add("variables of "+name, OK, "", "each has a value")
		}
	}
	for _, rule := range v.Egress.Rules {
		v.checkRule(ctx, &rule)
	}
	v.skip("whether the services build and start", "a check runs none of the checkout's code")
}

// checkSeal reports whether the code will run among the machine's own programs.
func (v *visit) checkSeal(ctx context.Context) (local bool) {
	var needs []runtime.Need
	r, why, err := seal.Choose(ctx, v.Access)
	if err == nil {
		err = r.Fits(v.Project)
	}
	if err == nil {
		needs, err = r.Needs(ctx)
	}
	if err != nil {
		v.fail("runtime", err)
		return false
	}
	if slices.ContainsFunc(needs, func(need runtime.Need) bool { return need.Fix != "" }) && !r.Images {
		v.add("runtime", Fail, "Mend what follows or, to run in containers, set runtime.image to one that has the project's toolchain.", "%s, since %s", r.Kind, why)
	} else {
		v.add("runtime", OK, "", "%s, since %s", r.Kind, why)
	}
	for _, need := range needs {
		if name := text.Line(need.Name, 60); need.Fix == "" {
			v.add(name, OK, "", "%s", need.Detail)
		} else {
			// A fix may be a file to write, so its lines are kept.
			v.add(name, Fail, text.Prefix(text.Clean(need.Fix), 2000), "%s", need.Detail)
			v.report.Checks[len(v.report.Checks)-1].Code = fault.NoSeal
		}
	}
	return !r.Images
}

func secretsOf(service *project.Service) (refs []secret.Ref) {
	for _, value := range service.Env.All() {
		refs = append(refs, value.Secret...)
	}
	return refs
}

func (v *visit) checkRule(ctx context.Context, rule *project.EgressRule) {
	if rule.Mode == runtime.Sandbox {
		v.checkCredential(ctx, rule)
	}
	if rule.CA != "" {
		if pem, err := text.ReadFile(v.Path(rule.CA), 4<<20); err != nil || !x509.NewCertPool().AppendCertsFromPEM(pem) {
			v.fail("ca for "+rule.Host, fault.BadService.New("%s is missing, or has no PEM certificate", rule.CA).Then("Put it there, or mend the path."))
		}
	}
	switch name := "mock of " + rule.Host; {
	case rule.Mock == nil:
	case rule.Mock.OpenAPI != "":
		v.Caller.Report("reading the %s", name)
		if _, err := seal.MockCatalog(ctx, v.Access, rule.Mock.OpenAPI); err != nil {
			v.fail(name, err)
		} else {
			v.add(name, OK, "", "%s can be read", workspace.WithoutPassword(rule.Mock.OpenAPI))
		}
	case rule.Mock.OIDC != nil && rule.Mock.OIDC.Issuer == "":
		v.checkIssuer(name, rule.Host)
	}
}

// checkCredential only warns of a missing one, since a run that never calls the provider needs none.
func (v *visit) checkCredential(ctx context.Context, rule *project.EgressRule) {
	const consequence = "a call to it is blocked, and fails the rehearsal"
	name, refs := "credential for "+rule.Host, rule.Credential.Secret
	if len(refs) == 0 {
		v.add(name, Warn, `Give the rule a credential, as {secret: "env:NAME"}.`, "there is none, so %s", consequence)
		return
	}
	for holder, service := range v.Services.All() {
		if slices.ContainsFunc(secretsOf(&service), func(ref secret.Ref) bool { return slices.Contains(refs, ref) }) {
			v.fail(name, fault.BadService.New("the service %s is given it too, and the application must never have it", holder).
				Then("Give the variable a placeholder, such as sk_test_placeholder. The gateway puts the credential in its place."))
			return
		}
	}
	switch _, err := v.Secret(ctx, name, refs); {
	case fault.SecretMissing.Is(err):
		failure := fault.From(withKeychainFix(err, refs))
		v.add(name, Warn, failure.Next, "%s, so %s", failure.Detail, consequence)
	case err != nil:
		v.fail(name, err)
	default:
		v.add(name, OK, "", "it has a value")
	}
}

// checkIssuer finds an application that expects an issuer which the host's name does not give away, as behind a custom domain.
func (v *visit) checkIssuer(name, host string) {
	for holder, service := range v.Services.All() {
		for variable, value := range service.Env.All() {
			path, there := strings.CutPrefix(value.Text(), "https://"+host+"/")
			if there && strings.Contains(strings.ToUpper(variable), "ISSUER") && (path != "" || !strings.HasSuffix(host, ".auth0.com")) {
				v.add(name, Warn, "Give the rule that value as mock.oidc.issuer.", "%s of %s has a path or a final slash that the mock's issuer may lack", variable, holder)
				return
			}
		}
	}
}
