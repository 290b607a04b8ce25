package model

import (
	"errors"
	"io/fs"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

const format = 1

type file[T any] struct {
	Format int `json:"format"`
	Value  *T  `json:"value"`
}

// load never takes a damaged file for an absent one, which would lift a cap or empty the ledger.
func load[T any](path string, value *T) (found bool, err error) {
	data, err := text.ReadFile(path, 64<<10)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return true, fault.StateUnavailable.New("%v", err)
	case gjson.GetBytes(data, "format").Int() > format:
		return true, fault.StateTooNew.New("%s was written by a newer Greenroom", path)
	}
	var read file[T]
	if json.Unmarshal(data, &read) != nil || read.Format != format || read.Value == nil {
		return true, fault.ModelSetting.New("%s is damaged", path).Then("Ask a person to mend or delete it. No model is called until then.")
	}
	*value = *read.Value
	return true, nil
}

func save[T any](path string, value T) error {
	data, err := text.Marshal(file[T]{format, &value})
	if err != nil {
		return err
	}
	return store.WriteFile(path, data)
}
