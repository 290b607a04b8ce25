package model

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/model/modeltest"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// fresh returns settings that nothing on the machine reaches into.
func fresh(t *testing.T) *Settings {
	t.Helper()
	for _, name := range []string{nameVariable, urlVariable, capVariable, secret.ModelVariable} {
		t.Setenv(name, "")
	}
	t.Setenv(secret.VaultVariable, "file")
	home := t.TempDir()
	return In(home, secret.OpenVault(home), &secret.Redactor{})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func set(t *testing.T, s *Settings, api API, name, base, key string) {
	t.Helper()
	e, err := NewEndpoint(string(api), name, base)
	must(t, err)
	must(t, s.Set(e, key))
}

func withFake(t *testing.T, api API) (*Settings, *modeltest.Server) {
	t.Helper()
	s, server := fresh(t), modeltest.New(t)
	set(t, s, api, modeltest.Model, server.URL, modeltest.Key)
	return s, server
}

func verify(t *testing.T, s *Settings, want string) *Verification {
	t.Helper()
	v, err := s.Verify(t.Context(), Verify{})
	must(t, err)
	if v.Outcome != want {
		t.Fatalf("the outcome is %s, want %s: %s", v.Outcome, want, v.Summary)
	}
	return v
}

func TestABaseURLIsTakenAsPeopleWriteIt(t *testing.T) {
	for _, c := range []struct{ api, base, want string }{
		{"Anthropic", "", "https://api.anthropic.com/v1/messages"},
		{"anthropic", "https://gate.example/claude/v1/", "https://gate.example/claude/v1/messages"},
		{"openai", "", "https://api.openai.com/v1/chat/completions"},
		{"openai", " HTTP://LocalHost:11434 ", "http://localhost:11434/v1/chat/completions"},
		{"openai", "http://[::1]:8080/api/v1/chat/completions", "http://[::1]:8080/api/v1/chat/completions"},
		{"openai", "http://gate.example/v1", ""},
		{"openai", "http://localhost.example/v1", ""},
		{"openai", "https://me:hunter2@gate.example/v1", ""},
		{"openai", "https://gate.example/v1?key=hunter2", ""},
		{"openai", "localhost:11434", ""},
		{"other", "", ""},
	} {
		e, err := NewEndpoint(c.api, "m", c.base)
		if e.URL != c.want || (err != nil) != (c.want == "") || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s %q gives %q and %v, want %q", c.api, c.base, e.URL, err, c.want)
		}
		if again, _ := NewEndpoint(c.api, "m", e.URL); err == nil && again != e {
			t.Errorf("%s is read back as %s", e.URL, again.URL)
		}
	}
}

func TestTheKeyIsOnlyInTheKeychainAndIsMasked(t *testing.T) {
	s, _ := withFake(t, Anthropic)
	later := In(filepath.Dir(s.dir), s.vault, &secret.Redactor{})
	d := later.Describe()
	shown, _ := text.Marshal(d)
	stored, _ := os.ReadFile(s.path(choiceFile))
	if strings.Contains(string(shown)+string(stored)+later.redactor.String(modeltest.Key), modeltest.Key[10:]) {
		t.Errorf("the key shows in %s, in %s or through the redactor", shown, stored)
	}
	if d.Planner != "model" || d.KeySource != "keychain" || len(d.Fingerprint) != len("sha256:12345678") || d.Cap.Tokens != DefaultTokens {
		t.Errorf("it is described as %s", shown)
	}
	_, err := s.Remove()
	must(t, err)
	if left, _ := s.vault.Get(secret.ModelEntry); left != "" {
		t.Error("the key outlives its removal")
	}
	verify(t, s, "no_model")
}

func TestAPastedKeyIsTrimmedOrRefused(t *testing.T) {
	s, server := withFake(t, OpenAI)
	set(t, s, OpenAI, modeltest.Model, server.URL, " "+modeltest.Key+"\r\n")
	e, _ := NewEndpoint("openai", modeltest.Model, server.URL)
	for _, key := range []string{"Bearer abcdef", "abc\ndef", "abc…def", strings.Repeat("k", 1001)} {
		if err := s.Set(e, key); !fault.ModelSetting.Is(err) {
			t.Errorf("the key %.20q gives %v", key, err)
		}
	}
	verify(t, s, Works)
}

func TestTheStoredKeyGoesToNoOtherEndpoint(t *testing.T) {
	s, server := withFake(t, OpenAI)
	other := modeltest.New(t)
	stored, _ := os.ReadFile(s.path(choiceFile))
	must(t, os.WriteFile(s.path(choiceFile), []byte(strings.Replace(string(stored), server.URL, other.URL, 1)), 0o600))
	if _, err := s.Verify(t.Context(), Verify{}); !fault.ModelSetting.Is(err) {
		t.Errorf("after an edit of the file: %v", err)
	}
	t.Setenv(nameVariable, "openai/"+modeltest.Model)
	t.Setenv(urlVariable, other.URL)
	if v := verify(t, s, "rejected_key"); !strings.Contains(v.Summary, "none is set") || len(other.Requests()) > 0 {
		t.Errorf("under the variables: %s", v.Summary)
	}
	for _, ref := range []string{"keychain:" + secret.ModelEntry, "env: greenroom_model_key"} {
		if _, err := secret.ParseRef(ref); err == nil {
			t.Errorf("a manifest may read %s", ref)
		}
	}
}

func TestOnlyGreenroomsOwnVariablesAreRead(t *testing.T) {
	s, server := fresh(t), modeltest.New(t)
	t.Setenv("ANTHROPIC_API_KEY", modeltest.Key)
	t.Setenv("OPENAI_API_KEY", modeltest.Key)
	if d := s.Describe(); d.Planner != "deterministic" || d.Endpoint != nil || d.Problem != nil {
		t.Fatalf("it is described as %+v", d)
	}
	t.Setenv(secret.ModelVariable, modeltest.Key)
	if d := s.Describe(); d.Problem == nil || d.Planner != "deterministic" {
		t.Fatalf("a key with no model is described as %+v", d)
	}
	t.Setenv(nameVariable, "anthropic/"+modeltest.Model)
	t.Setenv(urlVariable, server.URL)
	verify(t, s, Works)

	t.Setenv(capVariable, "9000000")
	if got := s.Describe().Cap.Tokens; got != 9000000 {
		t.Errorf("the variable's cap is %d", got)
	}
	must(t, s.SetBudget(Change{Tokens: new(int64(50))}))
	verify(t, s, "cap_reached")
}
