package diagnose

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

func (v *visit) checkManifest() {
	switch {
	case v.ProjectErr != nil:
		v.fail("manifest", v.ProjectErr)
	case len(v.Providers) == 0 && v.Database == nil && len(v.Services) == 0:
		v.add("manifest", Warn, "Add one under providers in greenroom.yaml.", "%s has no provider, so only ad-hoc requests can be sent", v.File)
	default:
		v.add("manifest", OK, "", "%s", v.File)
	}
}

func (v *visit) checkState() {
	err := os.MkdirAll(v.Host.Home, 0o700)
	if err != nil {
		err = fault.StateUnavailable.New("%v", err)
	} else if v.Workspace != nil {
		err = v.Store.Update(func(*store.Tx) error { return nil })
	}
	if err != nil {
		v.fail("state folder", err)
		return
	}
	v.add("state folder", OK, "", "%s", v.Host.Home)
}

func (v *visit) checkGit() {
	if path, err := exec.LookPath("git"); err != nil {
		v.add("git", Warn, "Install git.", "git is not on PATH, and uploads and `greenroom diff --base` need it")
	} else {
		v.add("git", OK, "", "%s", path)
	}
}

func (v *visit) checkAcceptance() {
	const fix = "Run `greenroom trust` in a terminal."
	switch {
	case v.Ledger.Accepted(v.Terms()):
		v.add("acceptance", OK, "", "a person has accepted this manifest")
	case !v.Ledger.Empty():
		v.add("acceptance", Warn, fix, "the manifest has changed since it was accepted, so an agent's next send asks about that")
	case len(v.Secrets())+len(v.Auth)+len(v.Manifest.Plugins) > 0 || v.Database != nil && v.Database.Dump+v.Database.Golden.Storage != "" || v.runsCommands() || v.RunsCode():
		v.add("acceptance", Warn, fix, "the manifest has not been accepted, so an agent's first use of a secret, sender, command or plugin asks about that")
	case v.hasGuards():
		v.add("acceptance", Warn, fix, "the manifest has not been accepted, so an agent could edit its read_only or approval: always away unasked")
	default:
		v.add("acceptance", OK, "", "not needed: the manifest has no secret")
	}
}

func (v *visit) runsCommands() bool {
	for _, provider := range v.Providers.All() {
		if v.Commands(&v.Environments[0].Value, &provider) != nil {
			return true
		}
	}
	return false
}

func (v *visit) hasGuards() bool {
	for _, env := range v.Environments.All() {
		if env.ReadOnly || env.Approval == project.ApprovalAlways {
			return true
		}
	}
	return false
}

// checkLiterals finds a secret's source that was written without {secret: ...}.
func (v *visit) checkLiterals() {
	check := func(name, where string, value project.Value) {
		if ref, err := secret.ParseRef(value.Text()); err == nil && !strings.HasPrefix(ref.Path, "//") { // file:// starts a URL
			v.add(name, Warn, fmt.Sprintf(`If it is a secret, write it as {secret: "%s:..."}.`, ref.Scheme),
				"%s looks like a secret's source, but is plain text and is used as written", where)
		}
	}
	for _, env := range v.Environments.All() {
		for name, value := range env.Vars.All() {
			check("variable "+name, "environments."+env.Name+".vars."+name, value)
		}
	}
	for name, provider := range v.Providers.All() {
		_, _ = project.MapConfig(provider.Config, func(path string, value project.Value) (jsontext.Value, error) { // checked when the manifest was read
			check("config of "+name, "providers."+name+".config."+path, value)
			return nil, nil
		})
	}
}

// withKeychainFix gives the command that stores a missing secret, where there is one.
func withKeychainFix(err error, refs []secret.Ref) error {
	for _, ref := range refs {
		if ref.Scheme == secret.Keychain && fault.SecretMissing.Is(err) {
			return fault.From(err).Then("Ask a person to run `greenroom secret set %s`.", text.ShellWord(ref.Name))
		}
	}
	return err
}

func (v *visit) checkSecrets(ctx context.Context, env *project.Environment) {
	others := 0
	for _, declared := range v.Secrets() {
		name := "secret " + declared.Name
		if declared.OfAuth || declared.OfDatabase || declared.OfServices {
			continue // their own checks read those that are used
		}
		if declared.Environment != "" && declared.Environment != env.Name {
			others++
		} else if _, err := v.Secret(ctx, declared.Name, declared.Refs); err != nil {
			v.fail(name, withKeychainFix(err, declared.Refs))
		} else {
			v.add(name, OK, "", "it has a value")
		}
	}
	if others > 0 {
		v.skip(text.Count(others, "secret")+" of other environments", "only the active environment is checked")
	}
}

func (v *visit) checkProviders(ctx context.Context, env *project.Environment) {
	for name, declared := range v.Providers.All() {
		v.Caller.Report("reading the source of %s", name)
		states, err := v.service.Catalogs.Load(ctx, v.Access, env, []*project.Provider{&declared}, catalog.Newest)
		if err == nil && states[0].Catalog == nil {
			err = states[0].Err
		}
		if fault.NotRunning.Is(err) {
			v.skip("the source of "+name, "it is read from the rehearsal, which is not running")
			continue
		}
		if err == nil {
			err = v.checkSettings(ctx, env, &declared)
		}
		if err != nil {
			v.fail("provider "+name, err)
			continue
		}
		v.judge(api.ProviderOf(v.Call, env, states[0]))
	}
	if len(v.Providers) > 0 {
		v.skip("whether the providers answer", "a check sends them no request")
	}
}

func (v *visit) checkSettings(ctx context.Context, env *project.Environment, declared *project.Provider) error {
	scope := v.Scope(env)
	_, err := scope.BaseURL(ctx, declared)
	if err == nil {
		_, err = scope.Headers(ctx, declared.Settings.Headers)
	}
	if err == nil && env.Stage == nil {
		_, err = scope.Connection(ctx, declared, true)
	}
	return err
}

func (v *visit) judge(p api.Provider) {
	name, count := "provider "+p.Name, text.Count(*p.EndpointCount, "endpoint")
	switch {
	case workspace.Origin(p.URL) == "" && len(template.Names(p.URL)) == 0:
		v.fail(name, fault.NoBaseURL.New("%s, but no url, and its source names no absolute server", count))
	case p.Status == "stale":
		v.add(name, Warn, "Check that the source can be reached.", "%s from an earlier read: %s", count, p.Error)
	case p.Status == "partial":
		v.add(name, Warn, "Correct the source where it says.", "%s, and %d skipped: %s", count, p.Skipped, strings.Join(p.Problems[:min(len(p.Problems), 3)], "; "))
	default:
		v.add(name, OK, "", "%s at %s", count, p.URL)
	}
}

// checkPublished warns of what a person would not expect of their tools.
func (v *visit) checkPublished(ctx context.Context) {
	const fewestListed = 40 // where some clients stop
	if !v.Publishes() {
		return
	}
	set, err := v.service.Published(ctx, v.Call, catalog.ForSending)
	if err != nil {
		v.fail("published tools", err)
		return
	}
	count, all := text.Count(len(set.Tools), "tool"), len(set.Tools)+v.ListedTools()
	switch {
	case len(set.Refusals) > 0:
		v.add("published tools", Warn, "Run `greenroom endpoints --published` for the reasons.", "%s, and %d refused", count, len(set.Refusals))
	case all > fewestListed:
		v.add("published tools", Warn, "Narrow publish with a tag or read_only.", "%s, which makes %d in all; some clients stop at %d", count, all, fewestListed)
	default:
		v.add("published tools", OK, "", "%s", count)
	}
}
