package golden

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/masking"
)

// shortestKey keeps a key from being guessed. Whoever has it can test guesses at the original values.
const shortestKey = 16

// Settings returns the manifest's masking, with a key that is good only for a look.
func (s *Shelf) Settings() masking.Settings {
	settings := masking.Settings{Key: []byte(rand.Text()), ExcludeData: s.ws.Database.ExcludeData}
	for pattern, transform := range s.ws.Masking.Rules.All() {
		settings.Rules = append(settings.Rules, masking.Rule{Pattern: pattern, Transform: json.RawMessage(transform)})
	}
	for pattern, detectors := range s.ws.Masking.Allow.All() {
		settings.Allow = append(settings.Allow, masking.Allowance{Pattern: pattern, Detectors: detectors})
	}
	for table, where := range s.ws.Database.Subset.All() {
		settings.Subset = append(settings.Subset, masking.Condition{Table: table, Where: where})
	}
	return settings
}

// KeyedSettings is Settings with the project's key.
func (s *Shelf) KeyedSettings(ctx context.Context, access *workspace.Access) (settings masking.Settings, err error) {
	settings = s.Settings()
	if !s.ws.Masking.Key.IsSecret() {
		settings.Key, err = s.ownKey()
		return settings, err
	}
	key, err := access.Secret(ctx, "masking.key", s.ws.Masking.Key.Secret)
	if settings.Key = []byte(key); err == nil && len(key) < shortestKey {
		err = fault.BadDatabase.New("masking.key has fewer than %d characters", shortestKey).Then("Give it a long random value, such as `openssl rand -hex 32` prints.")
	}
	return settings, err
}

func (s *Shelf) ownKey() ([]byte, error) {
	path := filepath.Join(s.ws.State.Repository, "masking.key")
	unlock, err := store.Lock(path+".lock", true)
	if err != nil {
		return nil, err
	}
	defer unlock()
	key, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		key = []byte(rand.Text() + rand.Text())
		return key, store.WriteFile(path, key)
	}
	if err != nil || len(key) < shortestKey {
		return nil, fault.StateUnavailable.New("the masking key in %s cannot be read", path).Then("Move it away. Later goldens will then have other made-up values.")
	}
	return key, nil
}

// Source returns production, or its dump. An agent gets it only under a manifest that a person has accepted, since the rules are there.
func (s *Shelf) Source(ctx context.Context, access *workspace.Access) (source masking.Source, err error) {
	d := s.ws.Database
	if !d.HasProduction() {
		return source, fault.NoDatabase.New("the database has no source or dump").Then("Add one to greenroom.yaml, or pull a golden.")
	}
	if err := access.Trust(ctx); err != nil {
		return source, err
	}
	if d.Dump != "" {
		return masking.Source{Dump: s.ws.Path(d.Dump)}, nil
	}
	env, err := access.Active()
	if err != nil {
		return source, err
	}
	value, err := access.Scope(env).Value(ctx, "database.source", d.Source)
	source.URL = strings.TrimSpace(text.Plain(value))
	s.ws.LearnPassword(source.URL)
	return source, err
}

func (s *Shelf) storage() database.Storage {
	written := s.ws.Database.Golden.Storage
	if written != "" && !strings.HasPrefix(written, "s3://") {
		written = s.ws.Path(written)
	}
	return database.Storage{URL: written, Project: s.ws.Name}
}

// allowances returns the manifest's, each as its pattern and one detector.
func (s *Shelf) allowances() (all []string) {
	for pattern, detectors := range s.ws.Masking.Allow.All() {
		for _, detector := range detectors {
			all = append(all, pattern+": "+detector)
		}
	}
	return all
}

// recipe stands for all in the checkout that decides a golden's content.
func (s *Shelf) recipe(from string) string {
	if from == FromSeed {
		return s.seedRecipe()
	}
	settings := s.Settings()
	settings.Key, settings.Allow = nil, nil
	written, _ := text.Marshal(settings) // they were decoded from JSON
	return project.Digest(string(written))
}
