package secret

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/zalando/go-keyring"

	"github.com/greenroom-dev/greenroom/host/internal/atomicfile"
)

// VaultVariable chooses the vault: "file" keeps secrets in the state folder.
const VaultVariable = "GREENROOM_KEYCHAIN"

// A Vault keeps secrets between runs.
type Vault interface {
	// Get returns "" for a name that is not stored.
	Get(name string) (string, error)
	Set(name, value string) error
	// Delete succeeds for a name that is not stored.
	Delete(name string) error
	// String says where the secrets are kept.
	String() string
}

// OpenVault returns the system's keychain or, where the user has chosen that,
// files under the state folder. It never falls back to files by itself.
func OpenVault(home string) Vault {
	if os.Getenv(VaultVariable) == "file" {
		return fileVault(filepath.Join(home, "keychain"))
	}
	return systemVault{}
}

const service = "greenroom"

type systemVault struct{}

func (systemVault) Get(name string) (string, error) {
	value, err := keyring.Get(service, name)
	return value, keychainError(err)
}

func (systemVault) Set(name, value string) error {
	return keychainError(keyring.Set(service, name, value))
}

func (systemVault) Delete(name string) error { return keychainError(keyring.Delete(service, name)) }
func (systemVault) String() string           { return "the system keychain" }

func keychainError(err error) error {
	if err == nil || errors.Is(err, keyring.ErrNotFound) {
		return nil
	}
	if errors.Is(err, keyring.ErrSetDataTooBig) {
		return fmt.Errorf("the value is too long for the system keychain; set %s=file", VaultVariable)
	}
	return fmt.Errorf("the system keychain is not available (%w); on a machine without one, set %s=file", err, VaultVariable)
}

// A fileVault is a folder with one 0600 file for each secret.
type fileVault string

func (v fileVault) path(name string) string {
	return filepath.Join(string(v), url.QueryEscape(name)+".secret")
}

func (v fileVault) Get(name string) (string, error) {
	value, err := os.ReadFile(v.path(name))
	return string(value), ignoreAbsent(err)
}

func (v fileVault) Set(name, value string) error {
	if err := os.MkdirAll(string(v), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(v.path(name), []byte(value), 0o600)
}

func (v fileVault) Delete(name string) error { return ignoreAbsent(os.Remove(v.path(name))) }
func (v fileVault) String() string           { return string(v) }

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
