//go:build !linux

package suite

import "errors"

func attempt(string, []string) error { panic(errors.ErrUnsupported) }
