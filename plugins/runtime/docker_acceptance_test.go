//go:build acceptance

package main

import (
	"testing"

	"github.com/greenroom-dev/greenroom/containers/podmantest"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/suite"
)

func TestDocker(t *testing.T) {
	needLinux(t)
	suite.RunOn(t, podmantest.Start(t), suite.Common, suite.Engine)
}
