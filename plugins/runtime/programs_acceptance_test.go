//go:build acceptance

package main

import (
	"testing"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/suite"
)

func TestPrograms(t *testing.T) {
	needLinux(t)
	suite.Run(t, suite.Programs)
}
