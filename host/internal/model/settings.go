package model

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// The variables that stand in for `greenroom model set`, with secret.ModelVariable for the key. Providers' own are never read.
const (
	nameVariable = "GREENROOM_MODEL"
	urlVariable  = "GREENROOM_MODEL_URL"
	capVariable  = "GREENROOM_MODEL_TOKENS"
)

// Settings are the machine's: its model, its budget and what has been spent.
type Settings struct {
	dir      string
	vault    secret.Vault
	redactor *secret.Redactor
	now      func() time.Time
}

// In returns those of a state folder. It reads nothing yet.
func In(home string, vault secret.Vault, redactor *secret.Redactor) *Settings {
	return &Settings{dir: filepath.Join(home, "model"), vault: vault, redactor: redactor, now: time.Now}
}

// A choice is what `greenroom model set` leaves in the state folder.
type choice struct {
	Endpoint
	Keyed bool `json:"keyed"`
}

const choiceFile = "model.json"

// A boundKey is the keychain's entry. With the URL in it, an edit of the state folder cannot send the key elsewhere.
type boundKey struct {
	URL string `json:"url"`
	Key string `json:"key"`
}

// Set chooses the model. key may be "".
func (s *Settings) Set(e Endpoint, key string) error {
	key = strings.TrimSpace(key)
	s.redactor.Add(secret.ModelEntry, key)
	if err := e.checkKey(key); err != nil {
		return err
	}
	var err error
	if key == "" {
		_, err = s.Remove()
	} else {
		entry, _ := text.Marshal(boundKey{e.URL, key}) // two strings always encode
		err = keychainError(s.vault.Set(secret.ModelEntry, string(entry)))
	}
	if err != nil {
		return err
	}
	return save(s.path(choiceFile), choice{e, key != ""})
}

// Remove forgets the model and its key, and reports whether there was one. The budget and the ledger stay.
func (s *Settings) Remove() (bool, error) {
	var chosen choice
	found, unreadable := load(s.path(choiceFile), &chosen)
	// A machine that never stored a key need have no keychain.
	if err := s.vault.Delete(secret.ModelEntry); err != nil && (chosen.Keyed || unreadable != nil) {
		return found, keychainError(err)
	}
	if err := os.Remove(s.path(choiceFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return found, fault.StateUnavailable.New("%v", err)
	}
	return found, nil
}

// Open returns the model, or nil where there is none. The variables come first, and never use the stored key.
func (s *Settings) Open() (*Client, error) {
	open := s.stored
	if variable(nameVariable)+variable(urlVariable)+variable(secret.ModelVariable) != "" {
		open = s.fromVariables
	}
	client, err := open()
	if client != nil {
		s.redactor.Add(secret.ModelEntry, client.key)
	}
	return client, err
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func (s *Settings) fromVariables() (*Client, error) {
	api, name, ok := strings.Cut(variable(nameVariable), "/")
	if !ok {
		return nil, fault.ModelSetting.New("%s does not name an API and a model", nameVariable).
			Then("Set it to anthropic/MODEL or openai/MODEL, or unset it along with %s and %s.", urlVariable, secret.ModelVariable)
	}
	key := variable(secret.ModelVariable)
	e, err := NewEndpoint(api, name, variable(urlVariable))
	if err == nil {
		err = e.checkKey(key)
	}
	if err != nil {
		return nil, fault.ModelSetting.New("%v", err).Then("Mend %s, %s or %s.", nameVariable, urlVariable, secret.ModelVariable)
	}
	return &Client{Endpoint: e, settings: s, key: key, byVariables: true}, nil
}

func (s *Settings) stored() (*Client, error) {
	var chosen choice
	if found, err := load(s.path(choiceFile), &chosen); !found || err != nil {
		return nil, err
	}
	e, err := NewEndpoint(string(chosen.API), chosen.Model, chosen.URL)
	if err != nil {
		return nil, err
	}
	var bound boundKey
	if chosen.Keyed {
		entry, err := s.vault.Get(secret.ModelEntry)
		switch {
		case err != nil:
			return nil, keychainError(err)
		case json.Unmarshal([]byte(entry), &bound) != nil:
			return nil, fault.ModelSetting.New("the key of %s is no longer in %s", e, s.vault)
		case bound.URL != e.URL:
			return nil, fault.ModelSetting.New("the stored key is not that of %s, so it is not sent there", e)
		}
	}
	return &Client{Endpoint: e, settings: s, key: bound.Key}, nil
}

func keychainError(err error) error {
	if err == nil {
		return nil
	}
	return fault.SecretSource.New("%v", err).Then("Unlock the keychain, or choose the file store.")
}

func (s *Settings) path(name string) string { return filepath.Join(s.dir, name) }
